"""A Hugging Face checkpoint through `--model` on the CPU, beside `transformers.pipeline`."""

import argparse
import logging
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
import torch
import transformers
from sklearn.linear_model import Ridge

import moodline
from benchmarks.timing import Row, arguments, print_table, rates
from moodline.models.classes import rank
from moodline.models.protocol import SENTIMENTS, Model

BERT = "google-bert/bert-base-uncased"
HEAD_POSTS, TIMED_POSTS, PEER_POSTS = 400, 300, 100


def with_head(name: str, work_dir: Path, texts: list[str]) -> str:
    """A classifier with named outputs as it is, or else a copy with a head that imitates `fast`.

    A random head would give every post one label. This one is less sure than a fine-tuned model,
    so rounding changes more of its labels.
    """
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if transformers.AutoConfig.from_pretrained(name).id2label[0] != "LABEL_0":
        return name
    folder = work_dir / f"{Path(name).name}-with-head"
    if (folder / "tokenizer_config.json").exists():
        return str(folder)
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        name, id2label=dict(enumerate(SENTIMENTS)), ignore_mismatched_sizes=True
    )
    (head,) = (each for each in model.modules() if getattr(each, "out_features", 0) == 3)
    seen, posts = [], sorted(texts[-HEAD_POSTS:], key=len)
    head.register_forward_pre_hook(lambda _, given: seen.append(given[0]))
    with torch.no_grad():
        for start in range(0, len(posts), 32):
            model(**tokenizer(posts[start : start + 32], padding=True, return_tensors="pt"))
        wanted = np.log(chances(moodline.load("fast").predict(posts).fill_null(1 / 3)))
        features = torch.cat(seen).numpy()
        fitted = Ridge(features.var(0).sum()).fit(features, wanted)
        head.weight[:], head.bias[:] = torch.tensor(fitted.coef_), torch.tensor(fitted.intercept_)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def chances(scores: pl.DataFrame) -> np.ndarray:
    return scores.select("^p_.*$").to_numpy()


def agreement(ours: pl.DataFrame, theirs: pl.DataFrame, whose: str) -> str:
    same, gaps = ours["label"] == theirs["label"], np.abs(chances(ours) - chances(theirs))
    return (
        f"{same.mean():.1%} of {same.count():,} labels as {whose}, "
        f"mean gap in probability {np.nanmean(gaps):.4f}"
    )


def pipeline(name: str, device: str, **settings: int) -> Callable[[list[str]], pl.DataFrame]:
    notebook = transformers.pipeline("text-classification", name, device=device)
    return lambda posts: pl.DataFrame(notebook(posts, truncation=True, **settings))


def operations(name: str, texts: list[str]) -> float:
    """Multiplications and additions for a mean post, in the layers that run for every token."""
    config = transformers.AutoConfig.from_pretrained(name)
    tokens = transformers.AutoTokenizer.from_pretrained(name)(texts)["input_ids"]
    weights = 12 * config.hidden_size**2 * (config.num_hidden_layers - 1)
    return 2 * weights * float(np.mean([len(each) for each in tokens]))


def rows(texts: list[str], options: argparse.Namespace) -> list[Row]:
    name = with_head(options.bert, options.work_dir, texts)
    timed, checked = texts[:TIMED_POSTS], texts[: getattr(options, "checked", TIMED_POSTS)]
    models = {each: moodline.load(name, device="cpu", precision=each) for each in (None, "int8")}
    runs = {each: (model.predict, timed) for each, model in models.items()}
    rate = rates(runs | {"peer": (pipeline(name, "cpu"), timed[:PEER_POSTS])}, options.rounds)
    checked = sorted(checked, key=len)
    theirs = list(map(_meaning, pipeline(name, "cpu", batch_size=16)(checked)["label"]))

    def same(model: Model) -> str:
        ours = map(_meaning, model.predict(checked)["label"].fill_null(""))
        share = np.mean([one == other for one, other in zip(ours, theirs, strict=True)])
        return f"{share:.1%} of {len(checked):,} labels are the pipeline's"

    usual = "bfloat16" if "bfloat16" in models[None].version else "float32 (no bfloat16 here)"
    return [
        Row(
            f"`{Path(options.bert).name}` through `--model`, {each or usual}",
            "the pipeline on the same checkpoint",
            target,
            rate[each],
            rate["peer"],
            operations(name, timed),
            same(models[each]),
        )
        for each, target in ((None, 6), ("int8", 12))
    ]


def _meaning(label: str) -> int | str:
    return label if (found := rank(label)) is None else found


def posts(data_dir: Path, names: str = "*", split: str | None = None) -> list[str]:
    """The distinct English and Spanish posts of the labelled sets, in a fixed random order."""
    tables = map(pl.read_parquet, sorted((data_dir / "labelled").glob(f"{names}.parquet")))
    found = pl.concat(table.select("text", "lang", "split") for table in tables)
    found = found.filter(
        pl.col("lang").is_in(["en", "es"]), pl.col("split") == split if split else True
    )
    return found["text"].unique().sort().shuffle(seed=0).to_list()


def run(
    parser: argparse.ArgumentParser, measure: Callable[[argparse.Namespace], list[Row]]
) -> None:
    parser.add_argument("--bert", default=BERT, help="a classifier, or an encoder to give a head")
    parser.add_argument("--work-dir", type=Path, help="keeps that head between runs")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        options.work_dir = options.work_dir or Path(scratch)
        found = measure(options)
    cells = [
        [
            row.path,
            f"{row.ours:,.1f}" if row.ours else "unmeasured",
            *((row.peer, f"{row.theirs:,.1f}") if row.theirs else ("", "")),
            f"{row.ours / row.theirs:.1f}" if row.theirs else "",
            row.note,
        ]
        for row in found
    ]
    print_table(
        [["Path", "Posts a second", "Peer", "Its posts a second", "Times", "Notes"], *cells]
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--checked", type=int, default=1000, help="posts whose labels to compare")
    run(parser, lambda given: rows(posts(given.data_dir, "tweeteval_sentiment", "test"), given))


if __name__ == "__main__":
    main()
