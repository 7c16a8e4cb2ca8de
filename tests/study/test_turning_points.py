from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import moodline
from benchmarks import turning_points as simulation
from moodline.study.events import around_events
from moodline.study.turning_points import turning_posts

TURN = date(2021, 3, 15)


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setattr(simulation, "random", np.random.default_rng(1))


@pytest.fixture
def shortage():
    """From the 15th, one post in six is a complaint about a shortage."""
    row = pl.int_range(pl.len())
    angry = (pl.col("time") >= TURN) & (row % 6 == 0)
    about = pl.when(angry).then(pl.lit("@nurse_ana shortage of doses")).otherwise(pl.lit("my day"))
    return simulation.month(simulation.usual(0)).with_columns(
        label=pl.when(angry).then(pl.lit("negative")).otherwise("label"),
        text=pl.format("{} at clinic {}", about, row),
        topic=pl.when(angry).then(1).otherwise(2),
    )


def test_a_planted_shift_is_found_and_swings_are_not():
    assert sum(simulation.planted_is_found([0.1, -0.05, -0.05]) for _ in range(30)) >= 27
    for swing in (0, 0.06):
        months = (simulation.month(simulation.usual(swing)) for _ in range(80))
        assert sum(moodline.turning_points(month).height > 0 for month in months) <= 6


def test_a_point_has_its_words_topics_and_posts(shortage):
    points = moodline.turning_points(shortage, topic_names={1: "Supply"})
    [point] = points.to_dicts()
    assert (point["day"], point["label"], point["topics"]) == (TURN, "negative", "Supply")
    assert (point["n_before"], point["n_after"]) == (2800, 3200)
    assert point["low"] < (1 - point["before"]) / 6 < point["high"]
    assert "shortage" in point["words"]
    assert "clinic" not in point["words"].split(", ")
    text = turning_posts(shortage, points)["text"][0]
    assert "shortage" in text
    assert "nurse_ana" not in text


def test_a_word_and_its_hashtag_are_told_once(shortage):
    tagged = shortage.with_columns(pl.col("text").str.replace("doses", "doses #shortage"))
    words = moodline.turning_points(tagged)["words"][0].replace("#", "").split(", ")
    assert words.count("shortage") == 1


def test_a_dip_has_two_points_and_the_number_is_capped():
    shares = simulation.usual(0)
    shares[10:16] += [0.2, -0.1, -0.1]
    month = simulation.month(shares)
    assert [day.day for day in moodline.turning_points(month)["day"]] == [11, 17]
    assert moodline.turning_points(month, most=1).height <= 1


def test_one_accounts_flood_is_no_turning_point():
    month = simulation.month(simulation.usual(0))
    flood = (pl.col("time") >= TURN) & (pl.int_range(pl.len()) % 4 == 0)
    month = month.with_columns(label=pl.when(flood).then(pl.lit("negative")).otherwise("label"))
    assert moodline.turning_points(month).height == 1
    flooded = month.with_columns(author=pl.when(flood).then(pl.lit("bot")))
    assert moodline.turning_points(flooded).is_empty()


@given(st.lists(st.tuples(st.none() | st.dates(TURN, date(2021, 4, 1)), st.sampled_from("ab"))))
def test_few_posts_or_days_say_nothing(rows):
    posts = pl.DataFrame(rows[:50], {"time": pl.Date, "label": pl.String}, orient="row")
    points = moodline.turning_points(posts)
    assert points.is_empty()
    assert turning_posts(posts, points).is_empty()
    assert around_events(posts, pl.DataFrame({"day": [TURN]}))["change"].count() == 0


def test_events_compare_the_week_before_with_the_week_after(shortage, file):
    events = file("date,event\n2021-03-15,Doses run out\n2021-03-08,Quiet\n2022-01-01,Later\n")
    table = around_events(shortage, events).filter(label="negative")
    assert table.select("event", "n_before", "n_after", "clear").rows() == [
        ("Quiet", 1400, 1400, False),
        ("Doses run out", 1400, 1400, True),
        ("Later", 0, 0, None),
    ]
    week = shortage.filter(pl.col("time").is_between(TURN, date(2021, 3, 21)))
    assert table["after"][1] == (week["label"] == "negative").mean()


@pytest.mark.parametrize("most", [0, 2.5, "3", None])
def test_an_impossible_number_of_points_is_refused(most):
    with pytest.raises(moodline.MoodlineError, match="whole number"):
        moodline.turning_points(pl.DataFrame({"label": ["neutral"]}), most=most)
