from functools import cache

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from moodline.models import pair
from moodline.models.batches import of_any_length, of_one_length, side_by_side
from moodline.models.folder import BUILT_IN
from moodline.models.tokens import Encoder, Tokens
from moodline.models.windows import Frame

WORDS = st.text("abÁñΣ,#'😀中\u0301\u200b\x00▁", min_size=1, max_size=5)
ROWS = st.lists(st.lists(st.integers(10, 99), min_size=1, max_size=30), min_size=1, max_size=12)


@cache
def tokenizer(kind):
    if kind in pair.NETWORKS:
        return Tokenizer.from_buffer(pair.stored(BUILT_IN / "default", kind)[1])
    pieces = ["[UNK]", *"abnσ,#中", "ab", "##a", "##b", "##n"]
    made = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(pieces)}))
    made.normalizer = normalizers.BertNormalizer()
    made.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    if kind == "with a phrase":
        made.add_tokens(["a b"])
    return made


def rows(tokens):
    return [each.tolist() for each in np.split(tokens.ids, tokens.starts[1:])]


@pytest.mark.parametrize("kind", [*pair.NETWORKS, "bert", "with a phrase"])
@given(texts=st.lists(st.lists(WORDS, min_size=1, max_size=4).map(" ".join), max_size=3))
def test_many_texts_get_the_tokens_that_each_gets_alone(kind, texts):
    texts = [*texts, "a b ab", " ".join(f"a{n}b" for n in range(300)), *["b"] * 64]
    alone = [tokenizer(kind).encode(text, add_special_tokens=False).ids for text in texts]
    assert rows(Encoder(tokenizer(kind))(pl.Series(texts))) == alone


@given(texts=ROWS, opening=st.sampled_from([[], [0]]), closing=st.sampled_from([[], [1], [1, 2]]))
def test_windows_hold_every_token_once_in_equal_parts(texts, opening, closing):
    frame = Frame(8, opening, closing)
    windows, firsts = frame.cut(Tokens.of(texts))
    for text, first, end in zip(texts, firsts, [*firsts[1:], None], strict=True):
        own = rows(windows)[first:end]
        assert own == rows(frame.cut(Tokens.of([text]))[0])
        inner = [[token for token in window if token >= 10] for window in own]
        assert own == [[*opening, *part, *closing] for part in inner]
        assert [token for part in inner for token in part] == text
        assert max(map(len, own)) <= min(8, min(map(len, own)) + 1)


@given(texts=ROWS, size=st.integers(1, 60), threads=st.integers(1, 3))
def test_answers_come_back_in_the_order_asked(texts, size, threads):
    def total(batch):
        return np.add.reduceat(batch.ids, batch.starts)

    windows = Tokens.of(texts)
    alike = of_one_length(windows.lengths, size)
    assert all(np.ptp(windows.lengths[batch]) == 0 for batch in alike)
    for batches in (alike, of_any_length(windows.lengths, size, threads)):
        assert side_by_side(total, windows, batches, threads).tolist() == list(map(sum, texts))
