import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import moodline
from moodline import MoodlineError
from moodline.report.comparison import typeset
from moodline.training import learning
from moodline.training.classical import trees
from moodline.training.contest import Entry, _folders
from moodline.training.trained import Trained

HOSTILE = "<img src=x onerror=alert(1)> | $x_1$ \\end"


def test_the_command_writes_a_page_tables_and_models(labelled, command, tmp_path):
    labelled().write_csv(tmp_path / "labelled.csv")
    out = tmp_path / "out"
    done = command("compare", tmp_path / "labelled.csv", "--methods", "svm,tree,fast", "-o", out)
    assert "did best" in done[1]
    methods = pl.read_csv(out / "tables" / "methods.csv")
    assert sorted(methods["method"]) == ["fast", "svm", "tree"]
    assert methods["accuracy"].is_sorted(descending=True)
    assert {file.suffix for file in (out / "tables").glob("per_class.*")} == {".csv", ".md", ".tex"}
    assert json.loads((out / "comparison.json").read_bytes())["posts"]["test"] == 33
    assert moodline.load(out / "models" / "svm").classes == ("negative", "neutral", "positive")


def test_one_failure_ends_nothing_and_a_second_run_trains_only_what_is_missing(
    labelled, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(trees, "fit", lambda *_: 1 / 0)
        first = moodline.compare(labelled(), "tree,svm", tmp_path)
    assert first.summary["failures"] == {"tree": "ZeroDivisionError: division by zero"}
    assert "division by zero" in first.html()

    learned, learn = [], learning.Learner.learn

    def noting(self, recipe, *rest):
        learned.append(recipe.method)
        return learn(self, recipe, *rest)

    monkeypatch.setattr(learning.Learner, "learn", noting)
    assert moodline.compare(labelled(), "tree,svm", tmp_path).table.height == 2
    assert learned == ["tree"]
    moodline.compare(labelled(), "svm", tmp_path, seed=1)
    assert learned == ["tree", "svm"]


def test_no_model_is_saved_twice_and_no_fold_is_trained_twice(labelled, tmp_path, monkeypatch):
    saved, save = [], Trained.save
    monkeypatch.setattr(Trained, "save", lambda self, to: saved.append(to) or save(self, to))
    first = moodline.compare(labelled(), "svm", tmp_path, folds=2)
    assert saved.count(tmp_path / "models" / "svm") == 1

    monkeypatch.setattr(learning.Learner, "learn", None)
    second = moodline.compare(labelled(), "svm", tmp_path, folds=2)
    assert second.table["accuracy", "fold_sd"].equals(first.table["accuracy", "fold_sd"])


def test_a_damaged_model_is_trained_again(labelled, tmp_path):
    moodline.compare(labelled(), "svm", tmp_path)
    (tmp_path / "models" / "svm" / "words.json").write_bytes(b"")
    assert not moodline.compare(labelled(), "svm", tmp_path).summary["failures"]


def test_models_get_folders_that_any_file_system_tells_apart():
    bases = ["a/B", "a/b", "a-b", "x" * 300]
    folders = _folders(Entry(f"bert ({base})", "bert", base) for base in bases)
    assert [*folders.values()] == ["bert-a-B", "bert-a-b-2", "bert-a-b-3", "bert-" + "x" * 95]


@pytest.fixture
def stored(tmp_path):
    """What format 1 wrote for `labelled()`, less the tables that nothing reads again."""
    return shutil.copytree(Path(__file__).parent / "comparison_format_1", tmp_path / "stored")


def test_format_1_is_opened_and_continued(stored, labelled):
    before = json.loads((stored / "comparison.json").read_bytes())
    model = moodline.load(stored / "models" / before["folders"]["naive-bayes"])
    assert model.predict(["the bus was good"])["label"].item() == "positive"
    moodline.compare(labelled(), "naive-bayes,svm", stored)
    after = json.loads((stored / "comparison.json").read_bytes())
    assert before.keys() <= after.keys()
    assert before["methods"][0].keys() <= after["methods"][0].keys()


@pytest.mark.parametrize(
    ("summary", "cause"),
    [
        ('{"moodline": "9", "format": 2}', r"newer moodline .*\(format 2\)"),
        ('{"mine": 1}', "holds no comparison"),
        ("[" * 9999, "holds no comparison"),
    ],
    ids=["newer", "another's", "broken"],
)
def test_a_newer_or_foreign_comparison_is_left_alone(stored, labelled, summary, cause):
    (stored / "comparison.json").write_text(summary)
    with pytest.raises(MoodlineError, match=cause):
        moodline.compare(labelled(), "svm", stored)
    assert (stored / "comparison.json").read_text() == summary


def test_a_table_that_is_an_input_is_not_overwritten(stored, labelled):
    labelled().write_csv(source := stored / "tables" / "mistakes.csv")
    with pytest.raises(MoodlineError, match="is an input"):
        moodline.compare(source, "svm", stored)
    with pytest.raises(MoodlineError, match="is an input"):
        moodline.compare(source, "svm").save(stored)


def test_several_bases(labelled, encoder):
    bases = [encoder(), "./absent"]
    found = moodline.compare(labelled(), "sentence-encoder", base=bases)
    assert found.table["method"].to_list() == [f"sentence-encoder ({bases[0]})"]
    assert list(found.summary["failures"]) == ["sentence-encoder (./absent)"]


def test_a_foreign_folder_is_left_alone(labelled, tmp_path):
    (tmp_path / "models").mkdir()
    with pytest.raises(MoodlineError, match="holds no comparison"):
        moodline.compare(labelled(), "svm", tmp_path)


@pytest.mark.parametrize(("lang", "width"), [("en", 1100), ("es", 360)])
def test_the_page_in_a_browser(labelled, tmp_path, browser, lang, width):
    posts = labelled(names=[HOSTILE, "b", "c"]).with_columns(
        text=pl.col("text") + f" @ana {HOSTILE}"
    )
    posts = posts.with_columns(label=pl.col("label").shift(9, fill_value="c"))
    found = moodline.compare(
        posts, ["logistic", "mlp"], report_lang=lang, folds=2, embeddings="none"
    )
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(found.save(tmp_path).as_uri())
    assert len(requests) == 1
    assert page.locator("img").count() == 0
    assert page.locator("svg").count() == 6
    assert HOSTILE in page.locator("blockquote").first.inner_text()
    assert "@ana" not in page.content()
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_text_stays_text_in_markdown_and_latex():
    table = pl.DataFrame({"my_name": ["[a|b]\n<i> 5% & \\x"], "share": [0.12345], "real": [True]})
    assert typeset.markdown(table).splitlines()[2] == (
        r"| \[a\|b\] \<i\> 5% \& \\x | 0.123 | yes |"
    )
    assert typeset.latex(table).splitlines()[4] == (
        r"{[}a\textbar{}b] \textless{}i\textgreater{} 5\% \& \textbackslash{}x & 0.123 & yes \\"
    )


def test_finished_models_join_and_are_never_overwritten(labelled, encoder, tmp_path):
    named = f"{encoder(labels=['LABEL_0', 'LABEL_1', 'LABEL_2'])}:negative,neutral,positive"
    found = moodline.compare(labelled(), f"{named},svm", tmp_path)
    assert set(found.models) == {named, "svm"}
    with pytest.raises(MoodlineError, match="is an input"):
        moodline.compare(labelled(), ["svm", str(tmp_path / "models" / "svm")], tmp_path)
