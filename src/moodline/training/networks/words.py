"""A network on whole words: its vocabulary, and the vectors that its words start from."""

import gzip
import logging
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, processors
from torch import Tensor

from moodline.errors import MoodlineError
from moodline.models.bag import TOKEN
from moodline.models.linear import tokens
from moodline.training.networks import bodies, builtin
from moodline.training.networks.heads import Head
from moodline.training.networks.network import Built, Network, table_of
from moodline.training.task import Params, Task
from moodline.training.vocabulary import commonest_first

log = logging.getLogger(__name__)

WINDOW = 512
_UNKNOWN, _START = "<unknown word>", "<start of post>"
_RANDOM_SCALE = 0.02


def build(method: str, task: Task, params: Params) -> Built:
    counts = commonest_first(tokens(task.texts, TOKEN)[0])
    covered = (pl.col("count").cum_sum() - pl.col("count")) / pl.sum("count")
    words = counts.filter(covered < params["coverage"])["value"].to_list()
    numbers = {word: number for number, word in enumerate([_UNKNOWN, _START, *words])}
    tokenizer = Tokenizer(models.WordLevel(numbers, unk_token=_UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(TOKEN), "removed", invert=True)
    tokenizer.post_processor = processors.TemplateProcessing(
        single="start $A", special_tokens=[{"id": "start", "ids": [1], "tokens": [_START]}]
    )

    table = torch.randn(len(numbers), params["dimension"]) * _RANDOM_SCALE
    if params["embeddings"] != "none":
        vectors = _vectors(words, params["embeddings"])
        known = vectors.any(1)
        reduced = _reduced(vectors[known], params["dimension"]) * params["embedding_scale"]
        table[2 + known.nonzero()[:, 0], : reduced.shape[1]] = reduced
    body = bodies.body(method, params["dimension"], params["hidden"])
    head = Head(
        body.width, len(task.classes), params["dropout"], params["ordinal"] and task.ordered
    )
    embedding = table_of(table)
    return Built(Network(embedding, body, head, params["dropout"]), tokenizer, WINDOW)


def _vectors(words: list[str], source: str) -> Tensor:
    """Zeros for a word that the source lacks."""
    if source == "builtin":
        model = builtin.recover()
        pieces = model.tokenizer.encode_batch_fast(
            [word.lstrip("#").lower() or word for word in words], add_special_tokens=False
        )
        return torch.stack([model.words[each.ids].mean(0) for each in pieces])
    found = _read_vectors(Path(source), set(words))
    log.info("%s has vectors for %s of %s words.", source, f"{len(found):,}", f"{len(words):,}")
    absent = np.zeros_like(next(iter(found.values())))
    return torch.from_numpy(np.stack([found.get(word, absent) for word in words]))


def _read_vectors(path: Path, wanted: set[str]) -> dict[str, np.ndarray]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    found: dict[str, np.ndarray] = {}
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            for line in lines:
                word, *rest = line.split(maxsplit=1) or [""]
                # word2vec's first line is two counts.
                if word in wanted and rest and len(numbers := rest[0].split()) > 1:
                    with suppress(ValueError):  # a phrase with a space, as GloVe has
                        found.setdefault(word, np.array(numbers, np.float32))
    except UnicodeDecodeError:
        raise MoodlineError(f"{path} is not UTF-8 text. Binary vectors are not read.") from None
    if len(found) < 2 or len({len(vector) for vector in found.values()}) > 1:
        raise MoodlineError(
            f"{path} has no vectors for these posts' words. "
            "Each line should be a word and its numbers, as many on every line."
        )
    return found


def _reduced(vectors: Tensor, dimension: int) -> Tensor:
    """The leading principal components, scaled so that a typical value is 1."""
    centred = vectors - vectors.mean(0)
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, :dimension]
    reduced: Tensor = centred @ axes
    return reduced / reduced.std().clamp(min=1e-9)
