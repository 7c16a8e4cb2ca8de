"""The bilingual network's vocabulary: 250,000 cased pieces cut down to a lower-case set."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from moodline.training.networks.pieces import joined
from recipes.counting import LETTERS, uses

SPECIAL = ["<s>", "</s>", "<unk>"]
PIECES = 36_000
WORD_MIN_COUNT = 60

Pieces = dict[str, tuple[float, np.ndarray]]


def tokenizer_of(pieces: Pieces) -> Tokenizer:
    scores = [(piece, score) for piece, (score, _) in pieces.items()]
    tokenizer = Tokenizer(models.Unigram(scores, unk_id=SPECIAL.index("<unk>")))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 1)]
    )
    return tokenizer


def lower_case_pieces(base: str) -> Pieces:
    """Merge the cased spellings of each piece, weighting their embeddings by probability."""
    scored = json.loads(Path(hf_hub_download(base, "tokenizer.json")).read_bytes())["model"][
        "vocab"
    ]
    weights = load_file(hf_hub_download(base, "model.safetensors"))
    embeddings = weights["embeddings.word_embeddings.weight"]
    spellings: dict[str, list[int]] = defaultdict(list, {piece: [] for piece in SPECIAL})
    for index, (piece, _) in enumerate(scored):
        spellings[piece.lower()].append(index)
    pieces = {}
    for piece, indices in spellings.items():
        chances = np.exp([scored[index][1] for index in indices])
        vector = chances @ embeddings[indices] / chances.sum()
        pieces[piece] = (float(np.log(chances.sum())), vector)
    # A post that spells out "</s>" gets ordinary pieces.
    return pieces | {piece: (-1000.0, pieces[piece][1]) for piece in SPECIAL}


def from_parts(parts: list[str], pieces: Pieces) -> tuple[float, np.ndarray]:
    known = [part for part in parts if part in pieces]
    vectors = np.array([pieces[part][1] for part in known if part != "▁"])
    return joined([pieces[part][0] for part in known], vectors)


def build(base: str, texts: pl.Series, emoji: dict[str, str]) -> tuple[Tokenizer, np.ndarray]:
    """`emoji` gives each one's name, whose words its vector starts from."""
    pieces = lower_case_pieces(base)
    whole = tokenizer_of(pieces)

    def split(text: str) -> list[str]:
        return whole.encode(text, add_special_tokens=False).tokens

    for symbol, name in emoji.items():
        if symbol not in pieces:
            pieces[symbol] = (-14.0, from_parts(split(name), pieces)[1])
    whole = tokenizer_of(pieces)
    starts = (" " + texts).str.extract_all(r" (?:@user|\p{L}+(?:'\p{L}+)?|\p{So})").explode()
    for word, count in starts.drop_nulls().alias("word").value_counts().sort("word").iter_rows():
        parts = split(word[1:]) if count >= WORD_MIN_COUNT else []
        if len(parts) > 1 and all(part in pieces for part in parts):
            pieces["▁" + word[1:]] = from_parts(parts, pieces)

    counts = uses(tokenizer_of(pieces), texts.str.split(" ").explode().value_counts())
    names = list(pieces)
    keep = {*SPECIAL, *emoji, *LETTERS, *(names[i] for i in np.argsort(-counts)[:PIECES])}
    pieces = {piece: value for piece, value in pieces.items() if piece in keep}
    return tokenizer_of(pieces), np.array([vector for _, vector in pieces.values()], np.float32)
