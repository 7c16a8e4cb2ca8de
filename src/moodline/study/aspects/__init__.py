"""The mood towards each thing that the user cares about, from the clause that mentions it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.models.loading import ModelChoice, load
from moodline.models.protocol import Model
from moodline.posts.table import SCORED, make_room
from moodline.scoring.scorer import score_texts
from moodline.study import aspect_list, typical
from moodline.study.aspect_list import AspectChoice, AspectList
from moodline.study.aspects.clauses import clauses
from moodline.study.aspects.mentions import mentioned
from moodline.study.fragments import for_fragments
from moodline.study.own_tables import score_columns, scored_first, scored_texts
from moodline.study.population import Population
from moodline.study.portions import shares_across
from moodline.study.shares import shares

FEWEST_CLAUSES, CLAUSES_A_POST, MOST_CLAUSES = 16_000, 0.15, 150_000
"""Past the middle one of these, the most mentioned aspects are judged on a random sample."""
EXAMPLES = 2
_ASPECT = pl.col("aspect")


@dataclass(frozen=True)
class _Judged:
    rows: pl.DataFrame
    """A row for each post and aspect: `row`, `aspect`, `clause`, and the clause's scores."""
    mentions: pl.DataFrame
    """`aspect`, `mentions` and `mention_share`, from the most mentioned."""


def aspects(
    scored: Any,
    aspects: AspectChoice = aspect_list.BUILT_IN,
    model: ModelChoice = "default",
    *,
    by: str | None = None,
    per_post: bool = False,
    tz: str = "UTC",
) -> pl.DataFrame:
    """A row for each aspect and label: how many posts mention it, and the label's share.

    `aspects` is `covid`, a TOML file, or a dictionary from names to terms. `by` is a period or a
    column, as in `shares`. `per_post` gives a row for every mention instead, with its `clause`.
    """
    wanted, loaded = aspect_list.load(aspects), load(model)
    posts = scored_texts(scored_first(scored, loaded))
    judged = _judge(Population.of(posts), wanted, loaded, for_fragments(loaded), not per_post)
    if per_post:
        source = posts.select("id", "time", "author", "text", post_label="label")
        return source[judged.rows["row"]].hstack(judged.rows).select("row", pl.exclude("row"))
    return _trend(posts, judged, by, tz) if by else _moods(posts, judged, loaded)


def tables(
    posts: Population,
    wanted: AspectList,
    model: Model,
    lenient: Model,
    period: str | None,
    tz: str,
    show_handles: bool,
) -> dict[str, pl.DataFrame]:
    """`lenient` is the model as `for_fragments` gives it."""
    scored, judged = posts.table, _judge(posts, wanted, model, lenient, sample=True)
    return {
        "aspects": _moods(scored, judged, model),
        **({"aspect_trend": _trend(scored, judged, period, tz)} if period else {}),
        "aspect_posts": _examples(posts, judged, model, show_handles),
    }


def _judge(
    posts: Population, wanted: AspectList, model: Model, lenient: Model, sample: bool
) -> _Judged:
    parts = posts.stored.parts(pl.when(SCORED).then("text"))
    holders = pl.concat(mentioned(part.to_series(), wanted) for part in parts).fill_null(False)
    counts, size = np.array(holders.sum().row(0), np.int64), int(posts.scored.sum())
    allowed = np.clip(CLAUSES_A_POST * size, FEWEST_CLAUSES, MOST_CLAUSES) if sample else np.inf
    most = _cap(counts, allowed)
    pairs = pl.concat(
        posts.draw(each, most).to_frame("row").with_columns(aspect=pl.lit(number, pl.Int32))
        for number, each in enumerate(holders)
    )
    pairs = pairs.hstack(posts.stored.take(pairs["row"], "text"))

    texts = pairs["text"].unique(maintain_order=True)
    cut = clauses(texts, wanted)
    cut = cut.select("aspect", clause="text", text=texts.gather(cut["post"]))
    pairs = pairs.join(cut, ["text", "aspect"], "left").sort("row", "aspect")
    # The whole post speaks where only a hashtag mentions the aspect, or a clause is declined.
    clause = pairs["clause"].fill_null(pairs["text"])
    scores = score_texts(clause, lenient) if len(clause) else model.predict([])
    if len(declined := scores["label"].is_null().arg_true()):
        clause = clause.scatter(declined, pairs["text"].gather(declined))
        again = score_texts(clause.gather(declined), model)
        scores = pl.DataFrame([each.scatter(declined, again[each.name]) for each in scores])

    names = pl.Series("aspect", [aspect.name for aspect in wanted.aspects])
    rows = pl.DataFrame([pairs["row"], names.gather(pairs["aspect"]), clause, *scores])
    mentions = names.to_frame().with_columns(mentions=counts, mention_share=counts / size)
    return _Judged(rows, mentions.sort("mentions", descending=True, maintain_order=True))


def _cap(counts: NDArray[np.intp], allowed: float) -> int:
    """The most mentions of any one aspect that keeps their sum within what is allowed."""
    ranked = np.sort(counts)
    fair = (allowed - (ranked.cumsum() - ranked)) / np.arange(len(ranked), 0, -1)
    return int(next(iter(fair[ranked > fair]), ranked[-1]))


def _as_posts(scored: pl.DataFrame, judged: _Judged, by: str | None = None) -> pl.DataFrame:
    """Each mention with its own scores, and its post's other columns."""
    own = judged.rows.drop("row", "clause")
    rest = scored.drop(score_columns(scored))
    kept = [name for name in rest.columns if name in ("time", "date_only", "author", by)]
    return make_room(rest.select(kept)[judged.rows["row"]], own.columns).hstack(own)


def _moods(scored: pl.DataFrame, judged: _Judged, model: Model) -> pl.DataFrame:
    grid = judged.mentions.join(
        pl.DataFrame({"label": model.classes}), how="cross", maintain_order="left_right"
    )
    moods = shares(_as_posts(scored, judged), "aspect")
    table = grid.join(moods, ["aspect", "label"], "left", maintain_order="left")
    return table.with_columns(pl.col("n", "count").fill_null(0))


def _trend(scored: pl.DataFrame, judged: _Judged, by: str, tz: str) -> pl.DataFrame:
    keys = judged.mentions.select("aspect")
    parts = [judged.rows["aspect"] == name for name in keys["aspect"]]
    return shares_across(scored, _as_posts(scored, judged, by), parts, keys, by, tz).drop("total")


def _examples(whole: Population, judged: _Judged, model: Model, show_handles: bool) -> pl.DataFrame:
    """The surest clauses of each aspect and label, among those that read well alone."""
    posts = whole.stored.take(judged.rows["row"], "time", "author", "id").hstack(judged.rows)
    chances = [f"p_{name}" for name in model.classes]
    posts = posts.filter(SCORED).with_columns(text="clause", probability=pl.max_horizontal(chances))
    text = pl.col("text")
    readable = text.str.count_matches(r"\S+").is_between(5, 30) & ~text.str.contains("…|#.*#")
    group = [
        _ASPECT.cast(pl.Enum(judged.mentions["aspect"])),
        pl.col("label").cast(pl.Enum(model.classes)),
    ]
    ranked = posts.sort(*group, ~readable, -pl.col("probability"), "text", "time", "id", "author")
    opening = text.str.to_lowercase().str.replace_all(r"@\w+|\W", "").str.head(20)
    ranked = ranked.filter(pl.struct("aspect", opening).is_first_distinct())
    top = ranked.filter(pl.int_range(pl.len()).over("aspect", "label") < EXAMPLES)
    return typical.shown(top, ["aspect", "label", "probability"], show_handles)
