"""What the tables allow one to say."""

from collections.abc import Sequence
from datetime import date
from statistics import NormalDist
from typing import Any

import polars as pl

from moodline.evaluation.intervals import Z
from moodline.labelling.audits import Audit
from moodline.models.classes import rank, ranks
from moodline.study.difference import difference

MIN_POSTS = 30
"""The fewest posts on which a period or a group is compared with another."""
_WORTH_SAYING = 0.03
_LEVEL = 0.05

Finding = dict[str, Any]


def watched(classes: Sequence[str]) -> list[str]:
    """The classes whose rise or fall is news: all but the neutral one among sentiments."""
    return [name for name in classes if not ranks(classes) or rank(name)]


def lead(shares: pl.DataFrame) -> Finding:
    """The largest class, the next one, and whether the gap is more than sampling would give."""
    first, second = shares.sort("share", descending=True, maintain_order=True).head(2).to_dicts()
    if first.get("correction", "none") == "none":
        posts = min(first["n_effective"], second["n_effective"])
        gap, both = first["share"] - second["share"], first["share"] + second["share"]
        clear = gap > Z * (both / posts) ** 0.5
    else:
        clear = first["low"] > second["high"]
    return {"label": first["label"], "next": second["label"], "clear": clear}


def trend(scored: pl.DataFrame, starts: pl.Series, audit: Audit | None) -> Finding | None:
    """Cut the posts into an earlier and a later half, and give the class that moved most surely.

    `starts` has each scored post's period. None if there are too few posts.
    """
    sizes = starts.drop_nulls().alias("start").value_counts().sort("start")
    before = pl.col("count").cum_sum() - pl.col("count")
    middle = (before - pl.sum("count") / 2).abs().arg_min()
    cut: date = sizes.select(pl.col("start").get(middle)).item()
    return _move(scored, starts >= cut, cut, audit)


def turn(
    scored: pl.DataFrame, days: pl.Series, points: pl.DataFrame, audit: Audit | None
) -> Finding | None:
    """The turning point that moved the most posts, measured again if there is an audit."""
    if points.is_empty():
        return None
    weight = pl.col("change").abs() / (1 / pl.col("n_before") + 1 / pl.col("n_after")).sqrt()
    point = points.sort(weight, "day").row(-1, named=True)
    found = {key: point[key] for key in ("label", "before", "after")}
    found |= {"from": point["day"].isoformat(), "clear": True}
    if audit:
        inside = days.is_between(point["start"], point["end"]).fill_null(False)
        later = (days >= point["day"]).set(~inside, None)
        found = _move(scored, later, point["day"], audit) or found
    sides = {key: point[key] for key in ("n_before", "n_after")}
    following = points.filter(pl.col("day") > point["day"])["day"].cast(pl.String).first()
    return found | sides | {"turns": points.height, "until": following}


def _move(scored: pl.DataFrame, later: pl.Series, cut: date, audit: Audit | None) -> Finding | None:
    if min(later.sum(), (~later).sum()) < MIN_POSTS:
        return None
    moves = difference(scored.with_columns(later=later), "later", False, True, audit=audit)
    moves = moves.filter(pl.col("label").is_in(watched(moves["label"].to_list())))
    size = pl.col("difference").abs().round(9)
    # Where two classes mirror each other, name the one that rose.
    order = [-pl.col("p_value").round_sig_figs(6), size, pl.col("difference")]
    move = moves.sort(order, maintain_order=True).row(-1, named=True)
    surely = move["p_value"] * moves.height < _LEVEL
    return {
        "label": move["label"],
        "from": cut.isoformat(),
        "before": move["first"],
        "after": move["second"],
        "clear": surely and abs(move["difference"]) >= _WORTH_SAYING,
    }


def event(events: pl.DataFrame) -> Finding | None:
    """The largest change around any event, allowing for all of them. None if none is measured."""
    labels = watched(events["label"].unique(maintain_order=True).to_list())
    rows = events.filter(pl.col("label").is_in(labels)).drop_nulls("change")
    if rows.is_empty():
        return None
    size, half = pl.col("change").abs().round(9), (pl.col("high") - pl.col("low")) / 2
    rows = rows.with_columns(pl.col("clear") & (size > _reach(rows.height) * half))
    best = rows.sort("clear", size, "change", maintain_order=True)
    told = pl.col("event", "label", "before", "after", "clear"), pl.col("day").cast(pl.String)
    return best.select(told).row(-1, named=True)


def standouts(table: pl.DataFrame, group: str) -> list[Finding] | None:
    """For each watched class, the group in which it is surely the furthest above the others.

    `table` has a row of shares for each group and class. The test allows for every group and
    class that was looked at. None where there are no two groups to compare.
    """
    labels = watched(table["label"].unique(maintain_order=True).to_list())
    rows, large = (
        table.filter(pl.col("n") > 0, pl.col("label").is_in(labels)),
        pl.col("n") >= MIN_POSTS,
    )
    tests = rows.filter(large).height
    if tests <= len(labels):
        return None
    share, posts = pl.col("share"), pl.col("n").cast(pl.Float64)
    variance = ((pl.col("high") - pl.col("low")) / 2) ** 2

    def of_others(value: pl.Expr) -> pl.Expr:
        return value.sum().over("label") - value

    rest = of_others(share * posts) / of_others(posts)
    error = (variance + of_others(variance * posts**2) / of_others(posts) ** 2).sqrt()
    sure = share - rest - _reach(tests) * error
    found = rows.select(
        "label", "share", group=group, rest=rest, sure=pl.when(large).then(sure)
    ).filter(
        pl.col("sure") > 0, share - pl.col("rest") >= _WORTH_SAYING, pl.col("group").is_not_null()
    )
    found = found.sort("sure", descending=True, maintain_order=True)
    best = found.filter(pl.col("label").is_first_distinct()).drop("sure")
    # Between two groups, the second finding would only mirror the first.
    best = best.head(2 if tests > 2 * len(labels) else 1)
    pair = rows[group].unique().to_list()
    if len(pair) == 2:
        best = best.with_columns(other=pl.col("group").replace(pair, pair[::-1]))
    return best.to_dicts()


def amplified(engagement: pl.DataFrame) -> Finding | None:
    """Of the first measure, the class whose share of it is furthest above its share of posts."""
    rows = engagement.drop_nulls("share").filter(pl.sum("posts").over("measure") >= MIN_POSTS)
    if rows.is_empty():
        return None
    rows = rows.filter(measure=rows["measure"][0])
    gap = pl.col("share") - pl.col("posted_share")
    doubt = _reach(rows.height) * (pl.col("share") - pl.col("low"))
    clear = (gap > doubt) & (gap >= _WORTH_SAYING)
    best = rows.with_columns(clear=clear).sort("clear", gap, maintain_order=True)
    return best.select("measure", "label", "share", "posted_share", "clear").row(-1, named=True)


def _reach(tests: int) -> float:
    """How much wider a 95% interval must be for this many to hold together (Bonferroni)."""
    return NormalDist().inv_cdf(1 - _LEVEL / (2 * tests)) / Z
