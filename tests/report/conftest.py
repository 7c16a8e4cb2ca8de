"""Invented collections whose right answers are known, and a model that reads them off."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from moodline.models.pipeline import Pipeline

MOODS = ("negative", "neutral", "positive")
MARKS = ("alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel", "india")
SUBJECTS = {
    "ferry": "ferry harbour captain deck ticket crossing sailing cabin anchor tide",
    "bakery": "bakery bread flour oven loaf crust dough yeast pastry baker",
}
PLACES = ("Lagos, Nigeria", "London, UK", "Madrid, España", "she/her")


@pytest.fixture(scope="session")
def reader():
    """A model that gives a post the class whose mark is its first word."""

    def make(classes=MOODS, name="reader"):
        def classify(texts):
            marks = texts.str.extract(r"(\w+)").replace_strict(MARKS, range(len(MARKS)), default=0)
            chances = np.eye(len(classes), dtype=np.float32)[marks.to_numpy() % len(classes)]
            return chances * 0.7 + 0.3 / len(classes)

        return Pipeline(name, "1", tuple(classes), (), classify)

    return make


@pytest.fixture(scope="session")
def collection():
    """The first class jumps on 11 March, and is commoner in London and in posts on the ferry."""

    def make(posts=2000, classes=3, days=20, seed=0):
        random, rows = np.random.default_rng(seed), []
        for number in range(posts):
            day, subject = number * days // posts, random.choice(list(SUBJECTS))
            place = random.choice(PLACES)
            first = 0.05 + 0.3 * (day >= 10) + 0.25 * (subject == "ferry") + 0.3 * ("UK" in place)
            kind = 0 if random.random() < first else random.integers(1, classes)
            words = " ".join(random.choice(SUBJECTS[subject].split(), 6, replace=False))
            rows.append(
                {
                    "id": f"p{number}",
                    "time": datetime(2021, 3, 1, 8) + timedelta(days=day, minutes=number % 500),
                    "author": f"quill{random.integers(posts)}",
                    "text": f"{MARKS[kind]} {words} @quill_{number} day{day + 1}.",
                    "place": str(place),
                    "likes": int(random.integers(10)) * (9 if kind == classes - 1 else 1),
                    "paper": str(subject),
                    "kind": int(kind),
                }
            )
        return pl.DataFrame(rows)

    return make
