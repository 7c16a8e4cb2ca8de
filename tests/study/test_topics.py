import random
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

import moodline
from moodline.study import topics
from moodline.study.corpus import Corpus
from moodline.study.own_tables import scored_texts

SUBJECTS = {
    "ferry": "harbour captain deck ticket timetable storm crossing island pier anchor cabin tide",
    "panadería": "harina horno masa levadura pastel azúcar crema receta trigo miga bollo nata",
    "NHS": "ward nurse surgeon waiting bed triage scan referral porter theatre cast drip",
}


def collection(sizes=(150, 100, 50), shuffled=False):
    chance, rows = random.Random(0), []
    every = " ".join(SUBJECTS.values()).split()
    for number, ((subject, words), size) in enumerate(zip(SUBJECTS.items(), sizes, strict=True)):
        for _ in range(size):
            own = chance.sample(every if shuffled else words.split(), 3)
            text = f"@kit_{len(rows)} the {'' if shuffled else subject} and {', '.join(own)}"
            day = datetime(2021, 3, 1, tzinfo=UTC) + timedelta(days=number)
            rows.append((text, subject, "negative" if number else "positive", day))
    return pl.DataFrame(rows, ["text", "subject", "label", "time"], orient="row")


def test_subjects_are_found_named_and_numbered_by_size():
    found = moodline.topics(collection(), 3, per_post=True)
    assert found["subject", "topic"].unique().sort("topic").rows() == list(
        zip(SUBJECTS, (1, 2, 3), strict=True)
    )
    assert all(name.startswith(subject) for subject, name in found["subject", "topic_name"].rows())


def test_the_posts_decide_how_many_topics_there_are():
    found = moodline.topics(collection(), per_post=True)
    assert found["subject", "topic"].unique().height == found["topic"].n_unique() == 3


def test_words_in_no_pattern_give_no_topics():
    assert moodline.topics(collection(shuffled=True)).is_empty()


def test_size_mood_and_trend():
    table = moodline.topics(collection(), 3).filter(label="positive")
    assert table["size", "share"].rows() == [(150, 1), (100, 0), (50, 0)]
    assert table["size_low"][0] < table["size_share"][0] == 0.5 < table["size_high"][0]
    trend = moodline.topics(collection(), 3, by="day").filter(topic=2, label="negative")
    assert trend["posts", "size_share", "share"].rows() == [(0, 0, None), (100, 1, 1), (0, 0, None)]


def test_typical_posts_are_of_their_topic_and_name_nobody():
    corpus = Corpus.of(scored_texts(collection()))
    found = topics.find(corpus, 3)
    posts = topics.examples(corpus, found.table, found.of_rows(corpus), False)
    assert posts["topic"].unique().to_list() == [1, 2, 3]
    assert all(
        text.startswith(f"@… the {name.split(',')[0]}")
        for name, text in posts["name", "text"].rows()
    )


def test_the_order_of_rows_changes_nothing(example):
    scored = moodline.score(example, "fast")
    forward = moodline.topics(scored, per_post=True)
    assert forward["topic"].n_unique() > 2
    assert forward.equals(moodline.topics(scored.reverse(), per_post=True).reverse())


def test_a_few_posts_have_no_topics():
    few = collection((10, 5, 5))
    assert moodline.topics(few).is_empty()
    assert moodline.topics(few, by="day").is_empty()
    assert moodline.topics(few, per_post=True)["topic"].null_count() == 20


def test_a_users_own_topic_column_is_kept():
    posts = collection().rename({"subject": "Topic"})
    assert moodline.topics(posts, per_post=True)["Topic_original"].equals(posts["Topic"])


@pytest.mark.parametrize("count", [0, 1, 51, 2.5, "3"])
def test_an_impossible_count_is_refused(count):
    with pytest.raises(moodline.MoodlineError, match="2 to 50 topics"):
        moodline.topics(collection(), count)
