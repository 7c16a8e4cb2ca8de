import sys

from rich.console import Console

from moodline import progress


def test_a_notebook_without_widgets_gets_no_warning(monkeypatch, recwarn):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    monkeypatch.setattr(progress, "_console", lambda: Console(force_jupyter=True))
    with progress.progress("Scoring", 2) as advance:
        advance(1)
    assert not recwarn
