import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("[er]*/README.md")]


@pytest.mark.parametrize(
    ("page", "written"),
    [
        ("README.md", "study/report.html"),
        ("docs/usage.md", "study/report.html"),
        ("docs/labelling.md", "labels/labels.sqlite"),
        ("docs/training.md", "model/model.json"),
        ("docs/text-analyses.md", None),
    ],
)
def test_the_python_examples_run(page, written, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert examples
    for code in examples:
        exec(code, {})
    assert written is None or (tmp_path / written).exists()


def test_links_lead_to_files():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(([\w./]+)[#)]", page.read_text("utf-8"))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
