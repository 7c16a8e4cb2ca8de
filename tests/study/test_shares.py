from datetime import UTC, date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import moodline
from moodline.study import findings, periods

CLASSES = ["negative", "neutral", "positive"]
START = datetime(2021, 3, 1, tzinfo=UTC)


def scored(labels, hours=None):
    times = [
        None if hour is None else START + timedelta(hours=int(hour))
        for hour in hours or [1] * len(labels)
    ]
    return pl.DataFrame({"time": times, "label": labels})


@given(st.lists(st.sampled_from(CLASSES), min_size=1, max_size=50))
def test_shares_sum_to_one_with_wilson_intervals(labels):
    table = moodline.shares(scored(labels))
    assert table["share"].sum() == pytest.approx(1)
    for row in table.to_dicts():
        wilson = binomtest(labels.count(row["label"]), len(labels)).proportion_ci(method="wilson")
        assert (row["low"], row["high"]) == pytest.approx(wilson, abs=1e-9)


def test_an_empty_day_is_a_gap_and_undated_posts_are_counted():
    table = moodline.shares(scored(["positive"] * 3, [1, 49, None]), by="day")
    assert table.columns[:6] == ["day", "label", "share", "low", "high", "n"]
    assert table.select("day", "share", "n").rows() == [
        (date(2021, 3, 1), 1, 1),
        (date(2021, 3, 2), None, 0),
        (date(2021, 3, 3), 1, 1),
        (None, 1, 1),
    ]


def test_the_zone_moves_the_days_boundary_but_not_a_bare_date():
    def days(posts):
        return moodline.shares(posts, "day", tz="America/Mexico_City")["day"].unique().to_list()

    assert days(scored(["neutral"], [3])) == [date(2021, 2, 28)]
    assert days(scored(["neutral"], [0])) == [date(2021, 2, 28)]
    mixed = pl.DataFrame({"text": ["Fine", "Good"], "date": ["2021-03-01", "2021-03-01 18:00"]})
    for zone in ("UTC", "Asia/Tokyo"):
        assert days(moodline.score(mixed, "fast", tz=zone)) == [date(2021, 3, 1)]


def test_any_column_is_a_group_and_every_class_has_a_row():
    posts = moodline.score(
        pl.DataFrame({"text": ["I love it", "I hate it", ""], "wave": [2, 1, 3]}), "fast"
    )
    table = moodline.shares(posts, by="wave")
    assert table["wave"].to_list() == [1, 1, 1, 2, 2, 2]
    assert table["share"].to_list() == [1, 0, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("hours", "period"),
    [(30, "hour"), (48, "day"), (500, "day"), (5000, "week"), (50_000, "month")],
)
def test_the_period_suits_the_span(hours, period):
    posts = scored(["neutral"] * 2, [0, hours]).with_columns(date_only=hours == 48)
    assert periods.suitable(posts) == period


def trend(labels):
    posts = scored(list(labels), [index // 40 * 24 + 1 for index in range(len(labels))])
    return findings.trend(posts, posts["time"].dt.date(), None)


def test_a_real_change_is_told_and_noise_seldom_is():
    early, late = CLASSES * 80, ["negative", "negative", "neutral", "positive"] * 60
    assert trend(early + late) == pytest.approx(
        {"label": "negative", "from": "2021-03-07", "before": 1 / 3, "after": 0.5, "clear": True}
    )
    random = np.random.default_rng(0)
    assert sum(trend(random.choice(CLASSES, 400).tolist())["clear"] for _ in range(100)) <= 10
    assert trend(CLASSES * 15) is None
