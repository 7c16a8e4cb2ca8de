"""The days on which the mood changed, and the words, topics and posts behind each."""

from collections.abc import Mapping
from datetime import timedelta
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from moodline.errors import MoodlineError
from moodline.evaluation.changes import steps
from moodline.posts.days import local_times
from moodline.posts.table import SCHEMA, counted
from moodline.study.corpus import Corpus
from moodline.study.daily import COMPARISON, Daily
from moodline.study.findings import MIN_POSTS
from moodline.study.own_tables import scored_table, scored_texts
from moodline.study.typical import examples
from moodline.study.words import contrast

MIN_CHANGE = 0.05
MIN_DAYS = 4
"""Two levels, each as short as can be."""
WORDS, TOPICS, POSTS = 6, 3, 3
_NEAR, _NEAR_POSTS = timedelta(days=7), 300
_MIDDLE_COUNTS_FOR = 2 / 3
_CANDIDATES = 50
_Z = 3.5
"""Among thousands of words, many pass a lower bar by chance."""
_POINTS = pl.Schema(
    {
        "day": pl.Date(),
        **COMPARISON,
        "start": pl.Date(),
        "end": pl.Date(),
        **dict.fromkeys(["rose", "fell", "words", "faded_words", "topics"], pl.String()),
    }
)


def turning_points(
    scored: Any,
    *,
    tz: str = "UTC",
    most: int = 5,
    corpus: Corpus | None = None,
    topic_names: Mapping[int, str] | None = None,
) -> pl.DataFrame:
    """A row for each `day` on which a new mood began: the `most` strongest, in order of time.

    `before` is the share of `label` from `start`, and `after` its share up to `end`. `words` grew
    commoner in posts of the class that `rose`, and `faded_words` rarer in the one that `fell`.
    `topics` are the values of a `topic` column that added most to the rise.
    """
    if not isinstance(most, Integral) or most < 1:
        raise MoodlineError(f"Ask for a whole number of turning points, from 1; not {most!r}.")
    table = scored_table(scored)
    daily = Daily.of(table, tz)
    points = _points(daily, most) if daily else []
    if not points:
        return pl.DataFrame(schema=_POINTS)
    corpus, day = _corpus(table) if corpus is None else corpus, _days(table, tz)
    for point in points:
        before, after = _around(day, point)
        rose, fell = (table["label"].eq_missing(point[way]) for way in ("rose", "fell"))
        point["words"] = _words(corpus, after & rose, before & rose)
        point["faded_words"] = _words(corpus, before & fell, after & fell)
        topics = _topics(table, before, after, rose) if "topic" in table.columns else []
        point["topics"] = "; ".join(str((topic_names or {}).get(each, each)) for each in topics)
    return pl.DataFrame(points, _POINTS)


def turning_posts(
    scored: Any,
    points: pl.DataFrame,
    *,
    tz: str = "UTC",
    show_handles: bool = False,
    corpus: Corpus | None = None,
) -> pl.DataFrame:
    """For each point, posts from just after it, of the class that rose and rich in its words."""
    table = scored_table(scored)
    shown = {name: SCHEMA[name] for name in ["time", *["author", "id"] * show_handles, "text"]}
    found = [pl.DataFrame(schema={"day": pl.Date, "label": pl.String, **shown})]
    if points.is_empty():
        return found[0]
    corpus, day = _corpus(table) if corpus is None else corpus, _days(table, tz)
    for point in points.to_dicts():
        rows = _around(day, point)[1] & table["label"].eq_missing(point["rose"])
        terms = point["words"].split(", ") if point["words"] else []
        posts = examples(corpus, corpus.own(rows), terms, POSTS, show_handles)
        found.append(posts.select(pl.lit(point["day"]).alias("day"), pl.all()))
    return pl.concat(found, how="vertical_relaxed")


def _points(daily: Daily, most: int) -> list[dict[str, Any]]:
    """Steps that are too slight go one at a time, since that changes their neighbours' sides."""
    days = len(daily.days)
    cuts = steps(
        daily.shares, daily.variances, daily.swing, MIN_DAYS // 2 if days < 14 else 3, most
    )
    while True:
        edges = [0, *cuts, days]
        points = [_point(daily, *edges[at : at + 3]) for at in range(len(cuts))]
        slight = [at for at, point in enumerate(points) if not _worth_telling(point)]
        if not slight:
            return points
        del cuts[min(slight, key=lambda at: abs(points[at]["change"]))]


def _point(daily: Daily, start: int, turn: int, end: int) -> dict[str, Any]:
    moves = daily.compare(start, turn, end)
    change = moves["change"].to_numpy()
    # "More negative" says more than "less neutral".
    size = np.abs(change)
    size[1:-1] *= _MIDDLE_COUNTS_FOR
    return moves.row(int(size.argmax()), named=True) | {
        "day": daily.days[turn],
        "start": daily.days[start],
        "end": daily.days[end - 1],
        "rose": moves["label"][int(change.argmax())],
        "fell": moves["label"][int(change.argmin())],
    }


def _worth_telling(point: dict[str, Any]) -> bool:
    enough = min(point["n_before"], point["n_after"]) >= MIN_POSTS
    return bool(enough and abs(point["change"]) >= MIN_CHANGE and point["low"] * point["high"] > 0)


def _corpus(table: pl.DataFrame) -> Corpus:
    """A table of the user's may lack columns that scoring gives."""
    return Corpus.of(scored_texts(table if "text" in table else table.with_columns(text=None)))


def _days(table: pl.DataFrame, tz: str) -> pl.Series:
    return table.select(pl.when(counted(table)).then(local_times(table, tz).dt.date())).to_series()


def _around(day: pl.Series, point: dict[str, Any]) -> tuple[pl.Series, pl.Series]:
    """The rows of the week before a point and the week from it, or longer if posts are few."""
    turn = point["day"]
    earlier = day.filter(day.is_between(point["start"], turn, "left")).top_k(_NEAR_POSTS)
    later = day.filter(day.is_between(turn, point["end"])).bottom_k(_NEAR_POSTS)
    first = max(point["start"], min(turn - _NEAR, *earlier))
    last = min(point["end"], max(turn + _NEAR - timedelta(days=1), *later))
    sides = day.is_between(first, turn, "left"), day.is_between(turn, last)
    return sides[0].fill_null(False), sides[1].fill_null(False)


def _words(corpus: Corpus, inside: pl.Series, outside: pl.Series) -> str:
    """Ranked by a test that, unlike the odds ratio, is at its surest of a word that is new."""
    inside, outside = corpus.own(inside), corpus.own(outside)
    size, rest = (int(corpus.voices_in(rows).sum()) for rows in (inside, outside))
    now, was = (pl.col(name).sqrt().arcsin() for name in ("share", "share_elsewhere"))
    z = 2 * (now - was) * (size * rest / max(size + rest, 1)) ** 0.5
    terms = contrast(corpus, inside, outside, _CANDIDATES).filter(z > _Z)
    terms = terms.sort(-z, "term").filter(pl.col("term").str.strip_prefix("#").is_first_distinct())
    return ", ".join(terms["term"].head(WORDS))


def _topics(table: pl.DataFrame, before: pl.Series, after: pl.Series, rose: pl.Series) -> list[Any]:
    """The topics whose posts of the rising class gained most, as a share of all posts."""
    posts = pl.DataFrame({"topic": table["topic"], "before": before, "after": after})
    counts = posts.filter(rose & (before | after)).drop_nulls("topic").group_by("topic").sum()
    now, was = pl.col("after") / after.sum(), pl.col("before") / before.sum()
    gain, error = pl.col("gain"), (now / after.sum() + was / before.sum()).sqrt()
    gains = counts.select("topic", gain=now - was, error=error)
    clear = gains.filter(gain > 2 * pl.col("error"), gain >= 0.01)
    return clear.sort("gain", "topic", descending=[True, False])["topic"].head(TOPICS).to_list()
