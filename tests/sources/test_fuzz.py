"""Whatever a file holds, it gives posts or a message. `--hypothesis-profile long` tries more."""

import csv
import io
import json
from contextlib import suppress
from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import moodline
from moodline import MoodlineError
from moodline.posts.table import SCHEMA
from moodline.sources.formats import FORMATS, USUAL
from moodline.sources.payloads import LISTS
from tests.sources.test_exports import EXPORTS, REPOSTS
from tests.sources.test_outbox import OUTBOX
from tests.strategies import SCALARS, json_values, with_value

PIECES = [
    *"0123456789-/:., TZ+%'\"e\n",
    *("13", "31", "99", "2021", "1366000000000000001", "1.36E+18", "9" * 30, "٣", "²", "１"),
    *("mar", "pm", "utc", "K", "mil", "NA", "inf", "nan", "true", "RT @a: ", "…", "x", "<p>"),
    *("&#1114112;", "<U+D83D>", "\\n", "Ã", "{'a': ", "[{", "}", "]", "https://x.com/a/status/"),
]
CELLS = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
ODD_NAMES = ["", "^a.*$", "*", "status", "key", "label", "text_original", "column_1", "a.b", "a"]
NAMES = st.sampled_from([*ODD_NAMES, *(names[0] for names in USUAL.values()), "date", "id"])
KEYS = st.sampled_from(
    sorted(
        {
            step
            for kind in FORMATS
            for paths in kind.roles.values()
            for step in ".".join(paths).split(".")
        }
        | {*LISTS, *ODD_NAMES, "includes", "meta", "delete", "time_us", "columns", "1", "\ud83d"}
    )
)
VALUES = json_values(KEYS, SCALARS | CELLS | st.just("\ud83d"))
TYPED = [
    *(st.none(), st.booleans(), st.integers(-(2**63), 2**63 - 1), st.floats(), st.binary()),
    *(st.dates(), st.times(), st.datetimes(), st.datetimes(timezones=st.just(UTC))),
    st.timedeltas(datetime.min - datetime(999, 1, 1), datetime(999, 1, 1) - datetime.min),
    st.decimals(-(10**20), 10**20, places=2),
    st.lists(st.integers(0, 9)),
    st.fixed_dictionaries({"b": CELLS}),
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")

    def posts_or_a_message(source, name="posts"):
        if isinstance(source, str):
            (folder / name).write_bytes(source.encode(errors="replace"))
            source = folder / name
        with suppress(MoodlineError):
            posts = moodline.read(source)
            assert posts.height > 0
            assert posts[:, : len(SCHEMA)].schema == SCHEMA

    return posts_or_a_message


@given(st.lists(NAMES, max_size=3), st.lists(st.lists(CELLS, min_size=4, max_size=4), max_size=3))
def test_any_cells(read, names, rows):
    out = io.StringIO()
    csv.writer(out).writerows([["text", *names], *(row[: len(names) + 1] for row in rows)])
    read(out.getvalue(), "posts.csv")


@given(st.lists(st.sampled_from([*'",;\t|\r\n \0\ufeff', "text", "id", "date", "a", "1"])))
@example(list('\r\t\r"\t'))
def test_any_delimiters(read, pieces):
    read("".join(pieces), "posts.csv")


@given(st.lists(st.sampled_from([*'{}[],:" \n\\', '"text"', '"data"', '{"text":"a"}', "1", "NaN"])))
def test_any_brackets(read, pieces):
    read("".join(pieces), "posts.json")


@given(st.lists(st.dictionaries(KEYS, VALUES, max_size=4), min_size=1, max_size=3), st.booleans())
def test_any_records(read, records, with_text):
    read("\n".join(json.dumps({"text": "a"} | each if with_text else each) for each in records))


JSON_EXPORTS = [json.dumps(OUTBOX)] + [
    each.splitlines()[-1] if "}\n{" in each else each
    for each in [*EXPORTS.values(), *REPOSTS.values()]
    if each[:1] in ("[", "{")
]


@given(st.sampled_from(JSON_EXPORTS), st.integers(0, 10**6), VALUES)
def test_any_value_anywhere_in_an_export(read, export, place, value):
    read(f"{export}\n{json.dumps(with_value(json.loads(export), place, value))}")


@given(NAMES, st.sampled_from(TYPED).flatmap(lambda kind: st.lists(kind, min_size=2, max_size=2)))
def test_any_type_of_column(read, name, values):
    read(pl.DataFrame({"text": ["a", "b"]} | {name: values}))
