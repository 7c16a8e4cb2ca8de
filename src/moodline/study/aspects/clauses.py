"""Cut posts into clauses, in English and Spanish.

A post is first cut wherever a clause might end. Then the pieces that cannot stand alone are joined
to their neighbours: "masks, jabs and curfews are useless" is one clause, as is "Got my jab. It was
easy."
"""

import numpy as np
import polars as pl

from moodline.models.loading import load
from moodline.posts.patterns import HANDLE, HASHTAG, LINK, REPOST_PREFIX
from moodline.study.aspect_list import AspectList
from moodline.study.aspects.mentions import mentioned, searchable
from moodline.study.fragments import for_fragments


def _words(listed: str) -> str:
    return "(?i:" + "|".join(word.replace("_", " ") for word in listed.split()) + ")"


_CONCESSION = _words(
    "although though even_though while whilst despite unlike aunque si_bien pese_a a_pesar_de"
)
_CONTRAST = _words(
    "but however although even_though whereas meanwhile while whilst unlike despite shame_about "
    "too_bad pero aunque sin_embargo mientras_que mientras en_cambio no_obstante eso_sí pese_a "
    "a_pesar_de a_diferencia_de lástima_que"
)
_JOIN = rf"(?:[,:]\s+|\s+[-–]+\s+|\s*—\s*)(?:{_words('and y yet')}\s)?|\s{_words('and & y yet')}\s"
_ABBREVIATION = r"(?-u:\b)((?i:dra?|mrs?|ms|sra?|st|gov|govt|prof|vs|u\.s|u\.k|ee\.uu))\.\s"
_REFERS_BACK = _words(
    "it it's its they they're she she's he he's that that's this which who what_a what_an such so "
    "es era fue son eran fueron está están estuvo ha_sido han_sido qué que me nos lo_cual"
)
_SUBJECT = _words(
    "the my our your their his her these those el la los las mi mis nuestr[oa]s? sus?"
)
_VERB = _words(
    r"is are was were has have had do does did will can \w+n't \w+'s \w+'re i we keeps? "
    r"works? seems? looks? feels? \w{3,}ed es son era eran fue fueron está están estuvo estuvieron "
    r"ha han hay tiene tienen sigue siguen hace hacen hizo va van me nos se \w{2,}ó \w{2,}[ae]ron"
)
_MARK = "\x1f"
_SENTENCE, _TURN, _PAUSE = "s", "t", "p"
_FRAGMENT, _LONG_ENOUGH = 3, 6
_OPINIONATED = 0.45
_TEXT = pl.col("text")


def clauses(texts: pl.Series, wanted: AspectList) -> pl.DataFrame:
    """`post` (a place in `texts`), `aspect` (a place in the list) and the `text` that mentions it.

    Where a post has several such clauses, they are joined. Hashtags alone are not a clause.
    """
    pieces = _pieces(texts)
    mentions = mentioned(pieces["text"], wanted)
    pieces = pieces.with_columns(mentions=mentions.select(pl.any_horizontal(pl.all())).to_series())
    pieces = pieces.with_columns(whole=_stands_alone(pieces, wanted))
    pieces = pieces.with_columns(clause=_starts_a_clause().cum_sum())
    spoken = pieces.group_by("clause", maintain_order=True).agg(
        pl.first("post"), pl.sum("words"), _TEXT.str.join("")
    )
    opening = rf"^(?:[\s,:;–—-]|(?:{_CONTRAST}|{_words('and & y yet')})[\s,])+|[\s,;]+$"
    spoken = spoken.filter(pl.col("words") > 0)
    long = mentions.with_columns(pieces["clause"]).unpivot(index="clause", variable_name="aspect")
    held = long.filter("value").select("clause", pl.col("aspect").cast(pl.Int32)).unique()
    found = spoken.join(held, "clause").sort("clause")
    joined = found.group_by("post", "aspect").agg(_TEXT.str.join(" "))
    return joined.with_columns(_TEXT.str.replace_all(opening, "").str.replace_all(r"\s+", " "))


def _pieces(texts: pl.Series) -> pl.DataFrame:
    """Each with the kind of `cut` before it, and its number of `words`."""
    text = _TEXT.str.replace_all(rf"{REPOST_PREFIX}|{LINK}|{_MARK}", " ")
    text = text.str.replace_all(_ABBREVIATION, "$1 ").str.replace_all("’", "'", literal=True)
    text = text.str.replace_all(r"([.!?;…]+[\"')”]*\s+|\s*\n\s*)", f"$1{_MARK}{_SENTENCE}")
    text = (_MARK + _SENTENCE + text.str.strip_chars()).str.replace_all(
        rf"({_MARK}{_SENTENCE}{_CONCESSION} [^,{_MARK}]+),\s", f"$1,{_MARK}{_TURN} "
    )
    text = text.str.replace_all(rf"{_MARK}{_SENTENCE}({_CONTRAST}[\s,])", f"{_MARK}{_TURN}$1")
    text = text.str.replace_all(rf"(\s{_CONTRAST}[\s,])", f"{_MARK}{_TURN}$1")
    # "Nothing but trouble" holds no contrast.
    text = text.str.replace_all(rf"((?i:nothing|anything|all)){_MARK}{_TURN}( but)", "$1$2")
    text = text.str.replace_all(f"({_JOIN})", f"{_MARK}{_PAUSE}$1")
    split = (
        texts.to_frame("text")
        .lazy()
        .with_row_index("post")
        .with_columns(text=text.str.split(_MARK))
    )
    pieces = split.explode("text").filter(_TEXT.str.len_bytes() > 1)
    pieces = pieces.select("post", cut=_TEXT.str.head(1), text=_TEXT.str.slice(1))
    bare = _TEXT.str.replace(rf"^(?:\W|(?:{_CONTRAST}|{_words('and y yet')})[\s,]|{HANDLE})+", "")
    return pieces.with_columns(
        words=_TEXT.str.replace_all(f"{HASHTAG}|{HANDLE}", "").str.count_matches(r"[\p{L}']+"),
        refers_back=bare.str.contains(rf"^{_REFERS_BACK}(?:$|\W)"),
        subject=bare.str.contains(rf"^{_SUBJECT}\s"),
        verb=_TEXT.str.contains(rf"(?:^|\s){_VERB}(?:$|[\s.,!?])"),
    ).collect(engine="streaming")


def _stands_alone(pieces: pl.DataFrame, wanted: AspectList) -> pl.Series:
    """A piece with a verb does, and so does a verdict without one: "lovely nurses"."""
    paused = pl.col("cut") == _PAUSE
    doubtful = (paused | paused.shift(-1)) & ~pl.col("verb") & pl.col("mentions")
    rows = pieces.select(pl.arg_where(doubtful & (pl.col("words") > 1))).to_series()
    verdict = searchable(_TEXT)
    for aspect in wanted.aspects:
        verdict = verdict.str.replace_all(aspect.pattern, " ")
    polarity = for_fragments(load("fast")).predict(pieces[rows].select(verdict).to_series())[
        "polarity"
    ]
    opinionated = np.zeros(pieces.height, np.bool_)
    opinionated[rows.to_numpy()] = (polarity.abs() > _OPINIONATED).fill_null(False).to_numpy()
    return pieces["verb"] | pl.Series(opinionated)


def _starts_a_clause() -> pl.Expr:
    cut, mentions, subject = pl.col("cut"), pl.col("mentions"), pl.col("subject")
    first = pl.col("post").is_first_distinct()
    opens = first | (cut != _PAUSE)

    def so_far(column: pl.Expr) -> pl.Expr:
        """The sum over the pieces before this one, in the sentence of the last of them."""
        total = column.cast(pl.Int64).cum_sum()
        return (total - pl.when(opens).then(total - column).forward_fill()).shift(1)

    long, mentioned_before = pl.col("words") >= _LONG_ENOUGH, so_far(mentions) > 0
    said = so_far(pl.col("whole") | long) > 0
    parts = said & (pl.col("whole") | (long & subject))
    parts &= pl.when(mentions).then(mentioned_before | subject).otherwise(subject)
    continues = ~mentions & pl.col("refers_back")
    outburst = ~mentions & ~subject & pl.col("words").is_between(1, _FRAGMENT)
    outburst |= ~mentions & (pl.col("words") == 0) & ~_TEXT.str.contains("#", literal=True)
    heading = (so_far(pl.col("words")) <= _FRAGMENT) & ~(mentions & mentioned_before)
    heading &= (so_far(pl.col("verb")) == 0) & (so_far(subject) == 0)
    return first | (
        pl.when(cut == _PAUSE)
        .then(parts)
        .when(cut == _TURN)
        .then(~continues)
        .otherwise(~continues & ~outburst & ~heading)
    )
