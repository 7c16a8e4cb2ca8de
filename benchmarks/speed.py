"""Every way of scoring beside its peer, from raw text to result, on the test splits."""

import argparse
import logging
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import polars as pl
import transformers
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import moodline
from benchmarks import checkpoints, gpu, peak, tuned_bert
from benchmarks.models import SETS, held_out
from benchmarks.timing import Row, arguments, print_table, rates, seconds

PIPELINE = "`transformers.pipeline`, BERT-base"
DEFAULT_POSTS, TUNED_POSTS, PIPELINE_POSTS = 4000, 600, 100
SCRIPT = """
import csv, sys
from transformers import pipeline

with open(sys.argv[1], encoding="utf-8", newline="") as file:
    texts = [row["text"] for row in csv.DictReader(file)]
scores = pipeline("text-classification", sys.argv[3], device="cpu")(texts)
with open(sys.argv[2], "w", encoding="utf-8", newline="") as file:
    csv.writer(file).writerows([text, *each.values()] for text, each in zip(texts, scores))
"""


def held_out_texts(data_dir: Path) -> list[str]:
    texts = pl.concat(
        held_out(data_dir, name).filter(lang=lang)["text"] for _, name, lang, _ in SETS
    )
    return texts.unique().sort().shuffle(seed=0).to_list()


def default_rows(texts: list[str], bert: str, options: argparse.Namespace) -> list[Row]:
    model = moodline.load("default")
    notebook = transformers.pipeline("text-classification", bert, device="cpu")
    set_up, tuned = tuned_bert.fastest(bert, options.work_dir, texts)
    runs = {
        "many": (model.predict, texts[:DEFAULT_POSTS]),
        "tuned": (tuned, texts[:TUNED_POSTS]),
        # At its defaults the pipeline takes one post at a time, so this serves both of its rows.
        "pipeline": (lambda posts: list(map(notebook, posts)), texts[:PIPELINE_POSTS]),
        "one": (lambda posts: [model.predict([post]) for post in posts], texts[:PIPELINE_POSTS]),
    }
    rate, work = rates(runs, options.rounds), peak.default_operations(texts[:500])
    lone = f"{1000 / rate['one']:.1f} ms a post"
    return [
        Row("`default`", PIPELINE, 100, rate["many"], rate["pipeline"], work),
        Row(
            "`default`", "the fastest tuned BERT-base", 7, rate["many"], rate["tuned"], work, set_up
        ),
        Row("One post, `default` loaded", PIPELINE, 20, rate["one"], rate["pipeline"], work, lone),
    ]


def fast_rows(texts: list[str], options: argparse.Namespace) -> list[Row]:
    damaged = pl.read_csv(options.data_dir / "papers" / "Corona_NLP_test.csv")["OriginalTweet"]
    model, vader = moodline.load("fast"), SentimentIntensityAnalyzer()

    def lexicon(posts: list[str]) -> pl.DataFrame:
        return pl.DataFrame([vader.polarity_scores(post) for post in posts])

    rows = []
    for path, posts in (("`fast`", texts), ("`fast`, on damaged text", damaged.to_list())):
        rate = rates({"ours": (model.predict, posts), "peer": (lexicon, posts)}, options.rounds + 2)
        rows.append(Row(path, "VADER", 6, *rate.values(), note=f"{len(posts):,} posts"))
    return rows


def process_row(texts: list[str], bert: str, options: argparse.Namespace) -> Row:
    def process(*words: object) -> None:
        subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)

    def ours(posts: Path) -> None:
        with tempfile.TemporaryDirectory() as empty:  # so that there is nothing to resume
            process("-m", "moodline", "score", posts, "-o", Path(empty) / "scored.csv")

    posts, count = options.work_dir / "posts.csv", PIPELINE_POSTS
    pl.DataFrame({"text": texts[:count]}).write_csv(posts)
    script = partial(process, "-c", SCRIPT, posts, options.work_dir / "scored.csv", bert)
    taken = seconds({"ours": partial(ours, posts), "peer": script}, options.rounds)
    return Row(
        f"A whole `moodline score` process, {count} posts",
        "a script with the pipeline",
        8,
        *(count / each for each in taken.values()),
        note=f"{taken['ours']:.2f} s against {taken['peer']:.1f} s",
    )


def cells(row: Row, int8_peak: float) -> list[str]:
    target = f"{row.target:g}x" if row.peer else f"{row.target:,} a second"
    if row.ours is None:
        return [row.path, "unmeasured", row.peer, "", "", target, "", row.note]
    theirs = (f"{row.theirs:,.1f}", f"{row.ours / row.theirs:.1f}x") if row.theirs else ("", "")
    share = f"{row.ours * row.operations / int8_peak:.0%}" if row.operations else ""
    return [row.path, f"{row.ours:,.1f}", row.peer, *theirs, target, share, row.note]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--bert", default=checkpoints.BERT)
    parser.add_argument(
        "--work-dir", type=Path, default=Path("build/speed"), help="keeps the converted BERT"
    )
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    options.work_dir.mkdir(parents=True, exist_ok=True)
    texts = held_out_texts(options.data_dir)
    bert = checkpoints.with_head(options.bert, options.work_dir, texts)
    int8_peak = peak.int8_peak()
    rows = [
        *fast_rows(texts, options),
        *default_rows(texts, bert, options),
        process_row(texts, bert, options),
        *checkpoints.rows(texts, options),
        *gpu.rows(texts, options),
    ]
    header = "Path|Posts a second|Peer|Its posts a second|Ratio|Target|Of the int8 peak|Notes"
    print_table([header.split("|"), *(cells(row, int8_peak) for row in rows)])
    print(f"The processor's peak: {int8_peak / 1e9:,.0f} G int8 operations a second.")


if __name__ == "__main__":
    main()
