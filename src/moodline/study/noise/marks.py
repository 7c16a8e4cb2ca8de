"""What flagging keeps of each part of a collection once its texts are gone: 60 bytes a post."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from moodline.study.corpus import Corpus
from moodline.study.noise.adverts import adverts
from moodline.study.noise.off_topic import OffTopic
from moodline.study.templates import Bags


@dataclass(frozen=True)
class Marks:
    rows: pl.DataFrame
    """Each row's `voice`, and the evidence that it is an `advert` or `off_topic`."""
    words: pl.Series
    """How many each voice has."""
    bags: Bags


class Marker:
    def __init__(self, sample: Corpus, off_topic: list[str]) -> None:
        self._off_topic = OffTopic(sample, off_topic)
        self._rows, self._voices = list[pl.DataFrame](), list[pl.DataFrame]()
        self._words = bytearray()  # grows in place, where joining arrays would take it twice

    def add(self, corpus: Corpus) -> None:
        """The next rows."""
        found = {"advert": adverts(corpus), "off_topic": self._off_topic.evidence(corpus)}
        voice = corpus.voice_of_rows + sum(map(len, self._voices))
        self._rows.append(pl.DataFrame(found).cast(pl.Categorical).with_columns(voice=voice))
        voices = {"hash": corpus.wordings.hash(0), "words": corpus.words, "size": corpus.bags.sizes}
        self._voices.append(pl.DataFrame(voices))
        self._words += corpus.bags.words.tobytes()

    def marks(self) -> Marks:
        """Voices are in the order of their hashes, however the rows were dealt out."""
        voices = pl.concat(self._voices, rechunk=True)
        self._voices.clear()
        order = voices["hash"].arg_sort()
        ranks = voices.drop_in_place("hash").gather(order).rle_id()
        numbers, new = order.clone().scatter(order, ranks), ranks.ne_missing(ranks.shift())
        rows = pl.concat(
            part.with_columns(voice=numbers.gather(part["voice"])) for part in self._rows
        )
        first, sizes = order.filter(new).to_numpy(), voices["size"].to_numpy()
        starts = sizes.cumsum()[first]
        starts -= sizes[first]
        bags = Bags(np.frombuffer(self._words, np.uint16), starts, sizes[first])
        return Marks(rows, voices["words"].gather(first), bags)
