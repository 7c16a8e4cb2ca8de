"""What holds for any posts."""

import gzip
import json
from collections import Counter
from datetime import UTC, datetime

import pandas as pd
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import moodline
from moodline.posts.table import ledger
from tests.sources.test_tables import parquet, workbook, written, zipped

WORDS = ["I love it", "¡qué mal!", "niño", '"so"', "a,b;c", "\n", "\t", "😀", "=1", "@ana", "|"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=3).map(
    lambda words: " ".join(["Hoy", *words, "ya"])
)
POSTS = st.fixed_dictionaries(
    {
        "id": st.integers(1, 5).map(lambda number: f"at-{number:012}"),
        "date": st.datetimes(datetime(2019, 1, 1), datetime(2024, 1, 1)).map(
            lambda moment: moment.replace(second=1, microsecond=0)
        ),
        "text": TEXTS
        | st.sampled_from(["@ana", "RT @ana: I love it", "I love it", "今日は良い天気です"]),
        "user": st.sampled_from(["ana", "Ñu", None]),
        "likes": st.none() | st.integers(0, 10**7),
    }
)
SLOW = settings(max_examples=settings().max_examples // 4)


def forms(posts):
    rows = [list(posts[0]), *([post[name] for name in posts[0]] for post in posts)]
    lines = "\n".join(json.dumps(post, default=str) for post in posts)
    return {
        "commas.csv": written(rows).encode(),
        "semicolons.csv": written(rows, delimiter=";").encode("utf-8-sig"),
        "tabs.txt": written(rows, delimiter="\t").encode("utf-16"),
        "lines.jsonl.gz": gzip.compress(lines.encode()),
        "array.json": json.dumps(posts, default=str, indent=1, ensure_ascii=False).encode(),
        "table.parquet": parquet(pl.DataFrame(posts)),
        "book.xlsx": workbook(Posts=rows),
        "packed.zip": zipped({"a.csv": written(rows[:1]), "b.csv": written(rows)}),
    }


@SLOW
@given(st.lists(POSTS, min_size=1, max_size=6))
def test_any_format_of_the_same_posts_gives_the_same_table(tmp_path_factory, posts):
    folder, clean = tmp_path_factory.getbasetemp(), moodline.read(pl.DataFrame(posts))
    assert clean["time", "text", "author", "likes"].rows() == [
        (post["date"].replace(tzinfo=UTC), post["text"], post["user"], post["likes"])
        for post in posts
    ]
    assert moodline.read(pd.DataFrame(posts)).rows() == clean.rows()
    for name, content in forms(posts).items():
        (folder / name).write_bytes(content)
        assert moodline.read(folder / name).rows() == clean.rows(), name


@SLOW
@given(
    st.lists(POSTS | st.sampled_from(['{"text": "cut', '{"limit": {}}', ""]), max_size=12),
    st.sampled_from([{}, {"since": "2021-06-01"}, {"keywords": "love"}, {"count_reposts": True}]),
)
def test_the_ledger_adds_up(tmp_path_factory, lines, options):
    lines = [{"text": "The first post", "date": "2022-01-01 10:00"}] * 2 + lines
    path = tmp_path_factory.getbasetemp() / "ledger.jsonl"
    spelled = (each if isinstance(each, str) else json.dumps(each, default=str) for each in lines)
    path.write_text("\n".join(spelled), "utf-8")
    scored = moodline.score(path, "fast", **options)
    rows, broken = ledger(scored), lines.count('{"text": "cut')
    assert rows["read"] == sum(isinstance(each, dict) for each in lines) + broken
    assert rows["read"] == rows["scored"] + sum(rows["set_aside"].values())
    assert Counter(scored["status"]) == Counter(rows["set_aside"], scored=rows["scored"])
    assert rows["set_aside"].get("unreadable", 0) == broken
    assert scored["label"].count() == rows["scored"]
