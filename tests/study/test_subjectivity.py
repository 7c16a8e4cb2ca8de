import polars as pl

import moodline

VIEWS = ["I really think this is so stupid", "Pero qué cansada estoy, no puedo más!"]
REPORTS = [
    "Ministry confirms 20 deaths in the last 24 hours",
    "Urgente: 45 casos, según el informe",
]
POSTS = pl.DataFrame({"text": [*VIEWS, *REPORTS, ""]})


def test_bad_news_is_not_a_view_and_the_model_makes_no_difference():
    found = [
        moodline.subjectivity(moodline.score(POSTS, model), per_post=True)["subjectivity"]
        for model in ("default", "fast")
    ]
    assert (found[0] > 0.5).to_list() == [True, True, False, False, None]
    assert found[0].equals(found[1])


def test_the_table_has_all_posts_and_then_each_label():
    posts = POSTS.with_columns(label=pl.Series(["sad", "sad", "sad", "calm", None]))
    assert moodline.subjectivity(posts)["label", "n", "count"].rows() == [
        (None, 4, 2),
        ("calm", 1, 0),
        ("sad", 3, 2),
    ]
