"""Every method, with its usual text steps and values, and the values that a search tries."""

from dataclasses import dataclass, field
from typing import Any

from moodline.training.task import Params

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BASES = {"en": "google-bert/bert-base-uncased", "es": "FacebookAI/xlm-roberta-base"}


@dataclass(frozen=True)
class Method:
    trainer: str
    """The module of this package whose `fit` trains it."""
    steps: tuple[str, ...]
    values: Params
    space: dict[str, list[Any]]
    cost: float
    """Seconds for a thousand training posts on two laptop cores; an encoder's, as BERT-base."""
    variants: list[Params] = field(default_factory=lambda: [{}])
    """Changes to `values`, each with the one that defines it first. Validation chooses."""
    builder: str = ""
    """For a network, the module of `networks` whose `build` makes it."""
    least_validation: int = 0
    """With fewer validation posts, chance would choose among the variants, so the first is used."""


_CLEAN = ("characters", "links", "html", "handles")
_BAG_STEPS = (*_CLEAN, "lowercase", "stretching", "stop-words", "stems", "negation")
_WORD_STEPS = (*_CLEAN, "shouting", "lowercase", "stretching")
_SMALL_STEPS = (*_CLEAN, "hashtag-words", "lowercase", "stretching")

_BAG = {"features": "tfidf", "pairs": True, "vocabulary": 100_000}
_BAG_SPACE: dict[str, list[Any]] = {"features": ["tfidf", "counts", "one-hot"]}


def _linear(c: float) -> Method:
    """People's labels usually favour TF-IDF on pairs. Where a few words decide, the lasso wins."""
    lasso = {"features": "counts", "pairs": False, "penalty": "l1", "ordinal": True}
    return Method(
        "classical.sums",
        _BAG_STEPS,
        _BAG | {"c": c, "penalty": "l2", "ordinal": False},
        _BAG_SPACE
        | {"c": [c / 10, c / 3, c, 3 * c], "pairs": [True, False], "ordinal": [False, True]},
        0.7,
        [{}, {"c": c / 3}, {"ordinal": True}, lasso | {"c": 1.0}],
    )


def _trees(cost: float, values: Params, space: dict[str, list[Any]]) -> Method:
    bag = {"features": "counts", "pairs": False, "vocabulary": 5000}
    return Method("classical.trees", _BAG_STEPS, bag | values, _BAG_SPACE | space, cost)


_LOOP = {"patience": 4, "max_gap": 0.15, "decay": 0.01, "length": 0.99}
_LOOP |= {"sparsity": 0.0, "reach": 30.0, "damping": 1e-8}


def _words(cost: float) -> Method:
    """People's labels favour pretrained vectors that move little. A rule's favour fresh ones."""
    shape = {"coverage": 0.99, "dimension": 64, "hidden": 48, "dropout": 0.3, "ordinal": True}
    start = {"embeddings": "builtin", "embedding_scale": 0.4, "sparsity": 0.05}
    pace = {"epochs": 6, "batch": 64, "rate": 2e-3, "head_rate": 2e-3, "word_rate": 3e-3}
    fresh = {"embeddings": "none", "dimension": 32, "dropout": 0.0, "epochs": 10, "batch": 128}
    fresh |= {"rate": 4e-3, "head_rate": 1e-2, "word_rate": 2e-2}
    fresh |= {"sparsity": 0.035, "reach": 100.0, "damping": 1e-4}
    space: dict[str, list[Any]] = {
        "word_rate": [1e-3, 3e-3, 2e-2],
        "sparsity": [0.0, 0.02, 0.035, 0.05],
        "dropout": [0.0, 0.3],
        "hidden": [48, 96],
    }
    values = _LOOP | shape | start | pace | {"members": 1}
    variants: list[Params] = [{"embeddings": "builtin"}, fresh]
    return Method("networks.fitted", _WORD_STEPS, values, space, cost, variants, "words", 400)


_ENCODER = _LOOP | {"base": None, "layers": 0, "encoder_dropout": 0.0, "ordinal": False}
_BERT = Method(
    "networks.fitted",
    _CLEAN,
    _ENCODER
    | {"epochs": 3, "batch": 32, "dropout": 0.1}
    | {"rate": 5e-5, "head_rate": 5e-4, "word_rate": 2e-4},
    {"rate": [2e-5, 5e-5, 1e-4], "dropout": [0.1, 0.4], "encoder_dropout": [0.0, 0.1]},
    530,
    builder="encoders",
)

METHODS = {
    "gaussian-nb": Method(
        "classical.sums",
        _BAG_STEPS,
        _BAG | {"pairs": False, "vocabulary": 5000, "smoothing": 0.1},
        _BAG_SPACE | {"smoothing": [1e-9, 0.01, 0.1, 1.0], "vocabulary": [1000, 5000, 20_000]},
        0.1,
        [{}, {"smoothing": 0.01}, {"smoothing": 1.0}],
    ),
    "naive-bayes": Method(
        "classical.sums",
        _BAG_STEPS,
        _BAG | {"features": "one-hot", "alpha": 0.5},
        _BAG_SPACE | {"alpha": [0.1, 0.5, 1.0], "pairs": [True, False]},
        0.1,
        [{}, {"pairs": False}, {"pairs": False, "vocabulary": 5000}],
    ),
    "logistic": _linear(6.0),
    "svm": _linear(0.5),
    "sgd": _linear(0.5),
    "tree": _trees(
        0.3,
        {"depth": 256, "split_share": 0.002},
        {"depth": [16, 64, 256], "split_share": [0.0, 0.002, 0.01]},
    ),
    "forest": _trees(
        1.0,
        {"trees": 100, "depth": 256, "split_share": 0.001},
        {"trees": [100, 300], "split_share": [0.0003, 0.001, 0.003]},
    ),
    "xgboost": _trees(
        1.5, {"trees": 300, "depth": 6, "rate": 0.4}, {"depth": [3, 6, 10], "rate": [0.1, 0.4]}
    ),
    "mlp": _words(2),
    "cnn": _words(4),
    "lstm": _words(5),
    "gru": _words(8),
    "bilstm": _words(5),
    "bilstm-attention": _words(5),
    "sentence-encoder": Method(
        "networks.fitted",
        _CLEAN,
        _ENCODER
        | {"base": MULTILINGUAL, "hidden": 256, "dropout": 0.2, "epochs": 12, "batch": 64}
        | {"rate": 0.0, "head_rate": 3e-3, "word_rate": 0.0},
        {"head_rate": [1e-3, 3e-3, 1e-2], "hidden": [64, 256], "dropout": [0.2, 0.5]},
        60,
        builder="encoders",
    ),
    "bert": _BERT,
    "tlft-bert": _BERT,
    "small": Method(
        "networks.fitted",
        _SMALL_STEPS,
        _LOOP
        | {"stages": 3, "dropout": 0.1, "ordinal": True, "epochs": 3, "batch": 32}
        | {"rate": 1e-4, "head_rate": 2e-3, "word_rate": 1e-3, "sparsity": 0.03},
        {"rate": [3e-5, 1e-4, 3e-4], "word_rate": [2e-4, 2e-3], "stages": [2, 3, 4]},
        45,
        builder="small",
    ),
}
DOWNLOADING = ("sentence-encoder", "bert", "tlft-bert")
