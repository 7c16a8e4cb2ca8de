"""The manual's examples run, on invented posts under the names that it uses."""

import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import polars as pl
import pytest
import typer

import moodline
from moodline.cli import app

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("[er]*/README.md")])
STUDIES = {
    "mexico": ["comparison/comparison.html", "study/tables/engagement_ranges.csv"],
    "corona": ["comparison/comparison.html", "study/tables/countries.csv"],
    "nigeria": ["study/tables/aspects.csv", "both/tables/other_models.csv"],
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("moodline ")]


def named(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    for target in (folder, folder / "examples"):
        shutil.copytree(ROOT / "examples", target, dirs_exist_ok=True)
    posts = pl.read_csv(folder / "posts.csv")
    (folder / "exports").mkdir()
    posts[:150].write_csv(folder / "exports" / "first.csv", separator=";")
    posts[100:].write_ndjson(folder / "exports" / "second.jsonl")

    scored = moodline.score(posts, "fast").filter(status="scored")
    classes = ["Extremely Negative", "Negative", "Neutral", "Positive", "Extremely Positive"]
    fifth = (pl.col("polarity").rank("ordinal") - 1) * len(classes) // pl.len()
    corona = scored.select(
        Location=pl.lit("Leeds, England"),
        TweetAt=pl.col("time").dt.offset_by("15d").dt.strftime("%d-%m-%Y"),
        OriginalTweet="text",
        Sentiment=pl.lit(pl.Series(classes)).gather(fifth),
    )
    corona[40:].write_csv(folder / "Corona_NLP_train.csv")
    corona[:40].write_csv(folder / "Corona_NLP_test.csv")
    emoticons = scored.select("text", label=4 * (pl.col("polarity") > 0))
    emoticons.write_parquet(folder / "sentiment140.parquet")
    audit = scored.sample(100, seed=0).select("id", pl.col("label").shuffle(seed=0))
    audit.write_csv(folder / "audit.csv")
    return folder


@pytest.fixture
def here(files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "here"))
    return Path.cwd()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=named)
def test_the_python_examples_run(page, here):
    names = {"moodline": moodline}
    for code in blocks(page, "python"):
        exec(code, names)
        for saved in re.findall(r'\.save\("(\w+)"\)', code):
            assert any((here / saved).iterdir())


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=named)
def test_the_commands_use_options_that_exist(page):
    for words in commands(page):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {name for option in command.params for name in option.opts}
        assert {word for word in words if re.match("--?[a-z]", word)} <= known


@pytest.mark.parametrize("study", STUDIES)
def test_the_studies_run_as_written(study, here, command, monkeypatch):
    monkeypatch.setattr(moodline.Labels, "review", lambda *given, **named: None)
    epochs = 8 if study == "corona" else 2  # five classes take longer to tell apart
    for words in commands(ROOT / "docs" / "studies" / f"{study}.md"):
        short = ["--epochs", epochs] if words[0] in ("train", "compare") else []
        status, _, notices = command(*words, *short)
        assert not status, notices
    assert [name for name in STUDIES[study] if not (here / name).exists()] == []


def test_the_notebook_runs(here):
    names = {}
    for cell in json.loads((here / "notebook.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert set(names["by_day"]["label"]) == set(names["classes"])


def test_the_reference_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run docs/make_reference.py"


def test_the_citation_names_this_version():
    assert f"\nversion: {moodline.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
