import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

import moodline
from moodline import MoodlineError
from moodline.labelling.audits import match_audit
from moodline.labelling.session import Labels, label

SAMPLE = Path(__file__).parent / "format_1"


@pytest.fixture
def stored(tmp_path):
    """Six model-written posts, model-labelled under invented names, as format 1 stored them."""
    return shutil.copytree(SAMPLE, tmp_path / "stored")


def test_format_1_opens(stored):
    labels = Labels(stored / "labels")
    status = labels.status()
    assert status["audit"]["people"] == {"Ana": 2, "Luis": 1}
    assert status["review"]["first_labels"]["name"] == "spanish"
    assert sorted(labels.export()["label_source"]) == ["person", "rule", "rule"]
    audit = match_audit(labels, moodline.score(stored / "posts.csv", "fast"))
    assert (audit.drawn, audit.labelled, audit.skipped, audit.disputed) == (3, 2, 1, 0)
    assert label(stored / "posts.csv", labels, audit=4).status()["audit"]["pending"] == 1


def test_a_newer_format_is_refused_by_name(stored):
    with closing(sqlite3.connect(stored / "labels" / "labels.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(MoodlineError, match=r"newer moodline .*\(format 2\)"):
        Labels(stored / "labels")


@pytest.mark.parametrize("content", [b"", b"not a database" * 99])
def test_a_damaged_store_is_one_line(file, content):
    with pytest.raises(MoodlineError, match="cannot be used"):
        Labels(file(content, "labels/labels.sqlite").parent)


@pytest.mark.parametrize("damage", ["DELETE FROM collection", "UPDATE tasks SET classes = '['"])
def test_so_is_one_with_damaged_rows(stored, damage):
    with closing(sqlite3.connect(stored / "labels" / "labels.sqlite")) as database, database:
        database.execute(damage)
    with pytest.raises(MoodlineError, match="cannot be used"):
        Labels(stored / "labels").status()


def test_colleagues_with_the_same_posts_draw_the_same_audit(posts, tmp_path):
    one = label(posts, tmp_path / "one", audit=9)
    other = label(posts.reverse(), tmp_path / "other", audit=9)
    sheet = one.to_sheet(tmp_path / "sheet.csv", name="Ana")
    assert sheet.equals(other.to_sheet(tmp_path / "other.csv", name="Ana"))
    assert other.from_sheet(sheet.with_columns(label=pl.lit("neutral"))) == {"new": 9}
