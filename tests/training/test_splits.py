from datetime import datetime, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodline import MoodlineError
from moodline.options import Options
from moodline.training.corpus import read_corpus
from moodline.training.settings import Settings
from moodline.training.splits import split


def divided(posts, **chosen):
    corpus = read_corpus(posts, Settings(**chosen), Options())
    return corpus, split(corpus, Settings(**chosen))


def sides(partition, column="text"):
    return [sorted(part[column]) for part in vars(partition).values()]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 161), st.integers(0, 3)), max_size=60), st.integers(0, 99))
def test_copies_stay_together_and_every_row_is_counted(labelled, copies, seed):
    posts = labelled()
    disguises = ["{}", "RT @ana: {}", "{}!! https://example.org/a", "@bo {}"]
    extra = [
        {"text": disguises[how].format(posts["text"][row].upper()), "label": posts["label"][row]}
        for row, how in copies
    ]
    posts = pl.concat([posts, pl.DataFrame(extra, posts.schema)])
    _, splits = divided(posts, seed=seed)
    assert sum(splits.sizes.values()) + sum(splits.left_out.values()) == posts.height
    train, val, test = map(set, sides(splits.main, "group"))
    assert len(train) + len(val) + len(test) == len(train | val | test) == 162
    assert sides(divided(posts.reverse(), seed=seed)[1].main) == sides(splits.main)


def test_a_split_is_stratified_and_follows_the_seed(labelled):
    posts = labelled()[44:]
    main = divided(posts)[1].main
    assert dict(main.test["label"].value_counts().iter_rows()) == {
        "negative": 2,
        "neutral": 11,
        "positive": 11,
    }
    assert sides(main) != sides(divided(posts, seed=1)[1].main)


def test_a_cut_repost_and_a_named_one_stay_with_the_original(labelled):
    long = "the pharmacy on the corner of the square had a queue all the way round the block today"
    rows = [
        {"id": "1", "text": long, "label": "negative"},
        {"id": "2", "text": f"RT @ana: {long[:75]}…", "label": "negative"},
        {"id": "3", "text": "RT @ana: another wording", "label": "negative", "repost_of": "1"},
    ]
    corpus, _ = divided(pl.concat([pl.DataFrame(rows), labelled()], how="diagonal"))
    assert corpus.posts["group"][:3].n_unique() == 1


def test_a_split_by_time_holds_out_the_latest(labelled):
    times = [datetime(2021, 3, 1) + timedelta(hours=hour) for hour in range(161)]
    posts = labelled().sample(fraction=1, shuffle=True, seed=0)
    _, splits = divided(posts.with_columns(time=pl.Series([*times, None])), split_by="time")
    train, val, test = sides(splits.main, "time")
    assert train[-1] < val[0] and val[-1] < test[0]
    assert splits.left_out == {"no time": 1}
    with pytest.raises(MoodlineError, match="No post has a time"):
        divided(posts, split_by="time")


def test_a_test_file_is_used_whole_and_its_copies_do_not_train(labelled):
    _, splits = divided(labelled(), test=labelled()[::9].with_columns(pl.col("label").str.head(3)))
    assert splits.sizes["test"] == 18
    assert splits.left_out == {"copy of a held-out post": 18}


def test_the_files_own_split_is_followed(labelled):
    posts = labelled().with_columns(
        Split=pl.Series(["Train", "train", "", "DEV", "test", "test"] * 27)
    )
    assert divided(posts)[1].sizes == {"train": 81, "val": 27, "test": 54}
    with pytest.raises(MoodlineError, match="also has: holdout"):
        divided(posts.with_columns(pl.col("Split").replace("DEV", "holdout")))


def test_folds_test_each_post_once_and_leave_a_given_test_set_alone(labelled):
    _, splits = divided(labelled(), folds=4)
    assert sorted(text for fold in splits.folds for text in fold.test["text"]) == sorted(
        labelled()["text"]
    )
    assert all(fold.test["label"].n_unique() == 3 for fold in splits.folds)
    test = labelled()[::9]
    for fold in divided(labelled(), folds=3, test=test)[1].folds:
        assert not {text for side in sides(fold) for text in side} & set(test["text"])


def test_audit_posts_and_their_copies_never_train(labelled):
    audit = labelled()[:5].with_columns(purpose=pl.lit("Audit"))
    corpus, _ = divided(pl.concat([labelled(), audit], how="diagonal"))
    assert corpus.left_out == {"audit": 10}


def test_classes_keep_their_names_in_order_of_sentiment(labelled):
    five = ["positive", "very negative", "neutral", "very positive", "negative"]
    posts = labelled(five, ["Positive", "Extremely Negative", "Neutral", "Muy positivo", "neg"])
    posts[0, "label"], posts[1, "label"], posts[2, "text"] = " POSITIVE ", None, "@ana"
    corpus, _ = divided(posts)
    assert corpus.classes == ("Extremely Negative", "neg", "Neutral", "Positive", "Muy positivo")
    assert corpus.left_out == {"empty": 1, "no label": 1}
    assert divided(posts, merge=3)[0].classes == ("negative", "neutral", "positive")
    two = divided(posts, merge=2)[0]
    assert (two.classes, two.left_out["neutral"]) == (("negative", "positive"), 54)


@pytest.mark.parametrize(
    ("names", "chosen", "classes", "ordered"),
    [
        ([-1, 0, 1], {}, ("negative", "neutral", "positive"), True),
        ([0, 1, 2], {}, ("0", "1", "2"), False),
        ([0, 1, 2], {"label_map": "0=neg,1=neu,2=pos"}, ("neg", "neu", "pos"), True),
        (["low", "mid", "high"], {"classes": "Low, mid,high"}, ("low", "mid", "high"), True),
        (["POS", "POS+", "NEG"], {}, ("NEG", "POS", "POS+"), False),
        (["<50", ">50", "50"], {}, ("50", "<50", ">50"), False),
        (["Against", "None", "Favor"], {}, ("Against", "Favor", "None"), False),
        (["negative", "None", "positive"], {}, ("negative", "positive"), True),
        ([-1, 0, 1], {"classes": "-1,0,1"}, ("negative", "neutral", "positive"), True),
    ],
)
def test_what_the_classes_are(labelled, names, chosen, classes, ordered):
    corpus, _ = divided(labelled(names=names), **chosen)
    assert (corpus.classes, corpus.ordered) == (classes, ordered)


def test_a_post_that_is_in_the_file_twice_keeps_its_place_in_the_test_set(labelled):
    posts = labelled().with_row_index("id", 1000).with_columns(split=pl.lit("Training set"))
    twice = pl.concat([posts, posts[::9].with_columns(split=pl.lit("Test set"))])
    _, splits = divided(twice)
    assert sides(splits.main)[2] == sorted(posts["text"][::9])


def test_a_test_file_with_no_labels_is_refused(labelled):
    with pytest.raises(MoodlineError, match="None of the test posts"):
        divided(labelled(), test=labelled().with_columns(label=pl.lit("")))
