"""Score the posts that wait for it."""

from typing import Any

import polars as pl

from moodline.models.linear import Linear
from moodline.models.loading import ModelChoice, chunk_of, load
from moodline.models.protocol import Model
from moodline.options import Options
from moodline.posts.table import make_room
from moodline.progress import progress
from moodline.scoring.earlier import marks
from moodline.scoring.selection import select
from moodline.sources.reading import Collection, Input

CHUNK = 8192


def score(source: Input, model: ModelChoice = "default", **options: Any) -> pl.DataFrame:
    """The posts table with `label`, `p_<class>`, `polarity`, and a `status` for every row."""
    loaded = load(model)
    return score_collection(select(source, Options(**options)), loaded)


def signature(model: Model) -> str:
    """What `scored_by` says of the rows that this model scored."""
    return f"{model.name} {model.version}"


def batch_of(model: Model) -> int:
    """How many texts to score at once: a few seconds' worth, or enough to keep the cores busy."""
    is_quick = isinstance(getattr(model, "classify", None), Linear)
    return chunk_of(model) or CHUNK * (8 if is_quick else 1)


def score_collection(collection: Collection, model: Model) -> pl.DataFrame:
    posts = collection.posts
    scores = score_texts(posts["text"].set(posts["status"].is_not_null(), None), model)
    return with_scores(posts, scores, collection.others, signature(model))


def with_scores(
    posts: pl.DataFrame, scores: pl.DataFrame, others: pl.DataFrame, by: str
) -> pl.DataFrame:
    """The scored table. `scores` has a row for each post, and is null for those set aside."""
    signed = marks(posts["text"], scores["label"], posts["status"].is_null(), by)
    scores = scores.with_columns(posts["status"].fill_null(scores["status"]), *signed)
    scored = posts.drop("status").hstack(scores)
    return scored.hstack(make_room(others, scored.columns))


def score_texts(texts: pl.Series, model: Model) -> pl.DataFrame:
    """The model's predictions, in chunks behind a progress bar, once for each distinct text."""
    distinct = texts.unique(maintain_order=True)
    parts, size = [], batch_of(model)
    with progress("Scoring", len(distinct)) as advance:
        for start in range(0, len(distinct), size):
            parts.append(model.predict(distinct[start : start + size]))
            advance(parts[-1].height)
    known = pl.concat(parts).with_columns(text=distinct)
    rows = texts.to_frame("text")
    return rows.join(known, "text", "left", nulls_equal=True, maintain_order="left").drop("text")
