"""Each limit, from both sides. benchmarks/limits.py measures them at full size."""

import gzip
import io
import json

import polars as pl
import pytest
import xlsxwriter

import moodline
from moodline import MoodlineError
from moodline.sources import json_values, limits
from tests.sources.test_tables import parquet, zipped


def sheet(*cells):
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        page = book.add_worksheet()
        page.write_blank(2**20 - 1, 2**14 - 1, None, book.add_format({"bold": True}))
        for cell in [(0, 0, "text"), *cells]:
            page.write(*cell)
    return out.getvalue()


def test_a_post(file):
    longest = "é" * limits.MAX_CHARACTERS
    assert moodline.read(file(f"text\nhi\n{longest}\n"))["text"][1] == longest
    with pytest.raises(MoodlineError, match=r"posts.csv: The post in row 2 is over the limit"):
        moodline.read(file(f"text\nhi\n{longest}!\n"))


@pytest.mark.parametrize(
    ("depth", "status"),
    [(99, None), (100, "unreadable"), (1010, "unreadable"), (9999, "unreadable")],
)
def test_nesting(file, depth, status):
    deep = '{"text": "b", "tags": ' + "[" * depth + "]" * depth + "}"
    for content in (f'{{"text": "a"}}\n{deep}\n', f'[{{"text": "a"}}, {deep}]'):
        assert moodline.read(file(content, "a.json"))["status"].to_list() == [None, status]


def test_a_file_that_is_one_object_may_be_larger_than_a_record(file, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD", 2**20)
    monkeypatch.setattr(json_values, "_HEAD", 2**10)
    page = json.dumps({"results": [{"text": "a" * 1000}] * 3000})
    assert moodline.read(file(page, "a.json")).height == 3000
    with pytest.raises(MoodlineError, match="record is over the limit of 1 MiB"):
        moodline.read(file(f"[{page}]", "a.json"))
    for name, value in {"MAX_DOCUMENT": 2**21, "MAX_DOCUMENT_VALUES": 5000}.items():
        with monkeypatch.context() as patch, pytest.raises(MoodlineError, match="as JSON Lines"):
            patch.setattr(limits, name, value)
            moodline.read(file(page, "a.json"))


WIDE = "text" + "".join(f",c{number}" for number in range(999))


def test_blank_lines_take_no_cells(file):
    found = moodline.inspect(file(f"{WIDE}\nhi{',' * 999}" + "\n" * 100_001))
    assert (found["rows"], found["inputs"][0]["skipped"]) == (1, {"empty rows": 100_000})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", WIDE + "\nhi" * 200),
        ("a.jsonl", json.dumps(dict.fromkeys(WIDE.split(","), "a")) + '\n{"text": "a"}' * 200),
        ("a.xlsx", sheet((1, 0, "hi"), (2**20 - 1, 2**14 - 1, 1))),
    ],
    ids=["csv", "json", "xlsx"],
)
def test_a_table_that_is_nearly_all_gaps(file, monkeypatch, name, content):
    monkeypatch.setattr(limits, "_FREE_CELLS", 100_000)
    with pytest.raises(MoodlineError, match="nearly all empty"):
        moodline.read(file(content, name))


def test_a_far_cell_with_nothing_but_a_style_is_no_cell(file):
    assert moodline.read(file(sheet((1, 0, "hi")), "a.xlsx"))["text"].to_list() == ["hi"]


def test_a_text_that_is_stored_once_counts_each_time(file):
    long = pl.select(text=pl.repeat("a" * 900_000, 2000, dtype=pl.Categorical))
    book = sheet(*((row, 0, "a" * 32_000) for row in range(1, 3000)))
    for path in (file(parquet(long), "a.parquet"), file(book, "a.xlsx")):
        with pytest.raises(MoodlineError, match=r"300 times its size.*save it as CSV"):
            moodline.read(path)


def test_archives_inside_archives_share_one_limit(file):
    inner = gzip.compress(b"a" * 2**20) * 150
    for content in (inner, gzip.compress(inner), zipped({"a.csv.gz": inner})):
        with pytest.raises(MoodlineError, match="300 times its size"):
            moodline.read(file(content, "packed"))


def test_a_small_archive_may_pack_as_well_as_it_likes(file):
    assert moodline.read(file(gzip.compress(b"text\n" + b"a" * 999 * 999), "a.gz")).height == 1


def test_broken_records_far_into_an_array_keep_their_lines(file):
    lines = [f'{{"text": {"x" if n % 7 == 3 else json.dumps(f"{n:0200}")}}}' for n in range(999)]
    found = moodline.inspect(file("[\n" + ",\n".join(lines) + "]", "a.json"))
    assert found["rows"] == 999
    assert found["inputs"][0]["unreadable_lines"] == list(range(5, 1001, 7))
