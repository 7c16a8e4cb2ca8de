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
from moodline.study.shares import shares
from moodline.study.texts import as_scored, score_columns, scored_texts, shares_across

FEWEST_CLAUSES, CLAUSES_A_POST = 16_000, 0.15
"""Past the greater of these, the most mentioned aspects are judged on a random sample."""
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
    posts = scored_texts(as_scored(scored, loaded))
    judged = _judge(posts, wanted, loaded, sample=not per_post)
    if per_post:
        source = posts.select("id", "time", "author", "text", post_label="label")
        return source[judged.rows["row"]].hstack(judged.rows).select("row", pl.exclude("row"))
    return _trend(posts, judged, by, tz) if by else _moods(posts, judged, loaded)


def tables(
    scored: pl.DataFrame,
    wanted: AspectList,
    model: Model,
    period: str | None,
    tz: str,
    show_handles: bool,
) -> dict[str, pl.DataFrame]:
    judged = _judge(scored, wanted, model, sample=True)
    return {
        "aspects": _moods(scored, judged, model),
        **({"aspect_trend": _trend(scored, judged, period, tz)} if period else {}),
        "aspect_posts": _examples(scored, judged, model, show_handles),
    }


def _judge(scored: pl.DataFrame, wanted: AspectList, model: Model, sample: bool) -> _Judged:
    posts = scored.select("time", "id", "author", "text", "status").with_row_index("row")
    # Shuffled from a fixed order, so that a sample does not depend on the order of rows.
    posts = posts.filter(SCORED).sort("time", "id", "author", "text")
    posts = posts[np.random.default_rng(0).permutation(posts.height)]
    holders = [column.arg_true() for column in mentioned(posts["text"], wanted)]
    counts = np.array([len(each) for each in holders])
    most = _cap(counts, max(FEWEST_CLAUSES, CLAUSES_A_POST * posts.height) if sample else np.inf)
    pairs = pl.concat(
        posts[each[:most]].select("row", "text", aspect=pl.lit(number, pl.Int32))
        for number, each in enumerate(holders)
    )

    texts = pairs["text"].unique(maintain_order=True)
    cut = clauses(texts, wanted)
    cut = cut.select("aspect", clause="text", text=texts.gather(cut["post"]))
    pairs = pairs.join(cut, ["text", "aspect"], "left").sort("row", "aspect")
    # The whole post speaks where only a hashtag mentions the aspect, or a clause is declined.
    clause = pairs["clause"].fill_null(pairs["text"])
    scores = score_texts(clause, for_fragments(model)) if len(clause) else model.predict([])
    if len(declined := scores["label"].is_null().arg_true()):
        clause = clause.scatter(declined, pairs["text"].gather(declined))
        again = score_texts(clause.gather(declined), model)
        scores = pl.DataFrame([each.scatter(declined, again[each.name]) for each in scores])

    names = pl.Series("aspect", [aspect.name for aspect in wanted.aspects])
    rows = pl.DataFrame([pairs["row"], names.gather(pairs["aspect"]), clause, *scores])
    mentions = names.to_frame().with_columns(mentions=counts, mention_share=counts / posts.height)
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


def _examples(
    scored: pl.DataFrame, judged: _Judged, model: Model, show_handles: bool
) -> pl.DataFrame:
    """The surest clauses of each aspect and label, among those that read well alone."""
    posts = scored.select("time", "author", "id")[judged.rows["row"]].hstack(judged.rows)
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
