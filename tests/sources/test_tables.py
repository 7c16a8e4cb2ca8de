"""Ordinary files, as people save them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import moodline
from moodline import MoodlineError
from moodline.sources import csv_rows, raw

HEADER = ["id", "date", "text", "likes"]
ROWS = [
    ["007", "2021-03-01 09:30:00", "¡Qué alegría! Mañana me vacunan, por fin", "1200"],
    ["008", "2021-03-14 18:05:00", 'La cola fue "eterna";\nnadie nos atendió', "3"],
    ["009", "2021-03-25 07:00:00", "El módulo está en la estación", ""],
]
CLEAN = [
    (
        id,
        datetime.fromisoformat(time).replace(tzinfo=UTC),
        text,
        int(likes) if likes else None,
        None,
    )
    for id, time, text, likes in ROWS
]


def written(rows=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return out.getvalue()


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def parquet(table):
    table.write_parquet(out := io.BytesIO())
    return out.getvalue()


def essentials(source, **options):
    return moodline.read(source, **options).select("id", "time", "text", "likes", "status").rows()


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
TYPED = [[id, time.replace(tzinfo=None), text, likes] for id, time, text, likes, _ in CLEAN]
FORMS = {
    "clean.csv": written(),
    "semicolons.csv": written(delimiter=";"),
    "tabs.tsv": written(delimiter="\t"),
    "bars.txt": written(delimiter="|"),
    "no-suffix": written(),
    "hint.csv": "sep=;\n" + written(delimiter=";"),
    "mark.csv": written().encode("utf-8-sig"),
    "utf16.txt": written(delimiter="\t").encode("utf-16"),
    "windows.csv": written().encode("cp1252"),
    "mac.csv": written(lineterminator="\r", quoting=csv.QUOTE_ALL).encode("mac-roman"),
    "doubled-returns.csv": written(lineterminator="\r\r\n"),
    "spanish.csv": written([[" ID ", "FECHA", "Texto", "Me gusta"], *ROWS]),
    "titled.csv": written([["Posts"], ["Exported on Monday", "", "", ""], [], HEADER, *ROWS]),
    "gaps.csv": written([HEADER, ROWS[0], [], ["", "", "", ""], *ROWS[1:], []]),
    "joined.csv": written([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "totals.csv": written([HEADER, *ROWS, ["Total", "", "", "1203"]]),
    "trailing.csv": written([HEADER, *([*row, ""] for row in ROWS)]),
    "trimmed.csv": written([HEADER, *ROWS[:2], ROWS[2][:3]]),
    "array.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"count": 3, "results": RECORDS}),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "sliced.json": pd.DataFrame(RECORDS, index=[5, 6, 7]).to_json(),
    "split.json": pd.DataFrame(RECORDS).to_json(orient="split"),
    "index.json": pd.DataFrame(RECORDS).to_json(orient="index"),
    "r-table.txt": written(
        [HEADER, *([n, *row[:3], row[3] or "NA"] for n, row in enumerate(ROWS))], delimiter="\t"
    ),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "table.parquet": parquet(pl.DataFrame(RECORDS)),
    "book.xlsx": workbook(Notes=[["Made by Ana"]], Posts=[["March"], [], HEADER, *TYPED]),
    "packed.csv.gz": gzip.compress(written().encode()),
    "packed.csv.bz2": bz2.compress(written().encode()),
    "packed.json.xz": lzma.compress(json.dumps(RECORDS).encode()),
    "packed.parquet.gz": gzip.compress(parquet(pl.DataFrame(RECORDS))),
    "blank-first.csv": written([HEADER, [], *ROWS]),
    "packed.zip": zipped({"__MACOSX/._a.csv": "\0", "README.txt": "Hi", "a.csv": written()}),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_posts(file, name):
    assert essentials(file(FORMS[name], name)) == CLEAN


def test_pandas_and_polars_tables_give_them_too():
    frame = pd.DataFrame(TYPED, columns=HEADER)
    local = frame.assign(date=frame["date"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
    for table in (frame, local, frame.set_index("id"), pl.DataFrame(RECORDS).lazy()):
        assert essentials(table) == CLEAN


def test_folders_and_patterns_are_one_collection(file, tmp_path):
    file(written([HEADER, *ROWS[:2]]), "in/a.csv")
    file(json.dumps(RECORDS[2:]), "in/deep/b.json")
    file(b"\x89PNG", "in/photo.png")
    assert essentials(tmp_path / "in") == essentials(tmp_path / "in" / "**" / "*.*s*") == CLEAN


def test_plain_text_is_a_post_a_line(file):
    lines = ['"Great", she said', "nice, post", "Great day, post, comment", "[update] all fine"]
    assert moodline.read(file("\n".join(lines) + "\n\n", "posts.txt"))["text"].to_list() == lines


@pytest.mark.parametrize("top", ["text", "Posts\ntext"])
def test_one_column_may_hold_bare_commas(file, top):
    assert moodline.read(file(f"{top}\nHello there\nBye, now\npost\n"))["text"].to_list() == [
        "Hello there",
        "Bye, now",
        "post",
    ]


def test_utf8_that_starts_with_a_long_stretch_of_ascii(file):
    path = file("author,text\n" + "ana,just a plain post\n" * 12_000 + "Íñigo,hola\n")
    assert moodline.read(path)["author"][-1] == "Íñigo"


@pytest.mark.parametrize(
    "text", ["£5", "ÁNIMO", "Bogotá", "it’s – ok…", "Ñ", "5 €", "SÍ SEÑOR", "nº 1"]
)
def test_a_few_accents_are_windows_own(file, text):
    assert moodline.read(file(f"id,text\r\n1,{text}\r\n".encode("cp1252")))["text"].item() == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("plain", [300_000, 2**20 - 1, 2**21 - 1])
def test_the_first_accent_tells_the_encoding_however_late_it_comes(file, encoding, plain):
    opening = ("text\n" + f"{'a' * 999}\n" * 3000)[: plain - 1] + "\n"
    path = file(f"{opening}Íñigo llegó a la estación\n".encode(encoding))
    assert moodline.read(path)["text"][-1] == "Íñigo llegó a la estación"


def test_an_author_is_one_however_the_accents_are_stored(file):
    assert set(moodline.read(file("user,text\nJosé,a\nJose\u0301,b\n"))["author"]) == {"José"}


def test_terminal_escapes_do_not_make_a_file_binary(file):
    assert moodline.read(file("text\n\x1b[31mred\x1b[0m\n"))["text"].str.contains("red").item()


def test_a_file_with_only_a_header_adds_no_columns(file):
    assert moodline.read([file(written()), file(written([HEADER]), "b.csv")]).equals(
        moodline.read(file(written()))
    )


def test_results_among_the_posts_are_not_posts(file, tmp_path):
    file(written())
    for name in ("c/comparison.json", "c/comparison.html", "m/model.json", "m/words.json"):
        file('["a"]', name)
    assert essentials(tmp_path) == CLEAN


def test_a_stray_byte_costs_one_character_and_is_reported(file, caplog):
    path = file(("id,text\n" + "1,qué día\n" * 20_000).encode() + b"2,cut her\xc2\n3,ok\n")
    assert moodline.read(path)["text"][-2:].to_list() == ["cut her\ufffd", "ok"]
    assert "could not be decoded: 1" in caplog.text


def test_other_columns_are_kept_and_a_clash_is_renamed(file):
    scored = moodline.score(
        file("text,Status,label,wave,wave\nLovely day,draft,mine,01,b\n"), "fast"
    )
    assert (
        scored.row(0, named=True).items()
        >= {
            "status": "scored",
            "label": "positive",
            "Status_original": "draft",
            "label_original": "mine",
            "wave": "01",
            "wave_5": "b",
        }.items()
    )


def test_the_user_overrides_a_column(file):
    path = file("text,summary,date\nLong,Short,soon\n")
    assert essentials(path, text_column="SUMMARY", time_column="none") == [
        (None, None, "Short", None, None)
    ]


@pytest.mark.parametrize(
    ("spelled", "count"),
    {
        "1,234": 1234,
        "1.234": 1234,
        "1 234": 1234,
        "12.0": 12,
        "1.2K": 1200,
        "1,2 mil": 1200,
        "3 M": 3_000_000,
        "1.234.567": 1_234_567,
        "1,234.0": 1234,
        "0": 0,
        "NA": None,
        "lots": None,
        "-3": None,
        "1.5": None,
    }.items(),
)
def test_counts(spelled, count):
    assert moodline.read(pl.DataFrame({"text": ["a"], "likes": [spelled]}))["likes"].item() == count


@pytest.mark.parametrize(
    ("broken", "line"),
    [
        ('2,"never closed,5\n3,Fine,1\n4,"Also, fine",2\n', 3),
        ("2,too,many,cells\n3,Fine,1\n4,Good,2\n", 3),
        ('3,Fine,1\n4,Good,2\n5,"cut of', 5),
        ("3,Fine,1\n4,Good,2\n5,cut of", 5),
    ],
)
def test_a_broken_row_is_counted_and_located_and_costs_no_other(file, broken, line):
    path = file("id,text,likes\n1,First,0\n" + broken)
    posts = moodline.read(path)
    assert posts["id"].drop_nulls().to_list() == ["1", "3", "4"]
    assert posts["status"].drop_nulls().to_list() == ["unreadable"]
    assert moodline.inspect(path)["inputs"][0]["unreadable_lines"] == [line]


def test_two_stray_quotes_do_not_make_one_post_of_three(file):
    path = file('id,text,likes\n1,"Best day,0\n2,Fine,1\n3,A needle of 5",2\n4,"a,b\nc,d",3\n')
    texts = ["Best day", "Fine", 'A needle of 5"', "a,b\nc,d"]
    assert moodline.read(path)["text"].str.strip_prefix('"').to_list() == texts


def test_an_endless_line_is_refused(file, monkeypatch):
    monkeypatch.setattr(raw, "CHUNK_BYTES", 2**10)
    monkeypatch.setattr("moodline.sources.limits.MAX_RECORD", 2**20)
    for name, start in {"a.csv": "id,text\n1,", "a.jsonl": '{"text": "a"}\n{"text": "'}.items():
        with pytest.raises(MoodlineError, match="over the limit of 1 MiB"):
            moodline.read(file(start + "a" * 2**21, name))


def test_quotes_that_a_writer_left_bare(file):
    path = file('id\ttext\n1\t"Best" day\n2\ta 5" needle\n3\t"unfinished\n4\tlast\n', "a.tsv")
    assert moodline.read(path)["text"].to_list() == [
        '"Best" day',
        'a 5" needle',
        '"unfinished',
        "last",
    ]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("whole", [RECORDS, {"cursor": "7", "posts": RECORDS}])
def test_a_json_array_or_page_that_is_cut_off(file, whole, indent):
    assert essentials(file(json.dumps(whole, indent=indent)[:-40], "a.json")) == [
        *CLEAN[:2],
        (None, None, None, None, "unreadable"),
    ]


def test_broken_json_lines(file):
    first, second, third = map(json.dumps, RECORDS)
    path = file("\n".join([first, second[:25], "42", third, '{"text": "half \\ud83d"}']), "a.jsonl")
    assert moodline.read(path)["text"].to_list() == [ROWS[0][2], None, None, ROWS[2][2], "half"]
    assert moodline.inspect(path)["inputs"][0]["unreadable_lines"] == [2, 3]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "no posts"),
        ("a.csv", "id,text\n", "no posts"),
        (
            "a.csv",
            "fecha,tipo,dicho\n2021-03-01,post,hola\n2021-03-02,comment,adiós\n",
            "--text-column",
        ),
        ("a.json", '[["1", "hello"]]', "no column names"),
        ("a.csv", "size,colour\n1,red\n", "--text-column"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not CSV"),
        ("a.csv", "text" + ",c" * 6000 + "\nhello\n", "limit is 5,000"),
        ("a.json", '{"data": [{"text": "cut', "line 1 is broken"),
        ("a.json", '[{"a":' + "[" * 100_000, "line 1 is broken"),
        ("a.parquet", b"PAR1 and no more", "damaged"),
        ("a.xlsx", FORMS["book.xlsx"][:900], "damaged"),
        ("a.xlsx", workbook(A=[["text"], ["x"]], B=[["texto", "n"], ["y", 1]]), "--sheet"),
        ("a.gz", gzip.compress(b"[" + b'{"text": "a"},' + b" " * 2**27, 9), "unpack it first"),
        ("a.jsonl", '{"moodline_collection": 99}', "newer moodline"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(file, name, content, cause):
    with pytest.raises(MoodlineError, match=cause):
        moodline.read(file(content, name))


cells = st.text(st.sampled_from('ab ,;"\n\té😀'), max_size=12).map(lambda text: f"x{text}x")


@given(
    texts=st.lists(cells, min_size=1, max_size=6),
    separator=st.sampled_from(",;\t"),
    block=st.integers(1, 60),
)
def test_any_text_survives_a_csv(tmp_path_factory, texts, separator, block):
    path = tmp_path_factory.mktemp("csv") / "a.csv"
    path.write_bytes(written([["id", "text"], *enumerate(texts)], delimiter=separator).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(csv_rows, "_read_irregular", None)
        assert moodline.read(path)["text"].to_list() == texts
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(raw, "CHUNK_BYTES", block)
        assert moodline.read(path)["text"].to_list() == texts


@given(
    name=st.sampled_from(sorted(FORMS)),
    at=st.integers(0, 400),
    cut=st.integers(0, 30),
    junk=st.binary(max_size=4),
)
def test_damage_anywhere_gives_posts_or_a_message(tmp_path_factory, name, at, cut, junk):
    data = FORMS[name] if isinstance(FORMS[name], bytes) else FORMS[name].encode()
    path = tmp_path_factory.mktemp("damage") / name
    path.write_bytes(data[:at] + junk + data[at + cut :])
    try:
        assert moodline.read(path).height > 0
    except MoodlineError as error:
        assert name in str(error)
