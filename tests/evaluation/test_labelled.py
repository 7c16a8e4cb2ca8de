import polars as pl

from moodline.evaluation.labelled import copies


def posts(rows):
    return pl.DataFrame(rows, dict.fromkeys(["id", "repost_of", "text"], pl.String), orient="row")


def test_a_long_chain_of_reposts_and_copies_is_one_group():
    chain = [
        row
        for n in range(3000)
        for row in ((f"a{n}", None, f"post {n:04}"), (f"b{n}", f"a{n}", f"Post {n + 1:04}!"))
    ]
    groups = copies(posts([*chain, ("c", None, "something else")]))
    assert groups.head(-1).n_unique() == 1
    assert groups[-1] != groups[0]


def test_no_posts_have_no_groups():
    assert copies(posts([])).to_list() == []
