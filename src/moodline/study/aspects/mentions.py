"""Which aspects a text mentions."""

import polars as pl

from moodline.models.preparation import STEPS
from moodline.posts.patterns import BARE_LINK, HASHTAG, LINK, folded
from moodline.study.aspect_list import AspectList


def searchable(text: pl.Expr) -> pl.Expr:
    """Folded, with #JoinedWords also given apart. A handle is no mention of the words in it."""
    plain = text.str.replace_all(f"{LINK}|{BARE_LINK}", " ").str.replace_many(
        ["@", "’"], ["@_", "'"]
    )
    apart = STEPS["hashtags"](plain.str.extract_all(HASHTAG).list.join(" , "))
    return folded(plain + " , " + apart)


def mentioned(texts: pl.Series, wanted: AspectList) -> pl.DataFrame:
    """A Boolean column for each aspect, named by its place in the list."""
    text = pl.col("text")
    tests = []
    for number, aspect in enumerate(wanted.aspects):
        own = text.str.replace_all(aspect.exception, ",") if aspect.exception else text
        tests.append(own.str.contains(aspect.pattern).alias(str(number)))
    plain = texts.to_frame("text").lazy().select(text=searchable(text))
    return plain.select(tests).collect(engine="streaming")
