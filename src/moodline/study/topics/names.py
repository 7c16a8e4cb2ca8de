"""A topic's terms and name."""

from collections import Counter
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.study.corpus import Corpus
from moodline.study.terms import telling
from moodline.study.topics.stems import stem

TERMS, NAME_TERMS = 10, 3
_CANDIDATES = 100
_PREFERENCE = {"phrase": 1.7, "word": 1.0, "hashtag": 0.7}
_SPELLING_POSTS = 2000


def terms_of(corpus: Corpus, inside: NDArray[np.bool_]) -> list[str]:
    """The terms that are both common among these voices and rare elsewhere, with no repeats."""
    posts = np.bincount(corpus.posts["voice"].to_numpy())
    # Copies count once, unless they are a third of the topic: then the name must fit them.
    if 3 * corpus.originals[inside].sum() >= 2 * posts[inside].sum():
        size, total = corpus.originals[inside].sum(), corpus.originals.sum()
        own, every = corpus.terms.counts(inside & corpus.originals), corpus.original_counts
    else:
        size, total = posts[inside].sum(), posts.sum()
        own, every = corpus.terms.counts(posts * inside), corpus.terms.counts(posts)
    term, counts = pl.col("term"), corpus.terms.table.with_columns(own=own, every=every)
    counts = counts.filter(own > 1)
    share = pl.col("own") / size
    elsewhere = (pl.col("every") - pl.col("own") + 0.5) / (total - size + 1)
    preference = pl.col("kind").replace_strict(_PREFERENCE)
    ranked = counts.filter(share > elsewhere).select(
        term, rank=-share * (share / elsewhere).log() * preference
    )
    ranked = ranked.bottom_k(_CANDIDATES, by=["rank", "term"]).sort("rank", "term")
    word = pl.element()
    words = term.str.strip_prefix("#").str.split(" ")
    candidates = ranked.filter(telling(words.list.last())).select(
        term, stems=words.list.eval(stem(word.filter(telling(word))))
    )
    kept: dict[str, list[str]] = {}
    for candidate, stems in candidates.iter_rows():
        said = [each for others in kept.values() for each in others]
        if stems and not any(_overlap(*pair) for pair in product(stems, said)):
            kept[candidate] = stems
        if len(kept) == TERMS:
            break
    return list(kept)


def _overlap(first: str, second: str) -> bool:
    """As do "toilet" and "#toiletpaper", or "approved" and "approval"."""
    short, long = sorted((first, second), key=len)
    return short == long or (len(short) >= 4 and short in long) or short[:6] == long[:6]


def as_written(terms: list[str], texts: pl.Series) -> list[str]:
    """Each term with capitals, where most of these texts give it some: NHS, Buenos Aires."""
    written, some = [], texts.gather_every(len(texts) // _SPELLING_POSTS + 1)
    lower = some.str.to_lowercase()
    for term in terms:
        pattern = rf"(?i)(?:^|\W){pl.escape_regex(term)}(?:$|\W)"
        holders = some.filter(lower.str.contains(term, literal=True))
        uses = holders.str.extract(pattern, 0).drop_nulls()
        forms = Counter(uses.str.extract(f"(?i){pl.escape_regex(term)}", 0).sort())
        capitals = forms[term] < 0.25 * forms.total()
        written.append(forms.most_common(1)[0][0] if capitals else term)
    return written


def name_of(terms: list[str], taken: list[str]) -> str:
    names = (", ".join(terms[:count]) for count in range(NAME_TERMS, TERMS + 1))
    free = next((name for name in names if name not in taken), None)
    return free or f"{', '.join(terms[:NAME_TERMS])} ({len(taken) + 1})"
