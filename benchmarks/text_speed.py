"""The time that each text analysis takes, beside the time that scoring takes.

The posts are a sample of the distillation pool; past its size, they are pairs of its texts' halves.
Scoring with `default` is timed on 4,000 of them, and scaled.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

import moodline
from benchmarks.timing import arguments, print_table
from moodline.study import aspect_list, aspects, noise, subjectivity, topics, words
from moodline.study.corpus import Corpus

TIMED = 4000


def collection(data_dir: Path, size: int) -> pl.DataFrame:
    pool = pl.read_parquet(data_dir / "distillation" / "pool.parquet")
    covid = pool.filter(
        pl.col("source").is_in(["corona_nlp", "covidsenti", "pfizer", "villa_azul"])
    )
    texts = covid["text"].sample(size, with_replacement=size > covid.height, seed=0)
    if size > covid.height:
        texts = texts.str.head(70) + " " + texts.shuffle(seed=1).str.tail(70)
    number = pl.int_range(size)
    return texts.to_frame().with_columns(
        author=(number % (size // 2)).cast(pl.String),
        time=pl.lit(datetime(2020, 3, 1, tzinfo=UTC)) + pl.duration(minutes=number % 86_400),
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--posts", type=int, default=100_000)
    parser.add_argument("--aspect-model", default="default")
    options = parser.parse_args()
    scored, taken = moodline.score(collection(options.data_dir, options.posts), "fast"), {}

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        start = time.process_time()
        yield
        taken[name] = time.process_time() - start

    model, some = moodline.load(), scored["text"][:TIMED]
    with timed("Scoring"):
        model.predict(some)
    taken["Scoring"] *= options.posts / len(some)
    with timed("Tokenising"):
        corpus = Corpus.of(scored)
    with timed("Words"):
        words.tables(corpus, False)
    with timed("Noise"):
        noise.tables(corpus, noise.flag(corpus), False)
    with timed("Topics"):
        topics.tables(corpus, topics.find(corpus), "day", "UTC", False)
    with timed("Subjectivity"):
        subjectivity.tables(scored, subjectivity.of_rows(scored))
    with timed("Aspects"):
        aspects.tables(
            scored, aspect_list.load(), moodline.load(options.aspect_model), "day", "UTC", False
        )
    taken["All the analyses"] = sum(taken.values()) - taken["Scoring"]
    rows = [[name, f"{each:.1f}", f"{each / taken['Scoring']:.1%}"] for name, each in taken.items()]
    print_table([["", "CPU seconds", "Of scoring"], *rows])


if __name__ == "__main__":
    main()
