"""The two networks of `default`: what each starts from, and which posts it learns from."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from tokenizers import Tokenizer

from recipes import data, unigram_pieces, word_pieces

WRITTEN = ["medical", "emoji", "phrasing"]


@dataclass(frozen=True)
class Pass:
    views: dict[str, float]
    """How many times a source's posts are seen."""
    other_views: float
    peak: float
    """Of the learning rates."""
    share: float = 1.0
    """How far the weights move from where the pass began to where it ended."""
    true_shares: str | None = None
    """A labelled set whose posts' probabilities are moved towards its own class shares."""


@dataclass(frozen=True)
class Network:
    name: str
    base: str
    vocabulary: Callable[[str, pl.Series, dict[str, str]], tuple[Tokenizer, np.ndarray]]
    languages: list[str]
    sure: list[float]
    """The probability past which a post leaves each stage. One more stage is kept, as the last."""
    word_rate: float
    passes: list[Pass]

    def posts_of(self, posts: pl.DataFrame) -> pl.DataFrame:
        """Those in its languages, and those with no words."""
        wordless = ~pl.col("text").str.contains(r"\p{L}")
        return posts.filter(pl.col("lang").is_in(self.languages) | wordless)


ENGLISH = Network(
    "english",
    "intfloat/e5-small-v2",
    word_pieces.build,
    ["en", "pcm"],
    sure=[0.75, 0.55],
    word_rate=7e-4,
    passes=[
        Pass(
            {
                **dict.fromkeys(["tweeteval_other", "TwitterAnalysis", "irony"], 3.0),
                **dict.fromkeys(["vaccine_stance", "covid_vaccine"], 3.0),
                **dict.fromkeys(WRITTEN, 6.0),
                "notices": 6.0,
                "covidsenti": 1.0,
                "corona_nlp": 1.0,
                "tweeteval_emoji": 1.0,
            },
            other_views=2.0,
            peak=1.0,
        ),
        # The teacher calls far more vaccine posts negative than people did.
        Pass(
            {"covid_vaccine": 2.0, "pfizer": 0.0, "notices": 6.0, **dict.fromkeys(WRITTEN, 2.0)},
            other_views=0.07,
            peak=0.15,
            true_shares="covid_vaccine",
        ),
    ],
)
BILINGUAL = Network(
    "bilingual",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    unigram_pieces.build,
    ["en", "pcm", "es"],
    sure=[0.75, 0.7, 0.6],
    word_rate=1e-3,
    passes=[
        Pass(data.VIEWS, other_views=1.0, peak=1.0),
        # Opinion about the news, and the written examples.
        Pass(
            {
                **dict.fromkeys(["tweeteval_other", "irony", "vaccine_stance"], 1.0),
                **dict.fromkeys(["umsab", "sent_covid_mx", "covid_vaccine"], 1.0),
                **dict.fromkeys(WRITTEN, 2.0),
                "tweeteval_sentiment": 0.8,
                "TwitterAnalysis": 0.4,
                "covidsenti": 0.25,
                "notices": 6.0,
            },
            other_views=0.15,
            peak=0.35,
            share=0.6,
        ),
        # Spanish, with just enough English to keep it.
        Pass(
            {
                **dict.fromkeys(["covidsenti", "corona_nlp", "pfizer", "vaccine_stance"], 0.04),
                **dict.fromkeys(["sentiment140", "tweeteval_sentiment", "tweeteval_emoji"], 0.08),
                **dict.fromkeys(["tweeteval_other", "covid_vaccine", "naija_pidgin"], 0.08),
                **dict.fromkeys(["Tuits_arg_2019", "Proyecto_BD_2", "TwitterAnalysis"], 0.15),
                **dict.fromkeys(["Twitter-Big-Data-Lab", "socialdisner", "villa_azul"], 0.2),
                **dict.fromkeys(["pln-inco-resources", "SentimentAnalysis"], 1.0),
                **dict.fromkeys(["umsab", "sent_covid_mx", *WRITTEN], 2.0),
                "notices": 4.0,
            },
            other_views=0.7,
            peak=0.5,
            share=0.7,
        ),
    ],
)
NETWORKS = {each.name: each for each in (ENGLISH, BILINGUAL)}


def arguments(description: str | None) -> tuple[argparse.Namespace, Network, Path]:
    """The command line, the network that it names, and that network's work folder."""
    parser = data.arguments(description)
    parser.add_argument("network", choices=NETWORKS)
    options = parser.parse_args()
    return options, NETWORKS[options.network], options.work_dir / options.network
