"""How often a flag is right, on collections other than those that the rules were written on.

Up to 60 flagged texts a reason were model-labelled. The labels name them by a digest.
"""

from hashlib import sha256
from pathlib import Path

import polars as pl

import moodline
from benchmarks.timing import arguments, print_table
from moodline.evaluation.intervals import wilson

FILES = ["Corona_NLP_test.csv", "COVIDSenti-B.csv", "COVIDSenti-C.csv"]
POOLED = [
    "covid_vaccine",
    "sent_covid_mx",
    "profner",
    "COVID-Tweets-EDA",
    "covid-sentiment-analysis",
]


def digests(texts: pl.Series) -> pl.Series:
    return pl.Series("digest", [sha256(text.encode()).hexdigest()[:12] for text in texts])


def flagged(data_dir: Path) -> tuple[pl.DataFrame, int]:
    """The flagged posts, and the number of scored ones."""
    pool = pl.read_parquet(data_dir / "distillation" / "pool.parquet")
    sources = [data_dir / "papers" / name for name in FILES]
    sources += [pool.filter(source=name).select("text") for name in POOLED]
    parts = (moodline.noise(moodline.score(each, "fast"), per_post=True) for each in sources)
    posts = pl.concat(part.filter(status="scored").select("text", "^noise.*$") for part in parts)
    found = posts.drop_nulls("noise")
    return found.with_columns(digests(found["text"])), posts.height


def main() -> None:
    found, total = flagged(arguments(__doc__).parse_args().data_dir)
    labels = pl.read_csv(Path(__file__).with_name("noise_labels.csv"), infer_schema=False)
    rows = [["Reason", f"Flagged, of {total:,}", "Labelled", "Right", "95% interval"]]
    for (reason,), posts in found.sort("noise").group_by("noise", maintain_order=True):
        judged = labels.join(posts, "digest", "semi")
        right = (pl.col("right") == "1").sum()
        low, high = wilson(right, pl.len())
        share, low, high = judged.select(share=right / pl.len(), low=low, high=high).row(0)
        rows.append(
            [
                reason,
                f"{posts.height:,}",
                str(judged.height),
                f"{share:.0%}",
                f"{low:.0%} to {high:.0%}",
            ]
        )
    print_table(rows)


if __name__ == "__main__":
    main()
