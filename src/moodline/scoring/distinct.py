"""Score each distinct text of a stored collection once, in batches that are each saved."""

from dataclasses import dataclass, replace

import polars as pl

from moodline.errors import MoodlineError
from moodline.models.protocol import Model
from moodline.posts.partition import Parts
from moodline.posts.table import WAITING
from moodline.progress import progress
from moodline.scoring.scorer import batch_of, signature
from moodline.scoring.work import Engine, StoredParts, send_home


@dataclass(frozen=True)
class Scorer:
    """What a job needs to know of its model, which only the engine's workers need to load."""

    signature: str
    schema: pl.Schema
    """Of its predictions."""
    batch: int

    @classmethod
    def of(cls, engine: Engine) -> "Scorer":
        def describe(model: Model, _: int) -> Scorer:
            schema = model.predict(pl.Series(dtype=pl.String)).schema
            if not schema or pl.Null in schema.dtypes():  # its table is built from the texts
                schema = model.predict(pl.Series(["What a good day"])).schema
            return cls(signature(model), schema, batch_of(model))

        found: dict[int, Scorer] = dict(engine.run_with_model(describe, [0]))
        return found[0]


def score_distinct(posts: StoredParts, model: Scorer, known: Parts | None) -> tuple[Parts, int]:
    """The scores of the first row with each text in each part, and how many texts were new.

    `known` has texts and their scores, which the model is then spared.
    """
    work, store, starts, schema = posts.work, posts.work.store, posts.starts, model.schema
    texts, askers, counts = (work.files(posts.buckets) for _ in range(3))

    def list_texts(bucket: int, wanted: pl.DataFrame, old: pl.DataFrame | None = None) -> None:
        old = pl.DataFrame(schema={"text": pl.String, **schema}) if old is None else old
        old = old.unique("text", keep="first")
        new = wanted.select(pl.col("text").unique(maintain_order=True))
        new = new.join(old, "text", "anti", nulls_equal=True, maintain_order="left")
        batches = pl.int_range(new.height, eager=True) // model.batch
        store.put_pieces(texts[bucket], new, batches, 0)
        sources = pl.concat([new.with_row_index("place"), old], how="diagonal")
        store[askers[bucket]] = wanted.join(sources, "text", nulls_equal=True).drop("text")
        store[counts[bucket]] = pl.DataFrame({"texts": [new.height]})

    posts.map(_first_of_each).by_bucket(["text"], counts, list_texts, known)
    totals = [store[name].item() for name in counts]
    batches = [
        (bucket, start // model.batch, min(model.batch, total - start))
        for bucket, total in enumerate(totals)
        for start in range(0, total, model.batch)
    ]
    scores, answers = work.files(len(batches)), work.files(posts.buckets)

    def predict(loaded: Model, number: int) -> None:
        if signature(loaded) != model.signature:
            raise MoodlineError(f"One worker has {model.signature}, and one {signature(loaded)}.")
        bucket, batch, _ = batches[number]
        found = loaded.predict(store.pieces([texts[bucket]], batch)["text"])
        store[scores[number]] = found.cast(schema)

    def answer(bucket: int) -> None:
        rows = store[askers[bucket]]
        found = [
            store[name] for name, batch in zip(scores, batches, strict=True) if batch[0] == bucket
        ]
        new, old = rows.drop_nulls("place"), rows.filter(pl.col("place").is_null()).drop("place")
        scored = pl.concat([pl.DataFrame(schema=schema), *found])[new["place"]]
        rows = pl.concat([old, scored.with_columns(new["row"])], how="diagonal")
        send_home(store, answers[bucket], rows, starts)

    missing, work.has_scores = work.missing(scores), True
    with progress("Scoring", sum(totals)) as advance:
        advance(sum(totals) - sum(batches[number][2] for number in missing))
        for number, _ in work.engine.run_with_model(predict, missing):
            advance(batches[number][2])
    store.folder.delete(texts)
    work.make(answers, answer, "Gathering")
    return replace(posts, load=lambda index: store.pieces(answers, index)), sum(totals)


def _first_of_each(posts: pl.DataFrame) -> pl.DataFrame:
    rows = posts.select("row", "text", "status").filter(WAITING).drop("status")
    return rows.filter(pl.col("text").is_first_distinct())


def spread(posts: pl.DataFrame, firsts: pl.DataFrame) -> pl.DataFrame:
    """From the scores of the first row with each text, those of every row of the part."""
    first = pl.when(WAITING).then(pl.col("row").min().over("text", WAITING))
    return posts.select(row=first).join(firsts, "row", "left", maintain_order="left").drop("row")
