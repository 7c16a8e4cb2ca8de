import csv
from datetime import timedelta

import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import moodline
from moodline.posts.table import ledger
from moodline.scoring import scorer
from moodline.scoring.output import write_table

TEXTS = [
    "I love it",
    "I hate it",
    "RT @ana: I love it",
    "",
    None,
    "@ben",
    "Das ist wirklich nicht gut für uns",
]
rows = st.fixed_dictionaries(
    {"id": st.sampled_from(["1", "2", "1366311111111111111", None]), "text": st.sampled_from(TEXTS)}
)


@given(st.lists(rows, min_size=1, max_size=8))
def test_the_ledger_adds_up_in_any_row_order(records):
    posts = pl.DataFrame(records, {"id": pl.String, "text": pl.String})
    scored = moodline.score(posts, "fast")
    counts = ledger(scored)
    assert counts["read"] == len(records) == counts["scored"] + sum(counts["set_aside"].values())
    assert scored["label"].is_not_null().to_list() == (scored["status"] == "scored").to_list()
    assert ledger(moodline.score(posts.reverse(), "fast")) == counts


def test_chunks_change_nothing(example, monkeypatch):
    whole = moodline.score(example, "fast")
    monkeypatch.setattr(scorer, "CHUNK", 50)
    assert_frame_equal(moodline.score(moodline.read(example), "fast"), whole)


def test_a_formula_stays_text_in_a_csv(tmp_path):
    cells = ["=1+1", "+cmd", "-cmd", "@SUM(A1)", "\t=1", " =1"]
    write_table(
        pl.DataFrame({"=name": [*cells, "-3", "a=b"], "n": -0.5, "tags": [["x"]] * 8}),
        tmp_path / "a.csv",
    )
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        written = list(csv.reader(file))
    assert [row[0] for row in written] == ["'=name", *(f"'{cell}" for cell in cells), "-3", "a=b"]
    assert written[1][1:] == ["-0.5", '["x"]']


def test_any_other_column_reaches_a_csv_or_json(tmp_path):
    posts = pl.DataFrame(
        {
            "text": ["Fine"],
            "date": [timedelta(days=1)],
            "raw": [b"a"],
            "any": pl.Series([{1}], dtype=pl.Object),
        }
    )
    write_table(moodline.score(posts, "fast"), tmp_path / "a.csv")
    assert pl.read_csv(tmp_path / "a.csv")[:, -3:].row(0) == ("1 day, 0:00:00", "b'a'", "{1}")
    moodline.score_file(posts, tmp_path / "a.jsonl", "fast")
    assert pl.read_ndjson(tmp_path / "a.jsonl")[:, -2:].row(0) == ("b'a'", "{1}")
