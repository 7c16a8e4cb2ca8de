import polars as pl
import pytest

import moodline
from moodline.report.map import draw

ENDS = ("negative", "positive")


def drawn(*places, level="country"):
    rows = [(place, label) for place, label, posts in places for _ in range(posts)]
    posts = pl.DataFrame(rows, ["place", "label"], orient="row")
    return draw(moodline.places(posts, level), ENDS)


def test_circles_stand_for_place_size_and_mood():
    found = drawn(("Chile", "negative", 400), ("Spain", "positive", 100))
    chile, spain = found.dots
    assert chile.x < spain.x
    assert chile.y > spain.y
    assert chile.r == 2 * spain.r
    assert [(dot.net, dot.fill) for dot in found.dots] == [found.legend[0], found.legend[-1]]


@pytest.mark.parametrize("names", [["Fiji", "Canada", "Iceland", "Chile"], ["Singapore"]])
def test_every_circle_is_on_the_map(names):
    found = drawn(*((name, "neutral", 30) for name in names))
    assert len(found.dots) == len(names)
    assert all(0 < dot.x < found.width and 0 < dot.y < found.height for dot in found.dots)
    assert found.land.count("M") > 300


def test_names_do_not_overlap_and_nothing_draws_nothing():
    found = drawn(
        ("Belgium", "neutral", 31), ("Luxembourg", "neutral", 30), ("Peru", "neutral", 30)
    )
    assert [dot.name for dot in found.dots if not dot.labelled] == ["Luxembourg"]
    assert drawn(("Earth", "neutral", 50)) is None
