"""Train the `fast` model: softmax regression on words and word pairs, against the teacher."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy import special

from moodline.models.folder import BUILT_IN
from moodline.models.linear import Features, Linear
from recipes import data, regression, release

WORD_MIN_COUNT, PAIR_MIN_COUNT = 2, 4
PENALTY, SHARING = 0.25, 2.5


def train(data_dir: Path) -> Linear:
    pool, held_out = data.pool(data_dir)
    posts = pl.concat([pool, data.written()], how="diagonal")
    features = Features(regression.frequent_words(posts["text"], WORD_MIN_COUNT), np.empty(0, int))
    pairs, counts = np.unique(
        features.paired(*features.numbered(posts["text"]))[0], return_counts=True
    )
    features = Features(features.words, pairs[counts >= PAIR_MIN_COUNT])
    targets = posts[data.TARGETS].to_numpy() * data.views(posts)[:, None]
    model = regression.fit(features, posts["text"], targets, PENALTY, SHARING)
    gap = special.rel_entr(held_out[data.TARGETS].to_numpy(), model(held_out["text"]))
    print(f"{len(features):,} features; divergence from the teacher: {gap.sum(1).mean():.4f}")
    return model


def main() -> None:
    parser = data.arguments(__doc__)
    parser.add_argument("--output", type=Path, default=BUILT_IN / "fast")
    options = parser.parse_args()
    model = train(options.data_dir)
    options.output.mkdir(parents=True, exist_ok=True)
    model.save(options.output)
    settings = {"penalty": PENALTY, "features": len(model.features)}
    release.finish(
        model, options.output, options.data_dir, {"name": "fast", "kind": "linear"}, settings
    )


if __name__ == "__main__":
    main()
