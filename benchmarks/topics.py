"""Recover known subjects from a mix of collections: moodline.topics beside BERTopic.

Needs `pip install bertopic`. Each post's subject is the collection that it came from.
"""

import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn import metrics

import moodline
from benchmarks.timing import arguments, print_table

# Sources in the distillation pool, and posts from each. Settings were chosen on the design mixes.
MIXES = {
    "design": {
        ("pfizer", "en"): 700,
        ("corona_nlp", "en"): 700,
        ("villa_azul", "es"): 500,
        ("Tuits_arg_2019", "es"): 500,
        ("TwitterAnalysis", "es"): 300,
        ("profner", "es"): 300,
    },
    "design, English": {
        ("pfizer", "en"): 750,
        ("corona_nlp", "en"): 750,
        ("covidsenti", "en"): 700,
        ("tweeteval_emoji", "en"): 750,
    },
    "other collections": {
        ("covidsenti", "en"): 700,
        ("vaccine_stance", "en"): 500,
        ("dashboardTwitterCOVID", "es"): 400,
        ("TFM-Sentiment-analysis-with-tweets", "es"): 400,
        ("Proyecto_BD_2", "es"): 400,
        ("socialdisner", "es"): 400,
        ("analisis-tweets-petro", "es"): 200,
    },
    "close subjects": {
        ("covidsenti", "en"): 750,
        ("vaccine_stance", "en"): 750,
        ("covid_vaccine", "en"): 750,
        ("sentiment140", "en"): 750,
    },
}


def mix(data_dir: Path, name: str) -> pl.DataFrame:
    pool = pl.read_parquet(data_dir / "distillation" / "pool.parquet").sort("text")
    parts = [
        pool.filter(source=source, lang=lang).sample(posts, seed=0)
        for (source, lang), posts in MIXES[name].items()
    ]
    return pl.concat(parts).select("text", "source", label=pl.lit("neutral"))


def quality(truth: pl.Series, found: np.ndarray) -> list[str]:
    """Posts with no topic (-1) count as one more topic."""
    purity = metrics.cluster.contingency_matrix(truth, found).max(axis=0).sum() / len(truth)
    return [
        str(len(set(found) - {-1})),
        f"{np.mean(found == -1):.0%}",
        f"{metrics.normalized_mutual_info_score(truth, found):.2f}",
        f"{metrics.adjusted_rand_score(truth, found):.2f}",
        f"{purity:.2f}",
    ]


def ours(posts: pl.DataFrame, count: int | None = None) -> np.ndarray:
    return moodline.topics(posts, count, per_post=True)["topic"].fill_null(-1).to_numpy()


def bertopic(texts: list[str], count: int) -> tuple[dict[str, np.ndarray], float]:
    """With its defaults and a seed; then cut to `count` topics, with outliers placed."""
    from bertopic import BERTopic

    english = moodline.inspect(pl.DataFrame({"text": texts}))["languages"]["en"] > 0.9 * len(texts)
    model = BERTopic(language="english" if english else "multilingual")
    model.umap_model.random_state = 0
    start = time.process_time()
    found = {"BERTopic": np.array(model.fit_transform(texts)[0])}
    taken = time.process_time() - start
    model.reduce_topics(texts, count + (-1 in model.topics_))
    placed = model.topics_
    if -1 in placed:
        placed = model.reduce_outliers(texts, placed, strategy="c-tf-idf")
    return found | {"BERTopic, told the number": np.array(placed)}, taken


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--mixes", nargs="+", choices=MIXES, default=list(MIXES))
    options = parser.parse_args()
    rows = [["Mix", "Method", "Topics", "No topic", "NMI", "ARI", "Purity", "CPU seconds"]]
    for name in options.mixes:
        posts = mix(options.data_dir, name)
        subjects = posts["source"].n_unique()
        for method, count in {"moodline": None, "moodline, told the number": subjects}.items():
            start = time.process_time()
            found = ours(posts, count)
            taken = time.process_time() - start
            rows.append([name, method, *quality(posts["source"], found), f"{taken:.1f}"])
        theirs, taken = bertopic(posts["text"].to_list(), subjects)
        rows += [
            [name, method, *quality(posts["source"], topics), f"{taken:.0f}"]
            for method, topics in theirs.items()
        ]
    print_table(rows)


if __name__ == "__main__":
    main()
