"""The English network's vocabulary: the base encoder's word pieces, fitted to posts."""

import numpy as np
import polars as pl
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

from moodline.training.networks.pieces import joined
from recipes.counting import LETTERS, uses

SPECIAL = ["[CLS]", "[SEP]", "[UNK]"]
WORD = r"@user|\p{L}+(?:'t\b)?|'(?:s|m|re|ve|ll|d)\b|\p{N}+|\.{2,3}|[!?]{2}|[:;]-?[()]|<3|\S"
WORD_MIN_COUNT, PIECE_MIN_COUNT = 40, 2

Pieces = dict[str, np.ndarray]


def tokenizer_of(pieces: Pieces) -> Tokenizer:
    numbers = {piece: number for number, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.WordPiece(numbers, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    # Splitting at spaces first lets the scorer tokenise each distinct word once.
    steps = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Split(Regex(WORD), "isolated")]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 0))
    return tokenizer


def build(base: str, texts: pl.Series, emoji: dict[str, str]) -> tuple[Tokenizer, np.ndarray]:
    """`emoji` gives each one's name, whose words its vector starts from."""
    theirs = Tokenizer.from_file(hf_hub_download(base, "tokenizer.json"))
    theirs.no_padding()
    weights = load_file(hf_hub_download(base, "model.safetensors"))
    table = weights["embeddings.word_embeddings.weight"]
    known = sorted(theirs.get_vocab().items(), key=lambda each: each[1])
    pieces = {piece: table[theirs.token_to_id(piece)] for piece in SPECIAL}
    pieces |= {piece: table[number] for piece, number in known}

    whole = tokenizer_of(pieces)
    plain = (whole.normalizer.normalize_str(text) for text in texts)
    found = [word for text in plain for word, _ in whole.pre_tokenizer.pre_tokenize_str(text)]
    words = pl.Series("word", found).value_counts().sort("word")
    frequent = words.filter(pl.col("count") >= WORD_MIN_COUNT)["word"]
    spellings = {word: word.replace("'t", " not").replace("'", "") or word for word in frequent}
    for piece, spelling in (spellings | emoji).items():
        parts = theirs.encode(spelling, add_special_tokens=False)
        if piece not in pieces and parts.ids and "[UNK]" not in parts.tokens:
            pieces[piece] = joined([], table[parts.ids])[1]

    counts = uses(tokenizer_of(pieces), words)
    keep = {*SPECIAL, *emoji, *LETTERS, *(f"##{letter}" for letter in LETTERS)}
    pieces = {
        piece: vector
        for (piece, vector), count in zip(pieces.items(), counts, strict=True)
        if piece in keep or count >= PIECE_MIN_COUNT
    }
    return tokenizer_of(pieces), np.array(list(pieces.values()), np.float32)
