"""How many of the countries given to 300 locations of Corona_NLP are right.

place_labels.csv holds a row number and a model-labelled country for each: empty where the text
names no place, or none within one country.
"""

import logging
import time
from pathlib import Path

import polars as pl

import moodline
from benchmarks.timing import arguments, print_table
from moodline.study.places import locate


def main() -> None:
    folder = arguments(__doc__).parse_args().data_dir
    logging.disable(logging.WARNING)
    posts = moodline.read(folder / "papers" / "Corona_NLP_train.csv")
    labels = pl.read_csv(Path(__file__).with_name("place_labels.csv"))
    start = time.process_time()
    located = locate(posts)
    seconds = time.process_time() - start
    given, true = located["country"].gather(labels["row"]), labels["country"]
    right, found = (given == true).sum(), (given.is_not_null() & true.is_not_null()).sum()
    print_table(
        [
            ["Measure", "Result"],
            [
                "Countries that are right",
                f"{right} of {given.count()}, {right / given.count():.1%}",
            ],
            ["Real places that get one", f"{found} of {true.count()}, {found / true.count():.1%}"],
            [f"CPU seconds for {posts.height:,} posts, loading included", f"{seconds:.2f}"],
        ]
    )


if __name__ == "__main__":
    main()
