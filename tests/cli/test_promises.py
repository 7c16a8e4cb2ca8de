"""Every command, on awkward posts, in a watched process: offline, portable, and text stays text."""

import csv
import itertools
import json
import os
import re
import signal
import subprocess
import sys
import zipfile
from html.parser import HTMLParser
from types import SimpleNamespace

import polars as pl
import pytest

from moodline.cli import app
from tests.cli import watched
from tests.sources.test_tables import parquet, zipped

MARKS = "<img src=x onerror=f()>\x1b[31m\x9b1m\u202e[/red]{{7*7}}😀"
FILE = "=ñ [red]{0}&amp;" + ("" if os.name == "nt" else "<img src=x>\x1b[31m\udcff") + ".csv"
COLUMN, CLASS = f"=group{MARKS}", f"@SUM(1){MARKS}"
EXTRAS = "torch transformers sklearn scipy onnx xgboost optuna threadpoolctl pandas pyarrow ray"
EXTRAS += " textblob vaderSentiment emoji spellchecker simplemma httpx websockets"
OPINIONS = {"negative": "I hate the awful", "neutral": "They moved the", "positive": "I love the"}

CORE = {
    "analyze": ["analyze", FILE, "-o", "study", "--by", COLUMN, "--title", MARKS],
    "analyze again": [
        *("analyze", FILE, "-o", "study", "-m", "fast", "--by", COLUMN, "--title", MARKS),
        *("--show-handles", "--events", "events.csv", "--series", "series.csv"),
    ],
    "score": ["score", FILE, "-o", "scored.csv", "-m", "fast"],
    "score again": ["score", FILE, "-o", "scored.csv", "-m", "fast", "--lang", "en"],
    "inspect": ["inspect", FILE, "packed.zip"],
    "explain": ["explain", f"I love {MARKS}", "-m", "fast"],
    "evaluate": ["evaluate", FILE, "-m", "fast", "--json"],
    "audit": ["audit", FILE, "--label-column", "kind", "-m", "fast", "-o", "rows.csv"],
    "label": [
        *("label", FILE, "-o", "labels", "-m", "fast", "--classes", f"{CLASS},b"),
        *("--name", "=Ana", "--to-sheet", "sheet.xlsx"),
    ],
    "label again": [
        "label",
        FILE,
        "-o",
        "corpus",
        "-m",
        "fast",
        "--export",
        "corpus.csv",
        "--to-sheet",
        "sheet.csv",
    ],
}
LACKING = {
    "train": (["train", FILE, "-o", "model"], "scikit-learn"),
    "compare": (["compare", FILE], "torch"),
    "collect": (["collect", "x", "tram", "-o", "posts.jsonl"], "httpx"),
    "vader": (["score", FILE, "-o", "vader.csv", "-m", "vader"], "vadersentiment"),
    "checkpoint": (["explain", "hello", "-m", "checkpoint"], "transformers"),
}
TRAINING = {
    "train": ["train", FILE, "-o", "model", "--label-column", "kind", "--method", "logistic"],
    "compare": [
        "compare",
        FILE,
        "--label-column",
        "kind",
        "--methods",
        "mlp,model",
        "--embeddings",
        "none",
        "--params",
        "epochs=3,batch=4",
    ],
}


def invent(folder):
    rows = [
        {
            "text": f"={opinion} {thing} on day {day} {MARKS}",
            "date": f"2021-03-{day:02} 12:00",
            "user": f"+{thing}{MARKS}",
            "location": f"-Lagos, {MARKS}",
            "likes": day,
            COLUMN: f"={day % 2}{MARKS}",
            "label": label,
            "kind": CLASS if label == "negative" else "b",
        }
        for (label, opinion), thing, day in itertools.product(
            OPINIONS.items(), ["bus", "clinic", "queue", "park"], range(13, 23)
        )
    ]
    (folder / FILE).write_bytes(pl.DataFrame(rows).write_csv().encode())
    pl.DataFrame({"date": ["2021-03-17"], "event": [CLASS]}).write_csv(folder / "events.csv")
    pl.DataFrame({"date": ["2021-03-14", "2021-03-19"], COLUMN: [1, 2]}).write_csv(
        folder / "series.csv"
    )
    (folder / "packed.zip").write_bytes(zipped({"a.parquet": parquet(pl.DataFrame(rows))}))
    (folder / "checkpoint").mkdir()
    (folder / "checkpoint" / "config.json").write_bytes(b"{}")


def start(asked, folder):
    """No variable of ours may be what turns telemetry off, and a collector has no server."""
    settings = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    settings |= {"X_API_URL": "not set"}
    command = [sys.executable, "-X", "warn_default_encoding", watched.__file__, folder / ".ran"]
    return subprocess.run(
        command, input=json.dumps(asked).encode(), cwd=folder, env=settings, capture_output=True
    )


def session(folder, commands, hidden=""):
    invent(folder)
    given = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    ended = start({"hidden": hidden.split(), "commands": commands}, folder)
    assert ended.returncode != -getattr(signal, "SIGSYS", -99), "A network socket was asked for."
    assert not (ended.returncode or ended.stdout or ended.stderr), ended.stderr.decode()
    found = json.loads((folder / ".ran").read_bytes())
    written = [file for file in folder.rglob("*") if file.is_file() and file not in given]
    return SimpleNamespace(**found, given=given, written=written, folder=folder)


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    lacking = {f"no {name}": arguments for name, (arguments, _) in LACKING.items()}
    return session(tmp_path_factory.mktemp("core"), CORE | lacking, EXTRAS)


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    return session(tmp_path_factory.mktemp("training"), TRAINING)


@pytest.fixture(params=["core", "training"])
def each(request):
    return request.getfixturevalue(request.param)


def test_every_command_is_watched():
    assert {each.callback.__name__ for each in app.registered_commands} <= {*CORE, *TRAINING}


@pytest.mark.skipif(not watched.SOCKET_CALL, reason="Only Linux lets a process watch native code.")
def test_the_watch_sees_native_code(tmp_path):
    assert start("a native socket", tmp_path).returncode == -signal.SIGSYS


def test_commands_work_with_no_network_and_nothing_that_only_posix_allows(each):
    assert each.faults == []
    failed = {name: ran for name, ran in each.ran.items() if ran["status"]}
    assert {name: ran for name, ran in failed.items() if not name.startswith("no ")} == {}
    names = [file.relative_to(each.folder).as_posix() for file in each.written]
    assert all(re.fullmatch(r"[\w./-]+", name, re.ASCII) for name in names)
    assert len({name.lower() for name in names}) == len(names)


def test_telemetry_that_would_start_later_is_switched_off(core):
    assert core.switches["ORT_DISABLE_TELEMETRY"] == "1"


def test_inputs_stay_as_they_were_and_no_scrap_is_left(each):
    assert {file: file.read_bytes() for file in each.given} == each.given
    assert [*each.folder.rglob(".moodline-*"), *each.folder.rglob("*.partial")] == []


@pytest.mark.parametrize("name", LACKING)
def test_a_missing_extra_gives_a_command_that_cannot_fetch_a_namesake(core, name):
    ran = core.ran[f"no {name}"]
    packages = re.search(r"run: .*pip install(?: --python (?:\".*?\"|\S+))? (.*)", ran["notices"])[
        1
    ]
    assert ran["status"] == 1
    assert sys.executable in ran["notices"]
    assert f'"{LACKING[name][1]}' in packages.lower()
    assert "moodline" not in packages


def test_the_terminal_gets_no_escape(each):
    for ran in each.ran.values():
        assert not re.search(r"[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\x9f]", ran["out"] + ran["notices"])
    assert all(
        "\\x1b[31m" in ran["out"] for name, ran in each.ran.items() if name in ("audit", "train")
    )


def test_no_table_holds_a_formula(each):
    tables = [file for file in each.written if file.suffix == ".csv"]
    cells = {
        cell
        for file in tables
        for row in csv.reader(file.read_text("utf-8-sig").split("\n"))
        for cell in row
    }
    assert any(cell.startswith("'@SUM") for cell in cells)
    assert [cell for cell in cells if re.match(r"\s*[=+@-](?![\d.e+-]+$)", cell)] == []
    for book in (file for file in each.written if file.suffix == ".xlsx"):
        with zipfile.ZipFile(book) as parts:
            assert b"<f>" not in parts.read("xl/worksheets/sheet1.xml")


def test_no_page_holds_a_posts_markup(each):
    class Tags(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag != "img"
            assert not any(name.startswith("on") for name, _ in attributes)

    [page] = [file.read_text("utf-8") for file in each.written if file.suffix == ".html"]
    Tags().feed(page)
    assert "&lt;img src=x onerror=f()&gt;" in page
    assert "{{7*7}}" in page
    assert not re.search("[\x1b\x9b\u202e]", page)
