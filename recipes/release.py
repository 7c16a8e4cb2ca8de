"""The last steps for a built-in model, both on validation splits: its offsets, and its manifest."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import moodline
from moodline.evaluation.metrics import confusion, figures
from moodline.models.manifest import MANIFEST, write_manifest
from moodline.models.pipeline import Classifier
from moodline.models.preparation import BASIC, prepare
from moodline.models.protocol import SENTIMENTS
from moodline.posts.repair import repair
from recipes import data

SETS = {"tweeteval_sentiment": "en", "umsab": "es", "sent_covid_mx": "es", "covid_vaccine": "en"}
OFFSETS = [step / 20 for step in range(11)]
CLOSE = 0.003
NEUTRAL = np.array([0, 1, 0], np.float32)


def validation(data_dir: Path) -> dict[str, pl.DataFrame]:
    sets = {
        name: data.labelled(data_dir, name, "val").filter(lang=lang) for name, lang in SETS.items()
    }
    return {
        name: posts.with_columns(text=prepare(repair(posts["text"])))
        for name, posts in sets.items()
    }


def fit_offset(classify: Classifier, sets: list[pl.DataFrame], most: float) -> float:
    """The least addition to the neutral logit that comes close to the lowest share error.

    The teacher assumes equally common classes, so it calls too few real posts neutral. The sets
    pull different ways, so their errors are squared, which favours an offset that suits them all.
    """
    scored = [
        (
            posts["label"].replace_strict(SENTIMENTS, range(3)).to_numpy(),
            np.log(classify(posts["text"])),
        )
        for posts in sets
    ]

    def error(offset: float) -> float:
        matrices = [
            confusion(truth, (logits + offset * NEUTRAL).argmax(1), 3) for truth, logits in scored
        ]
        return np.sqrt(np.mean(figures(np.array(matrices))["share_error"] ** 2))

    errors = {offset: error(offset) for offset in OFFSETS if offset <= most}
    return min(offset for offset, error in errors.items() if error < min(errors.values()) + CLOSE)


def finish(
    classify: Classifier,
    folder: Path,
    data_dir: Path,
    description: dict[str, Any],
    settings: dict[str, Any],
    most_offset: float = OFFSETS[-1],
) -> None:
    weights = b"".join(
        file.read_bytes() for file in sorted(folder.iterdir()) if file.name != MANIFEST
    )
    sets = validation(data_dir)
    languages = {
        lang: {
            "neutral_offset": fit_offset(
                classify, [sets[name] for name in SETS if SETS[name] == lang], most_offset
            )
        }
        for lang in ("en", "es")
    }
    manifest = description | {
        "version": hashlib.sha256(weights).hexdigest()[:8],
        "classes": SENTIMENTS,
        "ordered": True,
        "languages": languages,
        "preparation": list(BASIC),
        "training": {"data": "teacher-labelled posts and model-written examples", **settings},
    }
    write_manifest(folder, manifest)
    quality = {}
    for name, lang in SETS.items():
        found = moodline.evaluate(data.labelled(data_dir, name, "val"), folder, lang=lang)
        kept = ("n", "accuracy", "macro_f1", "macro_recall", "share_error")
        quality[f"{name} ({lang}, val)"] = {figure: round(found[figure], 4) for figure in kept}
    write_manifest(folder, manifest | {"quality": quality})
    print(languages, quality)
