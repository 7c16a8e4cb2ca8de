import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import moodline
from benchmarks.accounts import ACTIVITY, collection, trial
from moodline.study import accounts

CLASSES = ["negative", "neutral", "positive"]
FLOODED = pl.DataFrame(
    {
        "author": [f"person{number}" for number in range(600)] + ["bot"] * 400,
        "label": CLASSES * 200 + ["positive"] * 400,
    }
)


def test_intervals_hold_when_accounts_have_moods_of_their_own():
    random, activity = np.random.default_rng(0), ACTIVITY["1,000 accounts, by Zipf's law"]
    plain, allowing, *alarms = np.mean(
        [trial(collection(random, activity, 0.3)) for _ in range(50)], axis=0
    )
    assert plain < 0.5
    assert allowing >= 0.92
    assert max(alarms) <= 0.08


def test_a_flood_from_one_account_is_shown_and_allowed_for():
    positive = moodline.shares(FLOODED).row(2, named=True)
    assert positive["share"] == 0.6
    assert positive["low"] < 1 / 3
    table = accounts.concentration(FLOODED)
    assert table.select("accounts", "posts").rows() == [
        (1, 400),
        (10, 409),
        (100, 499),
        (601, 1000),
    ]
    assert table["positive_without"][0] == pytest.approx(1 / 3)
    found = accounts.summary(FLOODED)
    assert (found["top_account_share"], found["accounts_for_half"]) == (0.4, 101)
    assert found["concentrated"]
    assert not accounts.summary(FLOODED.head(600))["concentrated"]


@pytest.mark.parametrize("author", [pl.lit(None, pl.String), pl.lit("me"), pl.int_range(pl.len())])
def test_unknown_distinct_or_single_authors_change_nothing(author):
    assert (
        moodline.shares(FLOODED.with_columns(author=author))["n_effective"].to_list() == [1000] * 3
    )


def test_an_accounts_own_interval_is_that_of_its_posts():
    for by in ("author", "name"):
        table = moodline.shares(FLOODED.with_columns(name="author"), by)
        assert (table["n_effective"] == table["n"]).all()


def test_no_authors_give_no_table():
    assert accounts.concentration(FLOODED.drop("author")).is_empty()
    assert accounts.summary(FLOODED.with_columns(author=None)) is None


@given(
    st.lists(
        st.tuples(st.sampled_from([None, *"abcd"]), st.sampled_from(CLASSES), st.booleans()),
        min_size=1,
        max_size=60,
    )
)
def test_accounts_only_widen_and_order_does_not_matter(rows):
    posts = pl.DataFrame(rows, {"author": pl.String, "label": pl.String, "g": bool}, orient="row")
    table, plain = (moodline.shares(posts, "g", independent=way) for way in (False, True))
    assert table["n_effective"].is_between(1, plain["n_effective"]).all()
    assert np.allclose(table["low"], moodline.shares(posts.reverse(), "g")["low"])


def test_a_viral_post_counts_for_much_and_proves_little():
    posts = pl.DataFrame({"label": [*CLASSES * 100, "negative"], "likes": [*[1] * 299, None, 701]})
    negative = moodline.shares(posts, weight="likes").row(0, named=True)
    assert (negative["share"], negative["n"]) == (0.801, 300)
    assert negative["low"] < 1 / 3
    assert moodline.shares(posts.with_columns(likes=0), weight="likes")["share"].count() == 0
    even = moodline.shares(posts.with_columns(likes=7), weight="likes")
    assert np.allclose(even["low"], moodline.shares(posts)["low"])
    with pytest.raises(moodline.MoodlineError, match="below zero"):
        moodline.shares(posts.with_columns(likes=-1), weight="likes")


def test_authors_may_be_numbers_of_any_size():
    authors = pl.Series([4_000_000_000, 5, 5], dtype=pl.UInt32)
    posts = pl.DataFrame({"label": ["a", "b", "a"], "author": authors})
    assert moodline.concentration(posts)["posts"].to_list() == [2, 3]
