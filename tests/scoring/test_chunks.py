"""The size of the chunks changes nothing."""

import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import moodline
from moodline import MoodlineError
from moodline.options import Options
from moodline.posts.table import ledger
from moodline.scoring.selection import select
from moodline.scoring.spool import spool
from moodline.sources import ahead, json_values
from tests.scoring.conftest import cut_small
from tests.sources.test_tables import written

LONG = "The new clinic on Harbour Road is quick, clean and run by the kindest nurses in town"
IDS = [str(1366311111111111111 + 2**50 * step) for step in range(3)]
TEXTS = [LONG, f"{LONG[:50]}…", f"RT @ana: {LONG}", f"RT @ana: {LONG[:60]}…", 'A "bad"\nday', None]
TIMES = [
    ["01/03/2021 09:30", "01/03/2021 09:30:12", "13/03/2021 00:00", "02/03/2021", None],
    ["2021-03-01 08:55:11", "2021-03-04 11:29:06", "2021-03-01 00:00:00", "1 March 2021", None],
    ["01/03/2021", "03/13/2021", "13/03/2021", "soon"],
]


@st.composite
def collections(draw):
    """One or two files' records. They repeat and repost each other, and spell things in doubt."""
    fields = {
        "id": [*IDS, "1366311111111110000", "1.36631E+18", 7, None],
        "text": TEXTS,
        "date": draw(st.sampled_from(TIMES)),
        "author": ["ana", "ben", "12", None],
        "repost_of": [None, None, *IDS[:2]],
        "likes": [3, "5.000", "0.000", None],
        "wave": [1, 2.5, True, None],
    }
    record = st.fixed_dictionaries({name: st.sampled_from(each) for name, each in fields.items()})
    files = draw(st.lists(st.lists(record, min_size=3, max_size=6), min_size=1, max_size=2))
    return [(draw(st.sampled_from(["csv", "jsonl", "json", "parquet"])), rows) for rows in files]


def saved(folder, files):
    for number, (kind, rows) in enumerate(files):
        path = folder / f"{number}.{kind}"
        text = written([rows[0], *(row.values() for row in rows)])
        if kind == "parquet":
            pl.read_csv(text.encode(), infer_schema=False).write_parquet(path)
            continue
        sparse = [{name: value for name, value in row.items() if value} for row in rows]
        forms = {
            "csv": text,
            "json": json.dumps(sparse),
            "jsonl": "\n".join(map(json.dumps, sparse)),
        }
        path.write_bytes(forms[kind].encode())
    return folder


def outcome(action):
    try:
        return action()
    except MoodlineError as error:
        return str(error)


@settings(max_examples=20)
@given(
    files=collections(),
    rows=st.integers(1, 4),
    part=st.sampled_from([1, 1500]),
    options=st.sampled_from([{}, {}, {"keywords": "clinic"}, {"date_order": "dmy"}]),
)
def test_a_stream_gives_the_rows_that_memory_does(tmp_path_factory, files, rows, part, options):
    source = saved(tmp_path_factory.mktemp("in"), files)
    output = tmp_path_factory.mktemp("out") / "scored.parquet"
    whole = outcome(lambda: moodline.score(source, "fast", **options))
    with pytest.MonkeyPatch.context() as patch:
        cut_small(patch, rows, part=part)
        counts = outcome(lambda: moodline.score_file(source, output, "fast", **options))
    if isinstance(whole, str):
        assert (counts, list(output.parent.iterdir())) == (whole, [])
    else:
        assert_frame_equal(pl.read_parquet(output), whole, check_exact=True)
        assert counts == ledger(whole)


def assert_read_alike(path, rows, size):
    whole = outcome(lambda: select(path, Options()))
    with pytest.MonkeyPatch.context() as patch:
        cut_small(patch, rows, size)
        patch.setattr(ahead, "STEP", size)
        patch.setattr(ahead.Ahead.read, "__defaults__", (size,))
        patch.setattr(json_values, "_MARGIN", 16)
        cut = outcome(lambda: select(path, Options()))
    if isinstance(whole, str):
        assert cut == whole
    else:
        assert_frame_equal(cut.table(), whole.table())
        assert cut.sources == whole.sources


CSV_PIECES = ["1,a b,2\n", '2,"a,\nb",3\r\n', '3, c,""\n', "Total,,9\n", "id,text,n\n", *'",\n\r ']
JSON_PIECES = ['{"text": "a", "n": 1}', '{"text": "é\\n", "m": [2]}', '{"text": "b', *",\n}", "42"]


@given(pieces=st.lists(st.sampled_from(CSV_PIECES), max_size=10), size=st.integers(1, 40))
def test_a_damaged_csv_reads_alike_wherever_it_is_cut(tmp_path_factory, pieces, size):
    path = tmp_path_factory.mktemp("csv") / "a.csv"
    path.write_bytes("".join(["id,text,n\n", *pieces]).encode())
    assert_read_alike(path, 3, size)


@given(
    start=st.sampled_from(["", "[", "[\n"]),
    pieces=st.lists(st.sampled_from(JSON_PIECES), max_size=10),
    size=st.integers(1, 40),
)
def test_damaged_json_reads_alike_wherever_it_is_cut(tmp_path_factory, start, pieces, size):
    path = tmp_path_factory.mktemp("json") / "a.json"
    path.write_bytes("".join([start, JSON_PIECES[0], *pieces]).encode())
    assert_read_alike(path, 3, size)


def test_a_line_of_spaces_is_an_empty_row_and_spaces_before_a_cell_are_kept(file):
    posts = moodline.read(file("id,text,note\n1,Hi, a\n   \n2,Bye, b\n"))
    assert posts.select("note", "status").rows() == [(" a", None), (" b", None)]


def test_the_last_chunk_decides_how_the_first_ones_dates_are_read(file, small):
    days = ["01/02/2021"] * 6 + ["01/13/2021"]
    posts = moodline.read(file(written([["date", "text"], *([day, "Hi"] for day in days)])))
    assert posts["time"].dt.strftime("%b %d").to_list() == ["Jan 02"] * 6 + ["Jan 13"]


def test_a_row_with_no_id_is_shifted_as_the_chunk_before_it_was(file, small):
    rows = [[IDS[0], "2021-03-01 03:55:11", "a"]] * 3 + [["", "2021-03-01 05:00:00", "b"]]
    posts = moodline.read(file(written([["id", "date", "text"], *rows])))
    assert posts["time"].dt.hour().to_list() == [8, 8, 8, 10]


def test_a_deletion_reaches_a_post_in_another_chunk(file, small):
    posts = [{"id_str": each, "created_at": "2021-03-01", "text": "Hi", "n": 1} for each in IDS * 2]
    lines = [*posts, {"delete": {"status": {"id_str": IDS[1]}}}]
    with spool(file("\n".join(map(json.dumps, lines)), "a.jsonl"), Options()) as stored:
        table = pl.concat(chunk.table() for chunk in stored.chunks())
    assert table["status"].to_list() == [None, "deleted", None, "duplicate", "deleted", "duplicate"]
    assert table["n"].to_list() == [1, None, 1] * 2
