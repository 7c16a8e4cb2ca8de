"""Running again, following a collection, and collections that do not fit in memory."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import moodline
from moodline import MoodlineError
from moodline.analysis import follow
from moodline.models.pipeline import Pipeline

SUBJECTS = [
    "ferry harbour captain deck ticket crossing sailing cabin anchor tide",
    "bakery bread flour oven loaf crust dough yeast pastry baker",
]
LETTER = "Tell the harbour board to reopen every ferry route before winter comes"


def invented(size, seed=0):
    """With a turn, a campaign, adverts, busy accounts, ties in time, and rows that are twins."""
    random, rows = np.random.default_rng(seed), []
    for number in range(size):
        day = int(random.integers(12))
        mood = "I hate the awful" if random.random() < 0.15 + 0.6 * (day > 5) else "I love the"
        words = " ".join(random.choice(SUBJECTS[number % 2].split(), 4, replace=False))
        odd = [f"{LETTER} {number % 3}", "Masks 30% off! Shop now https://example.org/a", ""]
        rows.append(
            {
                "time": datetime(2021, 3, 1) + timedelta(days=day),
                "author": f"quill{int(size * random.random() ** 3)}" if number % 7 else None,
                "text": odd[number % 3] if number % 10 == 0 else f"{mood} {words}",
                "likes": int(random.integers(9)),
                "place": ["Lima, Peru", "Madrid, España", None][number % 3],
                "paper": str(random.choice(["Bugle", "bugle", "Post"])),
            }
        )
    return pl.DataFrame(rows)


@pytest.fixture
def asked(monkeypatch):
    """The invented posts that reach a model's weights through the main scoring."""
    texts, predict = [], Pipeline.predict

    def counted(model, given):
        texts.extend(text for text in given if model.name == "mine" and "#post" in (text or ""))
        return predict(model, given)

    monkeypatch.setattr(Pipeline, "predict", counted)
    return texts


@pytest.fixture
def mine():
    return replace(moodline.load("fast"), name="mine")


def numbered(size):
    return pl.DataFrame({"text": [f"I love the ferry #post{n}" for n in range(size)]})


def test_other_settings_rescore_nothing_and_new_posts_alone_are_scored(asked, mine, tmp_path):
    moodline.analyze(numbered(20), mine, output=tmp_path, aspects={"boats": ["ferry"]})
    asked.clear()
    moodline.analyze(numbered(20), mine, output=tmp_path, keywords="#post1", set_aside=True)
    moodline.analyze(numbered(20), mine, output=tmp_path, also=mine, aspects={"b": ["ferry"]})
    assert asked == []
    grown = moodline.analyze(numbered(22).reverse(), mine, output=tmp_path)
    assert sorted(asked) == ["I love the ferry #post20", "I love the ferry #post21"]
    scored = moodline.score(numbered(22).reverse(), mine)
    assert_frame_equal(grown.posts[scored.columns], scored)


def test_without_an_output_scores_last_as_long_as_python(asked, mine):
    for title in ("One", "Two"):
        moodline.analyze(numbered(5), replace(mine, version="fleeting"), title=title)
    assert len(asked) == 5


def test_two_studies_share_a_cache(asked, mine, tmp_path):
    for name in ("one", "two"):
        moodline.analyze(numbered(5), mine, output=tmp_path / name, cache=tmp_path / "scores")
    assert len(asked) == 5


def test_a_cache_among_the_inputs_is_not_read_as_posts(tmp_path):
    numbered(3).write_csv(tmp_path / "posts.csv")
    for _ in range(2):
        assert moodline.analyze(tmp_path, "fast", cache=tmp_path / "cache").posts.height == 3


class Rule:
    name, version, classes = "rule", "1", ("negative", "positive")

    def __init__(self, word):
        self.word = word

    def predict(self, texts):
        hits = [self.word in (text or "") for text in texts]
        rows = [(self.classes[hit], 1.0 - hit, 1.0 * hit, 2.0 * hit - 1, "scored") for hit in hits]
        names = ["label", "p_negative", "p_positive", "polarity", "status"]
        return pl.DataFrame(rows, names, orient="row")


def test_a_users_own_class_is_remembered_only_when_asked(tmp_path):
    def liked(posts, word, **options):
        return moodline.analyze(posts, Rule(word), **options).posts["p_positive"].arg_max()

    for options in ({}, {"output": tmp_path / "study"}):
        assert [liked(numbered(3), word, **options) for word in ("#post1", "#post2")] == [1, 2]
    assert liked(moodline.score(numbered(3), Rule("#post1")), "#post2") == 2
    assert [liked(numbered(3), word, cache=tmp_path) for word in ("#post1", "#post2")] == [1, 1]


def test_a_changed_model_is_noticed_even_under_the_same_version(mine, tmp_path):
    gloomy = replace(mine, classify=lambda texts: mine.classify(texts)[:, ::-1])
    labels = [
        moodline.analyze(numbered(3), it, output=tmp_path).posts["label"] for it in (mine, gloomy)
    ]
    assert [each[0] for each in labels] == ["positive", "negative"]


@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".jsonl"])
def test_the_output_of_score_is_not_rescored(command, example, tmp_path, monkeypatch, suffix):
    scored = (tmp_path / "scored").with_suffix(suffix)
    command("score", example, "-o", scored, "-m", "fast")
    direct = moodline.analyze(example, "fast")
    monkeypatch.setattr("moodline.scoring.remembered.Remembered.predict", never)
    assert command("analyze", scored, "-o", tmp_path / "study")[0] == 0
    summary = json.loads((tmp_path / "study/summary.json").read_bytes())
    for key in ("model", "ledger", "shares", "totals", "turn"):
        assert summary[key] == direct.summary[key]


def never(remembered, texts):
    assert not list(texts)
    return remembered.model.predict([])


def test_scores_stand_without_their_model_until_more_are_needed(mine):
    scored = moodline.score(numbered(5), mine)
    study = moodline.analyze(scored)
    assert study.summary["model"]["name"] == "mine"
    assert_frame_equal(study.posts[scored.columns], scored)
    with pytest.raises(MoodlineError, match=r"mine .* --model"):
        moodline.analyze([scored, numbered(6).tail(1)])
    with pytest.raises(MoodlineError, match="Several models"):
        moodline.analyze([scored, moodline.score(numbered(2), "fast")])
    assert moodline.analyze(scored, "fast").summary["model"]["name"] == "fast"


@pytest.mark.parametrize(
    ("column", "value"),
    [("text", "I hate it"), ("label", "negative"), ("label", "Good"), ("p_positive", "n/a")],
)
def test_a_row_that_was_edited_is_scored_again_and_the_edit_is_kept(file, caplog, column, value):
    scored = moodline.score(numbered(3), "fast").cast({column: pl.String})
    scored[0, column] = value
    posts = moodline.analyze(file(scored.write_csv())).posts
    first = "negative" if column == "text" else "positive"
    assert posts["label"].to_list() == [first, "positive", "positive"]
    assert posts["label_original"].equals(scored["label"])
    assert posts["p_positive"].count() == 3
    assert "since they were edited: 1." in caplog.text


def test_posts_that_a_study_set_aside_do_not_count_as_edited(sampled, caplog):
    posts = moodline.analyze(sampled.posts.head(200)).posts
    assert sampled.posts.head(200)["noise"].count()
    assert posts["label"].equals(moodline.score(POSTS.head(200), "fast")["label"])
    assert "label_original" not in posts.columns
    assert "edited" not in caplog.text


def test_scores_saved_with_decimal_commas_stand(file, mine):
    scored = moodline.score(numbered(3), mine)
    posts = moodline.analyze(file(scored.write_csv(separator=";", decimal_comma=True))).posts
    assert_frame_equal(posts[scored.columns], scored)


def test_a_users_own_scored_by_names_no_model():
    own = numbered(2).with_columns(label=pl.lit("glad"), scored_by=pl.Series(["Ana", "Ben"]))
    study = moodline.analyze(own)
    assert study.summary["model"]["name"] == "default"
    assert study.posts["scored_by_original"].to_list() == ["Ana", "Ben"]


def test_following_waits_for_whole_lines_and_scores_each_post_once(asked, mine, tmp_path, caplog):
    lines = numbered(6).write_ndjson().encode()
    growing, half = tmp_path / "posts.jsonl", len(lines) // 2
    growing.write_bytes(lines[: half + 9])
    updates = follow(growing, mine, output=tmp_path / "study", every=0.01)
    assert next(updates).summary["ledger"] == {"read": 3, "scored": 3, "set_aside": {}}
    growing.write_bytes(lines[:-1])
    assert next(updates).summary["ledger"] == {"read": 6, "scored": 6, "set_aside": {}}
    updates.close()
    assert len(asked) == 6
    assert "Of 6 posts" in (tmp_path / "study/report.html").read_text("utf-8")
    assert "broken" not in caplog.text


def test_following_outlasts_a_file_that_is_missing_and_then_empty(tmp_path, monkeypatch, caplog):
    growing, contents = tmp_path / "posts.jsonl", ["", '{"te', '{"text": "Lovely"}\n']
    monkeypatch.setattr("time.sleep", lambda _: growing.write_text(contents.pop(0)))
    assert next(follow(growing, "fast", output=tmp_path / "study")).posts.height == 1
    assert "Waiting" in caplog.text
    assert "not updated" in caplog.text


KILLED = """
import os, sys, moodline
from dataclasses import replace
from moodline.scoring import remembered
remembered.SECONDS = 0
predict = remembered.Remembered.predict
def fatal(self, texts):
    if len(texts):
        predict(self, texts[:7])
        os._exit(9)
    return predict(self, texts)
remembered.Remembered.predict = fatal
moodline.analyze(sys.argv[1], replace(moodline.load("fast"), name="mine"), output=sys.argv[2])
"""


def test_a_killed_run_leaves_its_scores_and_no_result(asked, mine, file, tmp_path):
    posts, folder = file(numbered(10).write_csv()), tmp_path / "study"
    assert subprocess.run([sys.executable, "-c", KILLED, posts, folder]).returncode == 9
    assert [path.name for path in folder.iterdir()] == [".moodline"]
    assert moodline.analyze(posts, mine, output=folder).summary["ledger"]["scored"] == 10
    assert len(asked) == 3
    assert not list(folder.rglob("moodline-work-*"))


def test_damaged_scores_are_made_again(asked, mine, tmp_path):
    first = moodline.analyze(numbered(4), mine, output=tmp_path)
    for path in tmp_path.glob(".moodline/.scores-*/*"):
        assert b"ferry" not in path.read_bytes()
        path.write_bytes(path.read_bytes()[:-20])
    assert moodline.analyze(numbered(4), mine, output=tmp_path).posts.equals(first.posts)
    assert len(asked) == 8


def in_small_parts(patch):
    patch.setattr("moodline.study.stored.IN_MEMORY", 0)
    patch.setattr("moodline.study.stored._PART_BYTES", 1)
    patch.setattr("moodline.evaluation.batches.BATCH", 20)


POSTS = invented(1500)
SAMPLED = {"words", "keywords", "typical_posts", "subjectivity", "turning_points", "turning_posts"}
OPTIONS = {"by": ["paper", "country"], "set_aside": True, "aspects": {"boats": ["ferry", "deck"]}}


@pytest.fixture(scope="module")
def sampled():
    return moodline.analyze(POSTS, "fast", text_sample=1000, **OPTIONS)


@pytest.mark.parametrize(("seed", "parts"), [(0, 1), (1, 3)])
def test_neither_row_order_nor_parts_change_any_result(sampled, monkeypatch, seed, parts):
    shuffled = POSTS.sample(fraction=1, shuffle=True, seed=seed)
    if parts > 1:  # which adds floats up in another order
        in_small_parts(monkeypatch)
    tables = list(shuffled.iter_slices(POSTS.height // parts))
    other = moodline.analyze(tables, "fast", text_sample=1000, **OPTIONS)
    assert other.summary == sampled.summary or parts > 1
    for name, table in sampled.tables.items():
        assert_frame_equal(table, other.tables[name], check_exact=parts == 1, rel_tol=1e-12)
    assert_frame_equal(other.posts, sampled.posts, check_row_order=False)
    assert other.posts["text"].fill_null("").equals(shuffled["text"])


def test_a_sample_changes_no_count_and_the_report_tells_of_it(sampled):
    whole = moodline.analyze(POSTS, "fast", **OPTIONS)
    assert whole.summary["text_sample"] is None
    assert "random sample" not in whole.methods
    assert whole.summary["ledger"]["set_aside"].keys() >= {"advert", "copy_paste"}
    for name in {name for name in whole.tables if "topic" not in name} - SAMPLED - {"sample_posts"}:
        assert_frame_equal(sampled.tables[name], whole.tables[name], check_exact=True)

    size, scored = sampled.summary["text_sample"], sampled.summary["ledger"]["scored"]
    assert 900 < size == sampled.posts["subjectivity"].count() <= 1000 < scored
    assert sampled.tables["topics"].unique("topic")["size"].sum() == scored
    assert sampled.posts["topic"].count() > 1000
    assert f"random sample of {size:,} posts" in sampled.methods
    assert f"random sample of {size:,} of the {scored:,} posts" in sampled.html()


def test_a_study_on_disk_outlasts_a_change_of_directory(monkeypatch, tmp_path):
    in_small_parts(monkeypatch)
    monkeypatch.chdir(tmp_path)
    study = moodline.analyze(numbered(3), "fast", output="study")
    monkeypatch.chdir("study")
    assert study.posts.height == 3


def test_a_study_on_disk_is_saved_pickled_and_cleared_away(monkeypatch, tmp_path):
    in_small_parts(monkeypatch)
    study = moodline.analyze([numbered(3), numbered(4)], "fast", output=tmp_path)
    moodline.analyze(numbered(1), "fast", output=tmp_path)
    study.save(tmp_path)
    assert pl.read_parquet(tmp_path / "posts.parquet").equals(study.posts)
    assert pickle.loads(pickle.dumps(study)).posts.height == 7
    del study
    assert not list(tmp_path.rglob("moodline-work-*"))
