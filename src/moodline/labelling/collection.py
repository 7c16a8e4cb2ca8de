"""Put the posts that `analyze` would score into a label store, in a random order."""

import hashlib
import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from moodline._version import __version__
from moodline.errors import MoodlineError
from moodline.evaluation.labelled import copies
from moodline.labelling.store import FILE, Store
from moodline.models.pipeline import Pipeline
from moodline.models.protocol import Model
from moodline.options import Options
from moodline.posts.table import SCORED, WAITING, ledger
from moodline.scoring.scorer import score_texts
from moodline.scoring.selection import select
from moodline.sources.reading import Input

log = logging.getLogger(__name__)


def gather(source: Input, folder: Path, model: Model, options: Options) -> Store:
    """Make the store, or open the one that holds these very posts."""
    exists = (folder / FILE).is_file()
    if folder.is_file() or (not exists and any(folder.glob("[!.]*"))):
        raise MoodlineError(f"{folder} is not empty and holds no labels. Choose a new folder.")
    collection = select(source, options)
    posts = collection.posts
    texts = posts.filter(WAITING)["text"].fill_null("").sort()
    digest = hashlib.sha256(texts.str.join("\0").item().encode()).hexdigest()
    if exists:
        store = Store(folder)
        if store.collection["digest"] != digest:
            raise MoodlineError(
                f"{folder} holds the labels of other posts ({store.described}). "
                "Leave out the file to carry on with those, or choose a new folder."
            )
        return store

    declined = _statuses(posts["text"].set(posts["status"].is_not_null(), None), model)
    posts = posts.with_columns(posts["status"].fill_null(declined))
    rows = ledger(posts)
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in rows["set_aside"].items())
    if not rows["scored"]:
        raise MoodlineError(f"None of the {rows['read']:,} rows can be labelled ({reasons}).")
    log.info(
        "Read %s rows and kept %s%s.",
        f"{rows['read']:,}",
        f"{rows['scored']:,}",
        reasons and f"; set aside: {reasons}",
    )
    description = {
        "moodline": __version__,
        "digest": digest,
        "inputs": {each.name: each.sha256 for each in collection.sources},
        "settings": options.changed(),
        "ledger": rows,
    }
    return Store.create(folder, _shuffled(posts.filter(SCORED), digest), description)


def _statuses(texts: pl.Series, model: Model) -> pl.Series:
    """What a model declines does not depend on its classifier, which is the slow part."""
    if isinstance(model, Pipeline):
        width = len(model.classes)
        model = replace(model, classify=lambda batch: np.ones((len(batch), width), np.float32))
    return score_texts(texts, model)["status"]


def _shuffled(posts: pl.DataFrame, digest: str) -> pl.DataFrame:
    """The posts seed the order, so colleagues who have the same file draw the same audit."""
    posts = posts.select("id", "time", "text", "repost_of").sort("text", "id", "time")
    posts = posts[np.random.default_rng(int(digest, 16)).permutation(posts.height)]
    posts = posts.with_row_index("post", 1)
    return posts.with_columns(original=pl.min("post").over(copies(posts)))
