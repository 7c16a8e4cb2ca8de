"""Whether a post voices a view or a feeling, or only reports or announces something.

"Twenty more died today" is negative, and not subjective. "I think it opens at nine" is the reverse.
"""

from typing import Any

import polars as pl

from moodline.models.loading import load
from moodline.posts.patterns import HANDLE, HASHTAG, LINK, REPOST_PREFIX, any_term, folded
from moodline.posts.table import SCORED, classes_of
from moodline.study.own_tables import beside, scored_first, scored_texts
from moodline.study.portions import part_of

THRESHOLD = 0.5


def _any(terms: str) -> str:
    return any_term(term.replace("_", " ") for term in terms.split())


_SIGNS = {
    "first_person": _any(
        "i im me my myself yo mi mis conmigo estoy soy tengo voy quiero creo siento"
    ),
    "talk": _any(
        "but so just really too very why what not no never even should hope maybe think feel "
        "please thank* ok yes yeah lol omg wtf haha* damn fuck* shit* like u "
        "pero muy tan si ya ni nada nunca porque que_no y_que ojala gracias favor bien mal bueno "
        "solo todo todos eso esto lo les nos ahi pues jaja* mierda"
    ),
    "report": _any(
        "says said announc* report* confirm* official* according breaking update* latest news via "
        "study cases toll amid join read learn details info* register* "
        "segun anunci* inform* ultima_hora urgente casos estudio ministerio tras ante "
        "durante realiza*"
    ),
    "reply": r"^@",
    "exclaims": r"!",
    "asks": r"\?",
    "face": r"[\x{1F600}-\x{1F64F}\x{1F910}-\x{1F92F}\x{1F970}-\x{1F97A}\x{2764}\x{1F44F}]"
    r"|[:;]-?[()dp](?:$|\s)",
    "number": r"(?:^|[\s($])[0-9]",
    "label": r":\s|\||\s-\s",
}
_MOST = 3
# A logistic regression, which benchmarks/subjectivity.py fits and measures.
WEIGHTS = {
    "first_person": 0.91,
    "talk": 1.05,
    "report": -0.89,
    "reply": 1.61,
    "exclaims": 0.63,
    "asks": 1.25,
    "face": 0.26,
    "number": -0.84,
    "label": -0.72,
    "tone": 2.01,
    "bias": -1.09,
}


def subjectivity(scored: Any, *, per_post: bool = False) -> pl.DataFrame:
    """The share of posts that are subjective: of all (`label` is null), then of each label.

    `per_post` gives your table with `subjectivity`, a probability, instead.
    """
    scored = scored_first(scored)
    posts = scored_texts(scored)
    values = of_rows(posts)
    return beside(scored, values.to_frame()) if per_post else tables(posts, values)["subjectivity"]


def signs(texts: pl.Series) -> pl.DataFrame:
    """`tone` is from the `fast` model, so that the result is the same with any sentiment model."""
    text = pl.col("text").str.replace_all(f"{REPOST_PREFIX}|{LINK}|{HASHTAG}", " ")
    plain = folded(text.str.replace_all(HANDLE, "@").str.strip_chars())
    counts = {
        name: pl.col("text").str.count_matches(pattern).clip(0, _MOST).sqrt()
        for name, pattern in _SIGNS.items()
    }
    found = texts.to_frame("text").lazy().select(plain).select(**counts).collect(engine="streaming")
    tone = 1 - load("fast").predict(texts)["p_neutral"]
    return found.with_columns(tone=tone.fill_null(0.5), bias=pl.lit(1.0))


def probability(texts: pl.Series) -> pl.Series:
    odds = pl.sum_horizontal(pl.col(name) * weight for name, weight in WEIGHTS.items()).exp()
    return signs(texts).select(subjectivity=(odds / (1 + odds)).cast(pl.Float32)).to_series()


def of_rows(scored: pl.DataFrame) -> pl.Series:
    rows = scored.select(pl.arg_where(SCORED)).to_series()
    values = pl.repeat(None, scored.height, dtype=pl.Float32, eager=True).alias("subjectivity")
    return values.scatter(rows, probability(scored["text"].gather(rows)))


def tables(scored: pl.DataFrame, values: pl.Series) -> dict[str, pl.DataFrame]:
    posts = scored.select("author", "status", "label", value=values).filter(SCORED)
    parts = []
    for label in [None, *classes_of(scored)]:
        own = posts if label is None else posts.filter(label=label)
        if own.height:
            share = part_of(own, own["value"] >= THRESHOLD)
            mean = own["value"].cast(pl.Float64).sort().mean()
            parts.append(share.select(pl.lit(label, pl.String).alias("label"), pl.all(), mean=mean))
    return {"subjectivity": pl.concat(parts)}
