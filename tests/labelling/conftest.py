import itertools

import polars as pl
import pytest

from moodline.labelling.desk import Desk
from moodline.labelling.session import label
from moodline.labelling.store import Store

OPINIONS = {
    "negative": ["I hate the awful", "So angry about the terrible", "What a horrible, useless"],
    "neutral": ["They have moved the", "Here is the address of the", "Ask at the desk for the"],
    "positive": ["I love the wonderful", "So happy with the great", "Thanks for the lovely"],
}
THINGS = ["clinic", "queue", "bus", "market", "library", "ferry", "school", "park"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]


@pytest.fixture(scope="session")
def posts():
    """360 model-written posts with long ids, and in `truth` what a person would say of each."""
    rows = [
        (f"{opening} {thing} on {day}", truth)
        for day, thing in itertools.product(DAYS, THINGS)
        for truth, openings in OPINIONS.items()
        for opening in openings
    ]
    table = pl.DataFrame(rows, ["text", "truth"], orient="row")
    return table.with_columns(id=(pl.int_range(pl.len()) * 7 + 1366000000000000001).cast(pl.String))


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "labels"


@pytest.fixture
def labels(posts, folder):
    """First labels to review, and an audit of 40."""
    return label(posts, folder, "fast", audit=40)


@pytest.fixture
def work(posts):
    """Label the next posts as a person would on the page, and give their texts."""
    truths = dict(posts.select("text", "truth").rows())

    def press(labels, purpose, count, person="Ana", say=truths.get, pile="new"):
        desk, texts = Desk(Store(labels._store.folder), purpose, person, pile), []
        for _ in range(count):
            post = desk.view()["post"]
            desk.answer(post["number"], say(post["text"]))
            texts.append(post["text"])
        return texts

    return press
