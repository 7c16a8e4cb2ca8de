from datetime import date

import polars as pl
import pytest

import moodline
from moodline import MoodlineError

POSTS = pl.DataFrame(
    {
        "id": range(60),
        "label": "neutral",
        "p_negative": 0.3,
        "p_neutral": 0.4,
        "p_positive": 0.3,
    }
)
AUDIT = pl.DataFrame({"id": range(20), "label": ["negative", "positive"] + ["neutral"] * 18})


def test_a_class_that_the_model_never_chose_is_corrected():
    table = moodline.shares(POSTS, audit=AUDIT)
    assert table["label"].to_list() == ["negative", "neutral", "positive"]
    assert table["share"].to_list() == pytest.approx([0.05, 0.9, 0.05])
    assert moodline.accuracy(POSTS, AUDIT)["accuracy"] == 0.9


def test_other_columns_that_start_with_p_are_no_classes():
    table = POSTS.select("label", "p_neutral", p_value=0.01)
    assert moodline.shares(table)["label"].to_list() == ["neutral"]


def test_the_users_own_status_sets_nothing_aside():
    assert moodline.shares(POSTS.with_columns(status=pl.lit("public")))["n"][0] == 60


@pytest.mark.parametrize("time", ["2021-03-02T10:00:00.000000+0000", "2021-03-02", 1614679200])
def test_times_are_read_from_text_and_numbers(time):
    table = moodline.shares(POSTS.with_columns(time=pl.lit(time)), "day", tz="America/Lima")
    assert set(table["day"]) == {date(2021, 3, 2)}


@pytest.mark.parametrize("time", ["03/02/2021", "soon"])
def test_unreadable_times_matter_only_for_periods(time):
    table = POSTS.with_columns(time=pl.lit(time))
    assert moodline.shares(table, audit=AUDIT)["n"][0] == 60
    with pytest.raises(MoodlineError, match="YYYY-MM-DD"):
        moodline.shares(table, "day")


def test_several_columns_to_group_by_are_refused():
    with pytest.raises(MoodlineError, match="one period or column"):
        moodline.shares(POSTS, ["id", "p_neutral"])


def test_the_audits_unused_posts_are_reported(caplog):
    more = pl.DataFrame({"id": [30, 31, 99], "label": ["skip", None, "neutral"]})
    moodline.shares(POSTS, audit=AUDIT.vstack(more))
    assert "20 of its 23 posts: 1 skipped, 1 without a label, 1 not among" in caplog.text
