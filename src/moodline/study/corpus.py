"""The scored posts as numbered words, made once for every analysis of their text."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.posts.hiding import without_handles
from moodline.posts.patterns import HASHTAG, REPOST_PREFIX, WORD, folded
from moodline.posts.strings import ALWAYS_NORMAL
from moodline.posts.table import SCORED, classes_of
from moodline.study.templates import WORDS, Bags, templates
from moodline.study.terms import Numbers, Terms, can_be_term, distinct_pairs, is_word

_ANY_PHONE = "00000"  # still a number, which can be a sign of an advert
_TEXT = pl.col("text")
_HIDDEN = r"\[link\]|@…"
# Numbers and punctuation are tokens too, so that no phrase runs across them.
_TOKEN = rf"{HASHTAG}|[0-9]*{WORD}[0-9]*|[0-9]+|[.,;:!?¡¿()|\n\p{{So}}]"


def wording(texts: pl.Series) -> pl.Series:
    """Each text in lower case, without links, handles, or a last word that was cut short."""
    own = _TEXT.str.replace(REPOST_PREFIX, " ")
    plain = without_handles(own, _ANY_PHONE).str.replace_all(_HIDDEN, " ")
    plain = plain.str.replace_all(r"#?\w+…", " ").str.replace_all("’", "'", literal=True)
    texts = _changed(_changed(texts, plain), _TEXT.str.normalize("NFKC"), f"[^{ALWAYS_NORMAL}]")
    return _changed(texts, _TEXT.str.to_lowercase().str.replace_all(" {2,}", " ").str.strip_chars())


def _changed(texts: pl.Series, change: pl.Expr, having: str | None = None) -> pl.Series:
    """On every core. A slow change is spared the texts that lack the pattern `having`."""
    if having:
        rows = texts.str.contains(having).arg_true()
        return texts.clone().scatter(rows, _changed(texts.gather(rows), change))
    return texts.to_frame("text").lazy().select(change).collect(engine="streaming").to_series()


@dataclass(frozen=True)
class Corpus:
    """A voice is a distinct wording: a text that was pasted a thousand times is one voice.

    Voices and tokens are numbered in alphabetical order, so nothing depends on the order of rows.
    """

    scored: pl.DataFrame
    voice_of_rows: pl.Series
    """Null for a row that was not scored."""
    wordings: pl.Series
    vocabulary: pl.Series
    tokens: Numbers
    """Every token of every voice, in order, as its place in the vocabulary."""
    owners: Numbers
    """The voice that each token is from."""
    rows: pl.Series | None = None
    """If `scored` is a sample: which rows of the whole collection it has."""

    @classmethod
    def of(cls, scored: pl.DataFrame, rows: pl.Series | None = None) -> "Corpus":
        worded = wording(scored.select(pl.when(SCORED).then(_TEXT)).to_series()).to_frame()
        wordings = worded["text"].drop_nulls().unique().sort()
        voices = wordings.to_frame().with_row_index("voice")
        voice_of_rows = worded.join(voices, "text", "left", maintain_order="left")["voice"]

        coded = pl.List(pl.Categorical(pl.Categories.random()))
        found = voices.lazy().select(pl.col("text").str.extract_all(_TOKEN).cast(coded))
        lists = found.collect(engine="streaming").to_series()
        tokens = lists.explode(empty_as_null=False)
        vocabulary = tokens.unique().sort()
        places = np.argsort(vocabulary.to_physical().to_numpy()).astype(np.int32)
        owners = np.repeat(np.arange(len(lists), dtype=np.int32), lists.list.len().to_numpy())
        numbers = places[tokens.to_physical().to_numpy()]
        spelled = vocabulary.cast(pl.String)
        return cls(scored, voice_of_rows, wordings, spelled, numbers, owners, rows)

    def narrowed(self, scored: pl.DataFrame) -> "Corpus":
        """The corpus of the same rows, after more of them have been set aside."""
        still = scored.select(SCORED).to_series()
        kept = self.voices_in(still)
        renumbered = (kept.cumsum() - 1).astype(np.int32)
        return replace(
            self,
            scored=scored,
            voice_of_rows=self.for_rows(pl.Series("voice", renumbered)).set(~still, None),
            wordings=self.wordings.filter(kept),
            tokens=self.tokens[kept[self.owners]],
            owners=renumbered[self.owners[kept[self.owners]]],
        )

    def __len__(self) -> int:
        return len(self.wordings)

    @cached_property
    def classes(self) -> list[str]:
        return classes_of(self.scored)

    @cached_property
    def posts(self) -> pl.DataFrame:
        """The scored posts, earliest first, with their `row`, `voice` and `probability`."""
        chances = [f"p_{name}" for name in self.classes if f"p_{name}" in self.scored.columns]
        posts = self.scored.select(
            *("id", "time", "author", "text", "label"),
            probability=pl.max_horizontal(chances or pl.lit(None, pl.Float32)),
            voice=self.voice_of_rows,
        )
        posts = posts.with_row_index("row").drop_nulls("voice")
        return posts.sort("time", "id", "author", "text", nulls_last=True)

    @cached_property
    def voices(self) -> pl.DataFrame:
        """The earliest post of each voice, in the voices' order, with its number of `words`."""
        first = self.posts.filter(pl.col("voice").is_first_distinct()).sort("voice")
        return first.with_columns(words=self.words)

    @cached_property
    def terms(self) -> Terms:
        return Terms.of(self.vocabulary, self.tokens, self.owners)

    @cached_property
    def folded(self) -> pl.Series:
        """The wordings without accents."""
        return _changed(self.wordings, folded(_TEXT), having=r"[^\x00-\x7f]")

    @cached_property
    def words(self) -> NDArray[np.uint32]:
        """How many each voice has."""
        return self.count(self.vocabulary.str.contains(r"\p{L}")).astype(np.uint32)

    @cached_property
    def bags(self) -> Bags:
        """Without stop words and hashtags."""
        plain = (is_word(self.vocabulary) & can_be_term(self.vocabulary)).to_numpy()[self.tokens]
        hashes = (self.vocabulary.hash(0) % WORDS).cast(pl.Int32).to_numpy()
        voices, words = distinct_pairs(self.owners[plain], hashes[self.tokens[plain]])
        sizes = np.bincount(voices, minlength=len(self))
        return Bags(words.astype(np.uint16), sizes.cumsum() - sizes, sizes.astype(np.int32))

    @cached_property
    def originals(self) -> NDArray[np.bool_]:
        """One voice of each template."""
        return np.equal(templates(self.bags), np.arange(len(self)))

    @cached_property
    def original_counts(self) -> NDArray[np.intp]:
        return self.terms.counts(self.originals)

    def count(self, wanted: pl.Series) -> NDArray[np.intp]:
        """For each voice, how many of its tokens are among those wanted in the vocabulary."""
        return np.bincount(self.owners[wanted.to_numpy()[self.tokens]], minlength=len(self))

    def voices_in(self, rows: pl.Series) -> NDArray[np.bool_]:
        """Which voices these rows hold."""
        chosen = self.voice_of_rows.filter(rows).drop_nulls()
        return np.bincount(chosen.to_numpy(), minlength=len(self)) > 0

    def own(self, values: pl.Series) -> pl.Series:
        """From a value for each row of the whole collection to one for each row here."""
        return values if self.rows is None else values.gather(self.rows)

    def for_rows(self, values: pl.Series) -> pl.Series:
        """From a value for each voice to a value for each row."""
        return values.gather(self.voice_of_rows)
