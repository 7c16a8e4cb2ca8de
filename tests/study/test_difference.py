from datetime import date, datetime, timedelta

import polars as pl
import pytest

import moodline

POSTS = pl.DataFrame(
    {
        "time": [
            datetime(2021, 3, 30) + timedelta(hours=row // 100 * 24 + 9) for row in range(400)
        ],
        "label": ["negative", "positive"] * 100 + ["negative", *["positive"] * 3] * 50,
        "brand": ["a"] * 200 + ["b"] * 100 + ["c"] * 100,
    }
)


def test_the_interval_is_agresti_and_caffos():
    row = moodline.difference(POSTS, "brand", "a").row(0, named=True)
    first, second = 101 / 202, 51 / 202
    half = 1.959964 * ((first * (1 - first) + second * (1 - second)) / 202) ** 0.5
    assert (row["first"], row["second"], row["difference"]) == (0.5, 0.25, -0.25)
    assert [row["low"], row["high"]] == pytest.approx(
        [second - first - half, second - first + half]
    )
    assert row["p_value"] < 1e-6
    assert moodline.difference(POSTS, "brand", "b", "c")["p_value"].to_list() == [1, 1]


@pytest.mark.parametrize(
    "sides",
    [
        ("brand", "a", ["b", "c"]),
        ("day", ("2021-03-30", "2021-03-31"), (date(2021, 4, 1), None)),
        ("hour", (None, "2021-03-31")),
        ("month", "2021-03", "2021-04-17"),
    ],
)
def test_sides_can_be_named_in_many_ways(sides):
    assert moodline.difference(POSTS, *sides).equals(moodline.difference(POSTS, "brand", "a"))


@pytest.mark.parametrize(
    ("sides", "message"),
    [
        (("brand", "z"), "There are: a, b, c"),
        (("brand", "a", ["a", "b"]), "overlap"),
        (("day", "2020-01-01"), "No scored post is in 2020-01-01"),
        (("day", "03/04/21"), "YYYY-MM-DD"),
        (("week", "2021-03-30"), "Every post"),
    ],
)
def test_a_side_that_cannot_be_compared_is_named(sides, message):
    with pytest.raises(moodline.MoodlineError, match=message):
        moodline.difference(POSTS, *sides)
