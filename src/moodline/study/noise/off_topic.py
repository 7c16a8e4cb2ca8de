"""Posts that a keyword dragged in: another sense of the word, or a borrowed hashtag."""

import numpy as np
import polars as pl

from moodline.posts.patterns import HASHTAG, any_term, folded
from moodline.study.corpus import Corpus
from moodline.study.terms import data_file, telling

_ABOUT_HEALTH = 0.1
"""The share of voices that must speak of health, for a keyword to be taken in that sense."""
_OWN_SUBJECT = 0.3
"""A subject that more voices than this mention is the collection's own."""
_BUSY_HASHTAG, _USUAL_WORD = 0.05, 0.01
_CUES = 2
_TEXT = pl.col("text")


class OffTopic:
    """What is off topic depends on the collection, which `sample` stands for."""

    def __init__(self, sample: Corpus, terms: list[str]) -> None:
        """`terms` are the user's."""
        subjects = data_file("noise/subjects.toml")
        self._sample, self._terms, self._pastimes = sample, terms, subjects["pastimes"]
        self._health, self._usual = any_term(subjects["health"]), dict[str, list[str] | None]()
        healthy = (sample.folded.str.contains(self._health) | self._hint(sample.voices)).sum()
        senses = subjects["senses"].values() if healthy >= _ABOUT_HEALTH * len(sample) else []
        most = max(_OWN_SUBJECT * len(sample), healthy)
        self._senses = [each for each in senses if self._in_sense(sample, each).height <= most]
        busy = pl.Series(sample.terms.totals) >= max(_BUSY_HASHTAG * len(sample), _CUES)
        self._hashtags = sample.terms.table.filter(busy, kind="hashtag")["term"].implode()

    def evidence(self, corpus: Corpus) -> pl.Series:
        """For each row, the words that mark it as off topic, or null."""
        listed = _by_row(corpus, [_with_cues(_voices(corpus), self._terms)])
        senses = _by_row(corpus, [self._in_sense(corpus, sense) for sense in self._senses])
        cued = senses.is_not_null().arg_true()
        senses = senses.scatter(cued.filter(self._hint(corpus.scored.select("text")[cued])), None)
        return listed.fill_null(senses).fill_null(_by_row(corpus, self._borrowers(corpus)))

    def _hint(self, posts: pl.DataFrame) -> pl.Series:
        """A wording lacks its last word if that may have been cut short, but any hint counts."""
        cut = pl.when(_TEXT.str.contains("…", literal=True)).then(_TEXT)
        ending = folded(cut.str.extract(r"(\w+\s+\w+)…").fill_null(""))
        return posts.select(ending.str.contains(self._health)).to_series()

    def _in_sense(self, corpus: Corpus, sense: dict[str, list[str]]) -> pl.DataFrame:
        using = _voices(corpus).filter(_TEXT.str.contains(any_term(sense["words"])))
        return _with_cues(using.filter(~_TEXT.str.contains(self._health)), sense["cues"])

    def _borrowers(self, corpus: Corpus) -> list[pl.DataFrame]:
        """The voices that have a busy hashtag, speak of a pastime and hold no usual word."""
        tagged = _voices(corpus).filter(corpus.count(corpus.vocabulary.is_in(self._hashtags)) > 0)
        bodies = tagged.with_columns(_TEXT.str.replace_all(HASHTAG, " "))
        bodies = bodies.filter(~_TEXT.str.contains(self._health))
        found = []
        for name, cues in self._pastimes.items():
            cued = _with_cues(bodies, cues).filter(pl.col("cues").list.len() >= _CUES)
            if cued.height and name not in self._usual:
                self._usual[name] = _usual_words(self._sample, cues)
            if cued.height and (usual := self._usual[name]) is not None:
                hits = corpus.count(corpus.vocabulary.is_in(usual))
                found.append(cued.filter(np.equal(hits[cued["voice"].to_numpy()], 0)))
        return found


def _voices(corpus: Corpus) -> pl.DataFrame:
    return corpus.folded.to_frame("text").with_row_index("voice")


def _by_row(corpus: Corpus, found: list[pl.DataFrame]) -> pl.Series:
    """The first of these to have a voice gives its evidence."""
    evidence = pl.Series("evidence", dtype=pl.String).clear(len(corpus))
    for cued in reversed(found):
        evidence = evidence.scatter(cued["voice"], cued["cues"].list.join(", "))
    return corpus.for_rows(evidence)


def _with_cues(voices: pl.DataFrame, terms: list[str]) -> pl.DataFrame:
    pattern = any_term(terms)
    cues = _TEXT.str.extract_all(pattern).list.unique(maintain_order=True)
    return voices.filter(_TEXT.str.contains(pattern)).select("voice", cues=cues)


def _usual_words(sample: Corpus, cues: list[str]) -> list[str] | None:
    """Of the voices that have none of the cues. None if the cues are the collection's subject."""
    others = ~sample.folded.str.contains(any_term(cues)).to_numpy()
    if others.mean() < 1 - _OWN_SUBJECT:
        return None
    counts = sample.terms.table.with_columns(posts=sample.terms.counts(others))
    often = pl.col("posts") >= max(_USUAL_WORD * others.sum(), _CUES)
    return counts.filter(often, kind="word").filter(telling(pl.col("term")))["term"].to_list()
