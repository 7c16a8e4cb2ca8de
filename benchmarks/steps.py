"""What each text step does to a method's macro-F1. No test row is read."""

from pathlib import Path

import polars as pl

from benchmarks.timing import arguments, print_table
from moodline.evaluation.labelled import read_labelled
from moodline.models.preparation import STEPS
from moodline.options import Options
from moodline.training.attempts import attempt
from moodline.training.corpus import read_corpus
from moodline.training.learning import task_for
from moodline.training.methods import METHODS
from moodline.training.recipe import language_shares, recipe_for
from moodline.training.settings import Settings
from moodline.training.splits import split

POSTS = 12_000
COLUMNS = ["text", "label", "split", "lang"]
SETS = {
    "TweetEval": (["tweeteval_sentiment"], "en"),
    "SENT-COVID and UMSAB": (["sent_covid_mx", "umsab"], "es"),
    "Corona_NLP": ([], None),
}


def labelled(folder: Path, names: list[str], lang: str | None) -> pl.DataFrame:
    if names:
        posts = pl.concat(
            pl.read_parquet(folder / "labelled" / f"{name}.parquet", columns=COLUMNS)
            for name in names
        )
        posts = posts.filter(pl.col("split") != "test", lang=lang)
    else:
        posts, _ = read_labelled(folder / "papers" / "Corona_NLP_train.csv", Options())
    return posts.select("text", "label").sample(min(POSTS, posts.height), seed=0)


def scores(posts: pl.DataFrame, method: str, changes: list[str]) -> list[float]:
    settings = Settings(test_share=0, val_share=1 / 3)
    corpus = read_corpus(posts, settings, Options())
    part, found = split(corpus, settings).main, []
    for change in changes:
        recipe = recipe_for(
            method, language_shares(part.train["text"]), Settings(steps=change), None
        )
        fitted = attempt(method, task_for(recipe, part, corpus, seed=0), recipe.values({}), None)
        found.append(100 * fitted.validation["macro_f1"])
    return found


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--method", default="logistic")
    parser.add_argument("--steps", nargs="+", default=list(STEPS))
    options = parser.parse_args()
    names = dict.fromkeys(step.split(":")[0] for step in options.steps)
    changes = ["no-" * (name in METHODS[options.method].steps) + name for name in names]
    columns = []
    for sources, lang in SETS.values():
        posts = labelled(options.data_dir, sources, lang)
        usual, *changed = scores(posts, options.method, ["", *changes])
        columns.append([f"{usual:.1f}", *(f"{score - usual:+.1f}" for score in changed)])
    rows = zip(["The usual steps", *changes], *columns, strict=True)
    print_table([[options.method, *SETS], *map(list, rows)])


if __name__ == "__main__":
    main()
