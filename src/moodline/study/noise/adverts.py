"""Adverts, giveaways and money schemes, by several signs together."""

from typing import Any

import polars as pl

from moodline.posts.patterns import LINK, WORD_EDGE
from moodline.study.corpus import Corpus
from moodline.study.terms import data_file

_ENOUGH = 3
_PHONE = r"\+?[0-9]{5,}"


def adverts(corpus: Corpus) -> pl.Series:
    """For each row, the words that mark it as an advert, or null."""
    signs = data_file("noise/adverts.toml")["signs"]
    patterns = {kind: _pattern(sign) for kind, sign in signs.items()}
    selling = [kind for kind, sign in signs.items() if sign["points"] > 0]
    voices = corpus.folded.to_frame("plain").with_row_index("voice")
    plain = pl.col("plain")
    suspects = voices.filter(plain.str.contains("|".join(patterns[kind] for kind in selling)))
    found = suspects.select(
        "voice", **{kind: plain.str.extract(each, 0) for kind, each in patterns.items()}
    )
    points = pl.sum_horizontal(
        pl.col("text").str.contains(LINK),
        *(pl.col(kind).is_not_null() * sign["points"] for kind, sign in signs.items()),
    )
    words = pl.concat_list(pl.col(selling).str.replace(r"^\W+", "")).list.drop_nulls()
    evidence = words.list.unique(maintain_order=True).list.join(", ").str.replace_all(_PHONE, "…")
    posts = corpus.scored.select("text", voice=corpus.voice_of_rows).with_row_index("row")
    flagged = posts.join(found, "voice").filter(points >= _ENOUGH).select("row", evidence=evidence)
    return posts.join(flagged, "row", "left", maintain_order="left")["evidence"]


def _pattern(sign: dict[str, Any]) -> str:
    anywhere = [WORD_EDGE + f"(?:{each})" for each in sign["patterns"]]
    opening = [rf"(?:^|[^\w\s,'] *|\n *)(?:{each})" for each in sign.get("commands", [])]
    return f"(?:{'|'.join(anywhere + opening)}){WORD_EDGE}"
