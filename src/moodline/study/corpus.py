"""The scored posts as numbered words, made once for every analysis of their text."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.posts.hiding import without_handles
from moodline.posts.patterns import HASHTAG, REPOST_PREFIX, WORD, folded
from moodline.posts.table import SCORED, classes_of
from moodline.study.templates import templates
from moodline.study.terms import Numbers, Terms

_ANY_PHONE = "00000"  # still a number, which can be a sign of an advert
_HIDDEN = r"\[link\]|@…"
# Numbers and punctuation are tokens too, so that no phrase runs across them.
_TOKEN = rf"{HASHTAG}|[0-9]*{WORD}[0-9]*|[0-9]+|[.,;:!?¡¿()|\n\p{{So}}]"


def wording(text: pl.Expr) -> pl.Expr:
    """A text in lower case, without links, handles, or a last word that was cut short."""
    own = text.str.replace(REPOST_PREFIX, " ")
    plain = without_handles(own, _ANY_PHONE).str.replace_all(_HIDDEN, " ")
    plain = plain.str.replace_all(r"#?\w+…", " ")
    plain = plain.str.replace_all("’", "'", literal=True).str.normalize("NFKC")
    return plain.str.to_lowercase().str.replace_all(" {2,}", " ").str.strip_chars()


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

    @classmethod
    def of(cls, scored: pl.DataFrame) -> "Corpus":
        texts = scored.lazy().select(text=pl.when(SCORED).then(wording(pl.col("text"))))
        worded = texts.collect(engine="streaming")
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
        return cls(scored, voice_of_rows, wordings, vocabulary.cast(pl.String), numbers, owners)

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
        return first.with_columns(words=self.count(self.vocabulary.str.contains(r"\p{L}")))

    @cached_property
    def terms(self) -> Terms:
        return Terms.of(self.vocabulary, self.tokens, self.owners)

    @cached_property
    def folded(self) -> pl.Series:
        """The wordings without accents."""
        plain = self.wordings.to_frame().lazy().select(folded(pl.col("text")))
        return plain.collect(engine="streaming").to_series()

    @cached_property
    def plain_words(self) -> tuple[Numbers, Numbers]:
        """As `terms.voices` and `terms.numbers`, without hashtags and phrases."""
        plain = (self.terms.table["kind"] == "word").to_numpy()[self.terms.numbers]
        return self.terms.voices[plain], self.terms.numbers[plain]

    @cached_property
    def templates(self) -> NDArray[np.intp]:
        """For each voice, the first voice that it is a variant of; usually itself."""
        return templates(*self.plain_words, len(self))

    @cached_property
    def originals(self) -> NDArray[np.bool_]:
        """One voice of each template."""
        return np.equal(self.templates, np.arange(len(self)))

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

    def for_rows(self, values: pl.Series) -> pl.Series:
        """From a value for each voice to a value for each row."""
        return values.gather(self.voice_of_rows)
