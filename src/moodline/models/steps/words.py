"""Steps that drop, change or mark single words. Negations are never touched."""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl
from Stemmer import Stemmer

from moodline.errors import optional
from moodline.posts.parts import on_every_core

_PART = r"[#@\[]?\p{L}[\p{L}\p{N}_]*(?:'\p{L}+)?|[^\p{L}#@\[]+|."
_PLAIN_WORD = r"^\p{L}+(?:'\p{L}+)?$"
_CLAUSE_END = r"[.,;:!?¿¡()\n]"
_NEGATION_REACH = 3
_MIN_SPELLING, _MAX_SPELLING = 5, 20


@cache
def _grammar(lang: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{lang}.toml").read_text("utf-8"))


def _listed(lang: str, *kinds: str) -> set[str]:
    return {word for kind in kinds for word in _grammar(lang)[kind].split()}


def _each_word(text: pl.Expr, change: Callable[[str], str], lang: str) -> pl.Expr:
    """Change each distinct word once. Negations stay, and so does a post that would be emptied."""
    negations = _listed(lang, "negations")

    def changed(texts: pl.Series) -> pl.Series:
        parts = on_every_core(texts, lambda text: text.str.extract_all(_PART))
        words = parts.explode(empty_as_null=False).unique()
        words = words.filter(words.str.contains(_PLAIN_WORD))
        new = [word if word.lower() in negations else change(word) for word in words]
        swapped = pl.element().replace(words, pl.Series(new, dtype=pl.String))
        result = on_every_core(parts, lambda listed: listed.list.eval(swapped).list.join(""))
        return result.zip_with(result.str.contains(r"\p{L}"), texts)

    return text.map_batches(changed, pl.String)


def stop_words(text: pl.Expr, lang: str) -> pl.Expr:
    common = _listed(lang, "articles", "pronouns", "prepositions", "auxiliaries")
    return _each_word(text, lambda word: "" if word.lower() in common else word, lang)


def content_words(text: pl.Expr, lang: str) -> pl.Expr:
    """Keep the open parts of speech: the dictionary's nouns, verbs, adjectives and adverbs."""
    is_known = optional("simplemma", "text").is_known
    closed = _listed(lang, "articles", "pronouns", "prepositions", "auxiliaries", "conjunctions")
    return _each_word(
        text.str.replace_all(r"(?-u:\b)[0-9][0-9.,]*(?-u:\b)", " "),
        lambda word: word if word.lower() not in closed and is_known(word, lang) else "",
        lang,
    )


def stems(text: pl.Expr, lang: str) -> pl.Expr:
    # A stemmer is not safe to share between threads, so each call has its own.
    return _each_word(text, Stemmer(lang, 0).stemWord, lang)


def lemmas(text: pl.Expr, lang: str) -> pl.Expr:
    lemmatize = optional("simplemma", "text").lemmatize
    return _each_word(text, lambda word: str(lemmatize(word, lang)).lower(), lang)


@cache
def _speller(lang: str) -> Callable[[str], str]:
    checker = optional("spellchecker", "text").SpellChecker(language=lang, distance=1)
    is_known = optional("simplemma", "text").is_known
    jargon = _listed(lang, "jargon")

    def corrected(word: str) -> str:
        fits = _MIN_SPELLING <= len(word) <= _MAX_SPELLING and word.islower()
        if not fits or word in jargon or is_known(word, lang):
            return word
        return str(max(sorted(checker.candidates(word) or [word]), key=lambda each: checker[each]))

    return corrected


def spelling(text: pl.Expr, lang: str) -> pl.Expr:
    """Replace an unknown word with the commonest one that is a single slip away."""
    return _each_word(text, _speller(lang), lang)


def emoji_names(text: pl.Expr, lang: str) -> pl.Expr:
    emoji = optional("emoji", "text")
    emoji.config.load_language(lang)
    names = {
        symbol: " " + re.sub(r"[\W_]+", " ", entry.get(lang, entry["en"])).lower() + " "
        for symbol, entry in sorted(emoji.EMOJI_DATA.items(), key=lambda item: -len(item[0]))
    }
    return text.str.replace_many(names, leftmost=True)


def negation(text: pl.Expr, lang: str) -> pl.Expr:
    """Mark the next few words after a negation, within its clause: 'not good' is 'not not_good'."""
    negations, turns = (list(_listed(lang, kind)) for kind in ("negations", "contrasts"))
    part = pl.element()
    is_word, lower = part.str.contains(_PLAIN_WORD), part.str.to_lowercase()
    number = is_word.cum_sum().cast(pl.Int64)
    since = (
        pl.when(lower.is_in(negations))
        .then(number)
        .when(lower.is_in(turns) | part.str.contains(_CLAUSE_END))
        .then(-_NEGATION_REACH - 1)
        .forward_fill()
    )
    negated = is_word & (number - since).is_between(1, _NEGATION_REACH)
    marked = pl.when(negated).then("not_" + part).otherwise(part)
    return text.str.extract_all(_PART).list.eval(marked).list.join("")


def senses(text: pl.Expr, lang: str) -> pl.Expr:
    """Tag an ambiguous word with the sense whose cues the post has most of, as Lesk does."""

    def tagged(texts: pl.Series) -> pl.Series:
        words = texts.str.to_lowercase().str.extract_all(r"\p{L}+")
        for spellings, options in _grammar(lang)["senses"].items():
            pattern = rf"\b({spellings})\b"
            rows = texts.str.contains(pattern).arg_true()
            overlaps = pl.DataFrame(
                words[rows].list.set_intersection(cues.split()).list.len().alias(sense)
                for sense, cues in options.items()
            ).to_numpy()
            for index, sense in enumerate(options):
                won = rows.filter((overlaps.argmax(1) == index) & overlaps.any(1))
                texts = texts.scatter(won, texts[won].str.replace_all(pattern, f"${{1}}_{sense}"))
        return texts

    return text.map_batches(lambda texts: tagged(texts.clone()), pl.String)
