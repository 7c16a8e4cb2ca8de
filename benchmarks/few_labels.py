"""What a few labels buy on TweetEval, with and without self-training, beside the built-in model."""

import numpy as np
import polars as pl

import moodline
from benchmarks.timing import arguments, print_table


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--methods", nargs="+", default=["logistic", "cnn"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[200, 1000, 5000])
    parser.add_argument("--set", default="tweeteval_sentiment", help="a file of labelled/")
    options = parser.parse_args()
    posts = pl.read_parquet(options.data_dir / "labelled" / f"{options.set}.parquet")
    pool, test = posts.filter(split="train").drop("split"), posts.filter(split="test")

    def macro_f1(model: moodline.Model) -> float:
        return 100 * moodline.evaluate(test, model)["macro_f1"]

    rows = []
    for method in options.methods:
        for size in options.sizes:
            runs = []
            for seed in range(options.rounds):
                shuffled = pool.sample(fraction=1, shuffle=True, seed=seed)
                plain, grown = (
                    moodline.train(
                        shuffled[:size], method, test_share=0, seed=seed, unlabelled=rest
                    )
                    for rest in (None, shuffled[size:].select("text"))
                )
                kept = sum(each["kept"] for each in grown.manifest["training"]["self_training"])
                before = macro_f1(plain)
                runs.append((before, macro_f1(grown) - before if kept else 0, kept))
            before, gain, kept = np.mean(runs, axis=0)
            rows.append([method, f"{size:,}", f"{before:.1f}", f"{gain:+.1f}", f"{kept:.1f}"])
    rows.append(["default", "0", f"{macro_f1(moodline.load()):.1f}", "", ""])
    print_table([["Method", "Labels", "Macro-F1", "Self-training", "Rounds kept"], *rows])


if __name__ == "__main__":
    main()
