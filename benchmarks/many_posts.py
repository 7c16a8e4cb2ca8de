"""Make a collection of any size from real texts, with duplicates and reposts far apart."""

import gzip
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from moodline.scoring.output import pour

STUDIES = ("pfizer_vaccine_en.csv", "villa_azul_es.csv")
FIRST_ID = 1_366_000_000_000_000_001
_SLICE = 100_000


def real_texts(data: Path) -> pl.Series:
    tables = (pl.read_csv(data / "studies" / name, infer_schema=False) for name in STUDIES)
    return pl.concat(table["text"] for table in tables).drop_nulls().unique(maintain_order=True)


def posts(texts: pl.Series, rows: int, start: int = 0) -> Iterator[pl.DataFrame]:
    """Of 100 rows, 2 copy an earlier row, and 10 repost one: half by its id, half by "RT @".

    The others each have a text of their own, which ends in their number.
    """
    for first in range(start, start + rows, _SLICE):
        row = np.arange(first, min(first + _SLICE, start + rows))
        earlier = (np.random.default_rng(first).random(len(row)) * row).astype(int)
        earlier += np.maximum(0, 12 - earlier % 100)
        own = np.where(row % 100 < 2, earlier, row)
        original = np.where(row % 100 < 12, earlier, row)
        table = pl.DataFrame(
            {"own": own, "original": original, "said": texts.gather(original % len(texts))}
        )
        number, kind = pl.col("own"), pl.col("own") % 100
        text = pl.format("{} {}", "said", "original")
        by_prefix = pl.format("RT @user{}: {}", pl.col("original") % 50_000, text)
        yield table.select(
            id=(FIRST_ID + number * 7919).cast(pl.String),
            created_at=pl.from_epoch(1_500_000_000 + number * 3).dt.strftime("%d/%m/%Y %H:%M:%S"),
            author=pl.format("user{}", number % 50_000),
            text=pl.when(kind.is_between(7, 11)).then(by_prefix).otherwise(text),
            likes=number % 37,
            repost_of=pl.when(kind < 7).then(FIRST_ID + pl.col("original") * 7919).cast(pl.String),
            wave=number % 3,
        )


def write(tables: Iterator[pl.DataFrame], path: Path) -> Path:
    """As .csv, .jsonl, .parquet, a .json array or .txt; any but Parquet may end in .gz."""
    packed = path.suffix == ".gz"
    suffix = path.suffixes[-2 if packed else -1]
    with gzip.open(path, "wb", 1) if packed else path.open("wb") as file:
        if suffix == ".parquet":
            pour(tables, file, suffix)
        for place, table in enumerate(tables):
            if suffix == ".csv":
                text = table.write_csv(include_header=not place)
            elif suffix == ".jsonl":
                text = table.write_ndjson()
            elif suffix == ".json":
                text = ("," if place else "[") + table.write_json()[1:-1]
            else:
                text = table["text"].str.replace_all(r"\s+", " ").str.join("\n").item() + "\n"
            file.write(text.encode())
        file.write(b"]" * (suffix == ".json"))
    return path
