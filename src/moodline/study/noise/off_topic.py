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


def off_topic(corpus: Corpus, terms: list[str]) -> pl.Series:
    """For each voice, the words that mark it as off topic, or null. `terms` are the user's."""
    subjects = data_file("noise/subjects.toml")
    voices = corpus.folded.to_frame("text").with_row_index("voice")
    health = any_term(subjects["health"])
    # A wording lacks its last word if that may have been cut short, but here any hint counts.
    ending = corpus.voices.select(folded(_TEXT.str.extract(r"(\w+\s+\w+)…").fill_null("")))
    on_health = corpus.folded.str.contains(health) | ending.to_series().str.contains(health)
    found = [_with_cues(voices, terms)]
    if on_health.sum() >= _ABOUT_HEALTH * len(corpus):
        others = voices.filter(~on_health)
        for sense in subjects["senses"].values():
            using = others.filter(_TEXT.str.contains(any_term(sense["words"])))
            cued = _with_cues(using, sense["cues"])
            found += [cued] * (cued.height <= max(_OWN_SUBJECT * len(corpus), on_health.sum()))

    busy = (corpus.terms.table["kind"] == "hashtag") & (
        pl.Series(corpus.terms.totals) >= max(_BUSY_HASHTAG * len(corpus), _CUES)
    )
    tagged = corpus.terms.hits(corpus.terms.table["term"].filter(busy).to_list(), len(corpus)) > 0
    bodies = voices.filter(tagged).with_columns(_TEXT.str.replace_all(HASHTAG, " "))
    bodies = bodies.filter(~_TEXT.str.contains(health))
    for cues in subjects["pastimes"].values():
        cued = _with_cues(bodies, cues).filter(pl.col("cues").list.len() >= _CUES)
        if cued.height:
            found.append(_strangers(corpus, cued, cues))

    flagged = pl.concat(found).unique("voice", keep="first")
    evidence = flagged.select("voice", evidence=pl.col("cues").list.join(", "))
    return voices.join(evidence, "voice", "left", maintain_order="left")["evidence"]


def _with_cues(voices: pl.DataFrame, terms: list[str]) -> pl.DataFrame:
    pattern = any_term(terms)
    cues = _TEXT.str.extract_all(pattern).list.unique(maintain_order=True)
    return voices.filter(_TEXT.str.contains(pattern)).select("voice", cues=cues)


def _strangers(corpus: Corpus, cued: pl.DataFrame, cues: list[str]) -> pl.DataFrame:
    """Those of these voices that hold none of the words which are usual in the others."""
    others = ~corpus.folded.str.contains(any_term(cues)).to_numpy()
    if others.mean() < 1 - _OWN_SUBJECT:
        return cued.clear()
    counts = corpus.terms.table.with_columns(posts=corpus.terms.counts(others))
    often = pl.col("posts") >= max(_USUAL_WORD * others.sum(), _CUES)
    usual = counts.filter(often, kind="word").filter(telling(pl.col("term")))["term"]
    hits = corpus.terms.hits(usual.to_list(), len(corpus))
    return cued.filter(np.equal(hits[cued["voice"].to_numpy()], 0))
