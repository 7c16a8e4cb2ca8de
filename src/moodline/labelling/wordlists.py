"""Score texts by a list of words: the built-in Spanish one, or the user's own."""

import logging
import re
import tomllib
from importlib.resources import files

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.errors import MoodlineError
from moodline.labelling.tables import cells, read_table
from moodline.models.classes import rank
from moodline.models.preparation import ANY_HANDLE, prepare
from moodline.posts.patterns import folded
from moodline.sources.columns import find

log = logging.getLogger(__name__)

SPANISH_NEUTRAL = 0.3
"""Scores nearer to 0 are neutral: one mild word is no opinion. Chosen on validation posts."""

_STRONGEST = 3
_SOFTNESS = 15  # as in VADER, so that the same thresholds suit
_TOKEN = r"[:;]'?-?[()]|:[d/](?: |$)|<3|[\p{L}\p{N}]+(?:'\p{L}+)?|\p{So}|[.,;:!?]"
_NEGATION = r"^(?:no|ni|nunca|jamas|tampoco|sin|nada|not|never|without|cannot|\w+n't)$"
_STRESS = r"^(?:muy|tan|super|bastante|totalmente|realmente|very|so|really|extremely)$"
_REACH = 3
_NEGATED, _STRESSED = -0.6, 1.4
_WORD_COLUMNS = ["word", "palabra", "term", "termino", "words", "palabras", "token", "text"]
_SCORE_COLUMNS = ["score", "puntuacion", "valor", "value", "polarity", "polaridad", "weight"]
_SCORE_COLUMNS += ["sentiment", "sentimiento", "label", "etiqueta"]


def spanish() -> pl.DataFrame:
    listed = tomllib.loads(files(__package__).joinpath("spanish.toml").read_text("utf-8"))
    rows = [(word, float(score)) for score, words in listed.items() for word in words.split()]
    return pl.DataFrame(rows, ["word", "score"], orient="row")


def read_words(source: object) -> pl.DataFrame:
    """A table of words and their scores or sentiments, with a header or without."""
    table = read_table(source, _WORD_COLUMNS)
    if table.width < 2:
        raise MoodlineError("A word list has two columns: a word, and its score or sentiment.")
    word = find(table, _WORD_COLUMNS) or table.columns[0]
    score = find(table, _SCORE_COLUMNS) or next(name for name in table.columns if name != word)
    words, written = cells(table, word), cells(table, score)
    if _score(score) is not None:
        words, written = pl.Series([word]).append(words), pl.Series([score]).append(written)
    rows = pl.DataFrame({"word": words, "written": written.fill_null("")}).drop_nulls("word")
    scores = {cell: _score(cell) for cell in rows["written"].unique()}
    rows = rows.with_columns(
        score=pl.col("written").replace_strict(scores, return_dtype=pl.Float64)
    )
    for word, cell, _ in rows.filter(pl.col("score").is_null()).head(1).iter_rows():
        raise MoodlineError(
            f"In the word list, {word[:40]!r} has {cell[:20]!r}, "
            "which is neither a number nor a sentiment."
        )
    if not (rows["score"] < 0).any():
        raise MoodlineError("The word list has no negative score. Its scale must be centred on 0.")
    log.info("The word list has %s entries.", f"{rows.height:,}")
    return rows.select("word", pl.col("score") * _STRONGEST / pl.col("score").abs().max())


def _score(cell: str) -> float | None:
    number = cell.replace(",", ".").replace("−", "-")
    score = number if re.fullmatch(r"[-+]?\d*\.?\d+(?:[eE][-+]?\d\d?)?", number) else rank(cell)
    return None if score is None else float(score)


def _spaced(texts: pl.Series) -> pl.Series:
    """Tokens without accents, each between spaces of its own, so that phrases may touch."""
    plain = prepare(texts).str.replace_all(ANY_HANDLE, " ", literal=True)
    plain = pl.select(folded(pl.lit(plain))).to_series()
    tokens = (
        plain.str.extract_all(_TOKEN).list.join("  ").str.replace_all("   ", "  ", literal=True)
    )
    return " " + tokens.str.strip_chars() + " "


def rate(texts: pl.Series, words: pl.DataFrame) -> NDArray[np.float64]:
    """From -1 to 1. A negation turns the next few words of its clause; stress adds to the next."""
    spelled = _spaced(words["word"])
    joined = spelled.str.replace_all("  ", "_", literal=True)
    entries = pl.DataFrame(
        {"token": joined.str.strip_chars(), "stem": words["word"].str.ends_with("*")}
    ).hstack(words.select("score"))
    entries = entries.filter(pl.col("token") != "").group_by("token", "stem").mean()
    # Of phrases that start alike, the longest wins. One that ends in a stem is left open.
    phrases = {
        old.rstrip() if stem else old: new.rstrip() if stem else new
        for old, new, stem in zip(spelled, joined, words["word"].str.ends_with("*"), strict=True)
        if old != new
    }
    spaced = _spaced(texts)
    if phrases:
        longest = dict(sorted(phrases.items(), key=lambda pair: -len(pair[0])))
        spaced = spaced.str.replace_many(longest, leftmost=True)
    tokens = spaced.str.extract_all(r"\S+").to_frame("token").with_row_index("row")
    tokens = tokens.explode("token", empty_as_null=False)
    tokens = tokens.join(_vocabulary(tokens, entries), "token", "left", maintain_order="left")

    starts = (pl.col("row") != pl.col("row").shift()).fill_null(True) | pl.col("pause")
    clause = pl.col("clause")
    negated = pl.any_horizontal(
        (pl.col("negates").shift(back) & (clause.shift(back) == clause)).fill_null(False)
        for back in range(1, _REACH + 1)
    )
    stressed = (pl.col("stresses").shift() & (clause.shift() == clause)).fill_null(False)
    turn = pl.when(negated & ~pl.col("negates")).then(_NEGATED).otherwise(1)
    weights = tokens.with_columns(clause=starts.cum_sum()).select(
        pl.col("score").fill_null(0) * turn * pl.when(stressed).then(_STRESSED).otherwise(1)
    )
    sums = np.bincount(tokens["row"].to_numpy(), weights["score"].to_numpy(), len(texts))
    return np.asarray(sums / np.sqrt(sums**2 + _SOFTNESS)).round(6)


def _vocabulary(tokens: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    """Each distinct token's score: as a whole word, or else by its longest stem."""
    token = pl.col("token")

    def looked_up(key: pl.Expr, listed: pl.DataFrame) -> pl.Expr:
        return key.replace_strict(
            listed["token"], listed["score"], default=None, return_dtype=pl.Float64
        )

    stems = entries.filter("stem")
    lengths = stems["token"].str.len_chars().unique().sort(descending=True)
    return tokens.select(token.unique()).with_columns(
        score=pl.coalesce(
            looked_up(token, entries.filter(stem=False)),
            *(looked_up(token.str.head(length), stems) for length in lengths),
        ),
        negates=token.str.contains(_NEGATION),
        stresses=token.str.contains(_STRESS),
        pause=token.str.contains(r"^[.,;:!?]$"),
    )
