"""The papers' tables, through `compare`. Run it again to resume: finished models are kept."""

import logging
from pathlib import Path
from typing import Any

import polars as pl

import moodline
from benchmarks.timing import arguments, print_table
from moodline.options import Options
from moodline.training.experiment import Experiment
from moodline.training.settings import Settings

CLASSICAL = "gaussian-nb,naive-bayes,logistic,svm,sgd,tree,forest,xgboost"
NETWORKS = "mlp,cnn,lstm,gru,bilstm,bilstm-attention"
METHODS = {
    "corona": f"{CLASSICAL},{NETWORKS},small",
    "covidsenti": "logistic,cnn",
    "sentiment140": "logistic,bilstm-attention,small",
    "sent-covid": f"{CLASSICAL},small",
}


def data(name: str, folder: Path) -> tuple[Any, dict[str, Any]]:
    papers = folder / "papers"
    return {
        "corona": (papers / "Corona_NLP_train.csv", {"test": papers / "Corona_NLP_test.csv"}),
        "covidsenti": ([papers / f"COVIDSenti-{part}.csv" for part in "ABC"], {}),
        "sentiment140": (papers / "sentiment140_100k.parquet", {}),
        "sent-covid": (folder / "labelled" / "sent_covid_mx.parquet", {"merge": 2}),
    }[name]


def thinned(source: Any, given: dict[str, Any], posts: int) -> pl.DataFrame:
    """The same test posts, with this many to train on and a tenth as many to validate."""
    parts = Experiment.prepare(source, Settings(**given), Options()).splits.main
    kept = [parts.train.sample(posts, seed=0), parts.val.sample(posts // 10, seed=0), parts.test]
    return pl.concat(kept).select("text", "label", "split")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--work-dir", type=Path, default=Path("build/papers"))
    parser.add_argument("--sets", nargs="+", choices=METHODS, default=list(METHODS))
    for name in ("methods", "base", "params", "steps"):
        parser.add_argument(f"--{name}", help="as for moodline compare")
    parser.add_argument("--val-share", type=float, default=Settings.val_share)
    parser.add_argument("--train-posts", type=int, help="train on a sample, for a large encoder")
    options = parser.parse_args()
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    logging.getLogger("moodline").setLevel(logging.INFO)
    for name in options.sets:
        source, given = data(name, options.data_dir)
        if options.train_posts:
            source, given = thinned(source, given, options.train_posts), {}
        given |= {key: getattr(options, key) for key in ("base", "params", "steps", "val_share")}
        methods = options.methods or METHODS[name]
        found = moodline.compare(source, methods, options.work_dir / name, **given)
        rows = [
            [
                row["method"],
                *(f"{100 * row[key]:.1f}" for key in ("accuracy", "low", "high", "macro_f1")),
                f"{(row['training_seconds'] or 0) / 60:.1f}",
            ]
            for row in found.summary["methods"]
        ]
        print(f"{name}: {found.summary['posts']}. {found.answer}\n")
        print_table([["Method", "Accuracy", "Low", "High", "Macro-F1", "Minutes"], *rows])


if __name__ == "__main__":
    main()
