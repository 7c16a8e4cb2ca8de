"""Cut the base encoder's 250,000 cased pieces down to a lower-case vocabulary for the pool.

Frequent words that the base splits ("covid", "don't") and every emoji get a piece of their own, so
a post has fewer tokens. Writes tokenizer.json and embeddings.npy.
"""

import json
import unicodedata
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from moodline.training.networks.pieces import joined
from recipes import data

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SPECIAL = ["<s>", "</s>", "<unk>"]
PIECES = 36_000
WORD_MIN_COUNT = 60
EMOJI = [*range(0x2600, 0x27C0), *range(0x1F300, 0x1F650), *range(0x1F680, 0x1FB00)]

Pieces = dict[str, tuple[float, np.ndarray]]


def tokenizer_of(pieces: Pieces) -> Tokenizer:
    scores = [(piece, score) for piece, (score, _) in pieces.items()]
    tokenizer = Tokenizer(models.Unigram(scores, unk_id=SPECIAL.index("<unk>")))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 1)]
    )
    return tokenizer


def lower_case_pieces() -> Pieces:
    """Merge the cased spellings of each piece, weighting their embeddings by probability."""
    scored = json.loads(Path(hf_hub_download(BASE, "tokenizer.json")).read_bytes())["model"][
        "vocab"
    ]
    weights = load_file(hf_hub_download(BASE, "model.safetensors"))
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


def build(texts: pl.Series) -> Pieces:
    pieces = lower_case_pieces()
    base = tokenizer_of(pieces)

    def split(text: str) -> list[str]:
        return base.encode(text, add_special_tokens=False).tokens

    emoji = [chr(code) for code in EMOJI if unicodedata.category(chr(code)) == "So"]
    for symbol in emoji:
        if symbol not in pieces:
            pieces[symbol] = (-14.0, from_parts(split(unicodedata.name(symbol).lower()), pieces)[1])
    base = tokenizer_of(pieces)
    starts = (" " + texts).str.extract_all(r" (?:@user|\p{L}+(?:'\p{L}+)?|\p{So})").explode()
    for word, count in starts.drop_nulls().alias("word").value_counts().sort("word").iter_rows():
        parts = split(word[1:]) if count >= WORD_MIN_COUNT else []
        if len(parts) > 1 and all(part in pieces for part in parts):
            pieces["▁" + word[1:]] = from_parts(parts, pieces)

    words = texts.str.split(" ").explode().value_counts()
    counts = np.zeros(len(pieces))
    encodings = tokenizer_of(pieces).encode_batch_fast(words["text"].to_list())
    for encoding, count in zip(encodings, words["count"], strict=True):
        counts[encoding.ids] += count
    letters = [chr(code) for code in range(0x21, 0x180)]
    names = list(pieces)
    keep = {*SPECIAL, *emoji, *letters, *(names[i] for i in np.argsort(-counts)[:PIECES])}
    return {piece: value for piece, value in pieces.items() if piece in keep}


def main() -> None:
    options = data.arguments(__doc__).parse_args()
    pieces = build(data.pool(options.data_dir)[0]["text"])
    options.work_dir.mkdir(parents=True, exist_ok=True)
    tokenizer_of(pieces).save(str(options.work_dir / "tokenizer.json"), pretty=False)
    vectors = np.array([vector for _, vector in pieces.values()], dtype=np.float32)
    np.save(options.work_dir / "embeddings.npy", vectors)
    print(f"{len(pieces):,} pieces")


if __name__ == "__main__":
    main()
