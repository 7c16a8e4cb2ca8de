import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import moodline


def test_ranges_end_on_multiples_of_their_width():
    posts = pl.DataFrame({"label": "negative", "likes": [0, 1, 200, 201, 1000, None]})
    assert moodline.engagement(posts, 200).drop("measure", "label").rows() == [
        (0, 0, 1, 0),
        (1, 200, 2, 201),
        (201, 400, 1, 201),
        (801, 1000, 1, 1000),
    ]


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 10**7)), min_size=1),
    st.sampled_from([1, 200, 2000, "auto"]),
)
def test_the_ranges_add_up_to_the_totals(rows, width):
    posts = pl.DataFrame(rows, ["label", "replies"], orient="row")
    summed = moodline.engagement(posts, width).group_by("label").agg(pl.sum("posts", "total"))
    assert summed.sort("label").equals(moodline.engagement(posts).select(summed.columns))


def test_what_was_posted_beside_what_was_liked():
    posts = pl.DataFrame({"label": ["a", "a", "a", "b"], "likes": [1, 0, 0, 9], "reposts": 0})
    assert moodline.engagement(posts).select("measure", "posted_share", "share").rows() == [
        ("likes", 0.75, 0.1),
        ("likes", 0.25, 0.9),
        ("reposts", 0.75, None),
        ("reposts", 0.25, None),
    ]


def test_intervals_hold_when_a_few_posts_draw_most_likes():
    random, covered = np.random.default_rng(0), 0
    for _ in range(100):
        likes = random.lognormal(2, 2, 500).astype(int)
        posts = pl.DataFrame(
            {"label": random.choice(["a", "b"], 500, p=[0.3, 0.7]), "likes": likes}
        )
        low, high = moodline.engagement(posts).select("low", "high").row(0)
        covered += low <= 0.3 <= high
    assert covered >= 90


def test_a_width_must_be_whole():
    with pytest.raises(moodline.MoodlineError, match="whole number"):
        moodline.engagement(pl.DataFrame({"label": ["a"], "likes": [1]}), 0.5)


def test_counts_that_are_no_numbers_are_named():
    with pytest.raises(moodline.MoodlineError, match="likes are not plain numbers"):
        moodline.engagement(pl.DataFrame({"label": ["positive"], "likes": ["4k"]}))
