import io
import json
import subprocess
import sys

import polars as pl
import pytest

LABELLED = "text,label\nI love this,positive\nI hate this,negative\n"


def python(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        capture_output=True,
        text=True,
        check=True,
    ).stdout


def test_analyze_says_what_it_chose_and_gives_the_answer(command, example, tmp_path):
    status, out, notices = command("analyze", example, "-o", tmp_path / "study")
    assert status == 0
    assert out.startswith("Of 236 posts")
    assert "text from text, time from created_at" in notices
    summary = json.loads((tmp_path / "study" / "summary.json").read_bytes())
    assert summary["ledger"] == {
        "read": 240,
        "scored": 236,
        "set_aside": {"duplicate": 2, "empty": 1, "language": 1},
    }


@pytest.mark.parametrize(
    ("name", "read"),
    [("a.parquet", pl.read_parquet), ("a.csv", pl.read_csv), ("a.jsonl", pl.read_ndjson)],
)
def test_score_from_standard_input(command, monkeypatch, tmp_path, name, read):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"I love this\nI hate this\n")))
    assert command("score", "-", "-o", tmp_path / name, "-m", "fast")[0] == 0
    assert read(tmp_path / name)["label"].to_list() == ["positive", "negative"]


def test_evaluate_as_text_and_as_json(command, file):
    assert (
        json.loads(command("evaluate", file(LABELLED), "-m", "fast", "--json")[1])["macro_f1"] == 1
    )
    assert "Macro recall      100.0" in command("evaluate", file(LABELLED), "-m", "fast")[1]


def test_inspect(command, example):
    out = command("inspect", example, "--until", "2021-03-09")[1]
    assert "posts.csv: CSV, 240 rows" in out
    assert "days with no post: 1" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["analyze", "missing.csv", "-o", "study"], "no file missing.csv"),
        (["analyze", "posts.csv", "-o", "posts.csv"], "is a file"),
        (["analyze", "posts.csv", "-o", "study", "-m", "bert"], "No model 'bert'"),
        (
            ["analyze", "posts.csv", "-o", "study", "--text-column", "\x1b[2J"],
            "No column '\\x1b[2J'",
        ),
        (["score", "posts.csv", "-o", "posts.csv"], "is an input"),
        (["score", "posts.csv", "-o", "out.xlsx"], ".parquet, .csv, .jsonl"),
    ],
)
def test_a_mistake_gets_one_line_and_touches_nothing(
    command, file, tmp_path, monkeypatch, arguments, cause
):
    path = file(LABELLED)
    monkeypatch.chdir(tmp_path)
    status, out, notices = command(*arguments)
    assert (status, out, notices.count("\n")) == (1, "", 1)
    assert cause in notices
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == LABELLED


def test_analyze_takes_every_kind_of_study(command, example, tmp_path):
    folder = example.parent
    status, *_ = command(
        *("analyze", example, "-o", tmp_path, "-m", "fast", "--by", "location"),
        *("--aspects", folder / "aspects.toml", "--events", folder / "events.csv"),
        *("--series", folder / "cases.csv", "--also", "fast", "--range-width", 5, "--topics", 3),
    )
    assert status == 0
    tables = {file.stem: pl.read_csv(file) for file in (tmp_path / "tables").iterdir()}
    assert {"aspects", "events", "series", "shares_by_group", "other_models"} < set(tables)
    assert tables["topics"]["topic"].max() == 3
    assert tables["engagement_ranges"]["to"].unique().sort().head(3).to_list() == [0, 5, 10]
    assert str(folder) not in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--audit", "missing", "missing"),
        ("--aspects", "posts.csv", "not valid TOML"),
        ("--events", "posts.csv", "No column called date"),
        ("--events", "dated.csv", "No post has a time"),
        ("--series", "dated.csv", "No column of numbers"),
        ("--by", "vaccine", "No column 'vaccine'"),
        ("--by", "place", "No post has anything in 'place'"),
        ("--also", "stance", "No model 'stance'"),
        ("--range-width", "0", "whole number"),
        ("--margin", "50", "under 50 points"),
        ("--topics", "1", "2 to 50 topics"),
    ],
)
def test_a_bad_option_is_refused_before_scoring(
    command, file, tmp_path, monkeypatch, option, value, cause
):
    file(LABELLED)
    file("date,event\n2021-03-04,Strike\n", "dated.csv")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("moodline.models.pipeline.Pipeline.predict", None)
    status, _, notices = command("analyze", "posts.csv", "-o", "study", "-m", "fast", option, value)
    assert status == 1
    assert cause in notices.splitlines()[-1]


def test_help_imports_nothing_heavy():
    code = """
import atexit, sys
heavy = {"polars", "numpy", "onnxruntime", "jinja2", "httpx"}
atexit.register(lambda: print("loaded:", heavy & set(sys.modules)))
from moodline.cli import main
main()
"""
    assert python(code, "analyze", "--help").endswith("loaded: set()\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["analyze", "*.csv", "-o", "mine"], "not empty"),
        (["train", "*.csv", "-o", "mine"], "not empty"),
        (["compare", "*.csv", "-o", "mine"], "not empty"),
        (["label", "*.csv", "-o", "mine", "--status"], "not empty"),
        (["analyze", "*.csv", "-o", "~/mine"], "not empty"),
        (["train", "*.csv", "-o", "~/mine"], "not empty"),
        (["compare", "*.csv", "-o", "~/mine"], "not empty"),
        (["score", "*.csv", "-o", "mine/../posts.csv"], "is an input"),
        (["score", "mine", "-o", "~/mine/more.csv"], "is an input"),
        (["audit", "*.csv", "-o", "~/posts.csv"], "is an input"),
        (["label", "*.csv", "-o", ".labels", "-m", "fast", "--export", "posts.csv"], "is an input"),
        (["label", "*.csv", "-o", ".labels", "-m", "fast", "--to-sheet", "posts.csv"], "exists"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_nothing_of_the_users_is_overwritten(
    command, file, tmp_path, monkeypatch, arguments, cause
):
    """As from a Windows shell, which expands neither * nor ~."""
    own = [file(LABELLED, "mine/more.csv"), file(LABELLED)]
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    status, _, notices = command(*arguments)
    assert status == 1
    assert cause in notices.splitlines()[-1]
    assert sorted([*tmp_path.glob("[!.]*"), *tmp_path.glob("mine/*")]) == [tmp_path / "mine", *own]
    assert {path.read_text() for path in own} == {LABELLED}


def test_ctrl_c_during_the_first_imports_is_quiet():
    code = """
import runpy, sys
class Keyboard:
    def find_spec(name, *_):
        if name == "typer":
            raise KeyboardInterrupt
sys.meta_path.insert(0, Keyboard)
runpy.run_module("moodline", run_name="__main__")
"""
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
    assert (ended.returncode, ended.stderr) == (130, b"")
