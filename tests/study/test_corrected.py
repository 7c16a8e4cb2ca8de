import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import moodline
from moodline.study.accuracy import accuracy
from moodline.study.groups import Grouped
from moodline.study.shares import corrected_shares

CLASSES = np.array(["negative", "neutral", "positive"])


def collection(size=4000, skill=2.0, seed=0):
    """A model that is too cheerful, and ten groups whose true moods differ."""
    random = np.random.default_rng(seed)
    group = random.integers(10, size=size)
    truth = (random.random((size, 1)) > np.c_[0.2 + group * 0.04, np.full(size, 0.8)]).sum(axis=1)
    odds = np.exp(skill * np.eye(3)[truth] + random.normal(size=(size, 3)) + [0, 0, 1])
    chances = odds / odds.sum(axis=1, keepdims=True)
    return pl.DataFrame(
        {
            "id": np.arange(size).astype(str),
            "label": CLASSES[chances.argmax(axis=1)],
            **{f"p_{name}": column for name, column in zip(CLASSES, chances.T, strict=True)},
            "polarity": chances[:, 2] - chances[:, 0],
            "truth": CLASSES[truth],
            "group": group,
        }
    )


def audit_of(posts, size, seed=0):
    return posts.sample(size, seed=seed).select("id", label="truth")


def simulate(posts, by, size=300, audits=150):
    """Coverage, and the mean width."""
    grouped, true = Grouped.of(posts, by), moodline.shares(posts.with_columns(label="truth"), by)
    tables = []
    for seed in range(audits):
        drawn = pl.when(pl.int_range(pl.len()).shuffle(seed) < size).then("truth")
        table = corrected_shares(grouped, posts.select(drawn).to_series())
        tables.append(table.with_columns(true=true["share"]))
    covered, width = pl.col("true").is_between("low", "high"), pl.col("high") - pl.col("low")
    return pl.concat(tables).select(covered.mean(), width.mean()).row(0)


def test_intervals_cover_the_truth_and_a_good_model_narrows_them():
    (good, narrow), (useless, wide) = (simulate(collection(skill=k), None) for k in (2, 0))
    assert 0.93 <= good <= 0.985
    assert 0.93 <= useless <= 0.985
    assert wide == pytest.approx(2 * 1.96 * (0.215 / 300) ** 0.5, rel=0.05)
    assert narrow < 0.7 * wide


def test_groups_that_borrow_cover_their_own_truth():
    assert simulate(collection(), "group", audits=60)[0] >= 0.93


def test_the_estimate_is_that_of_power_tuned_ppi():
    posts = collection().select(
        "id",
        label=pl.when(pl.col("p_negative") > 0.5).then(pl.lit("a")).otherwise(pl.lit("b")),
        p_a="p_negative",
        p_b=1 - pl.col("p_negative"),
        truth=pl.when(truth="negative").then(pl.lit("a")).otherwise(pl.lit("b")),
    )
    seen, unseen = posts[:400], posts[400:]
    y, p = (seen["truth"] == "a").to_numpy(), seen["p_a"].to_numpy()
    weight = np.cov(y, p)[0, 1] / ((1 + 400 / 3600) * posts["p_a"].var())
    expected = weight * unseen["p_a"].mean() + (y - weight * p).mean()
    found = moodline.shares(posts, audit=seen.select("id", label="truth"))
    assert found["share"][0] == pytest.approx(expected, abs=0.002)


@given(st.integers(10, 120), st.sampled_from([None, "group", "id"]), st.integers(0, 10**6))
def test_corrected_shares_are_shares(size, by, seed):
    posts = collection(120, skill=seed % 9, seed=seed)
    table = moodline.shares(posts, by, audit=audit_of(posts, size))
    assert np.allclose(table["share"].to_numpy().reshape(-1, 3).sum(axis=1), 1)
    assert (np.diff(table.select(0.0, "low", "share", "high", one=1.0).to_numpy()) >= 0).all()
    assert table["raw_share"].equals(moodline.shares(posts, by)["share"])
    assert table["audited"].sum() == 3 * size


@pytest.mark.parametrize("by", [None, "group"])
def test_an_audit_of_every_post_gives_the_plain_shares_of_its_labels(by):
    posts = collection(200)
    found = moodline.shares(posts, by, audit=audit_of(posts, 200))
    plain = moodline.shares(posts.with_columns(label="truth"), by)
    assert np.allclose(*(each.select("share", "low", "high") for each in (found, plain)))


def test_each_group_says_how_it_was_corrected(caplog):
    posts = collection().with_columns(large=pl.col("group") > 0)
    table = moodline.shares(posts, "large", audit=audit_of(posts, 200))
    assert table["correction"].to_list() == ["borrowed"] * 3 + ["direct"] * 3
    few = moodline.shares(posts, audit=audit_of(posts, 9))
    assert set(few["correction"]) == {"none"}
    assert few["share"].equals(few["raw_share"])
    assert "not corrected" in caplog.text


def test_rows_that_were_set_aside_do_not_shift_the_audit():
    posts = collection(500).with_columns(status=pl.lit("scored"))
    aside = posts.head(50).with_columns(id="x" + pl.col("id"), label=None, status=pl.lit("empty"))
    audit, mixed = audit_of(posts, 100), pl.concat([aside, posts], how="vertical_relaxed")
    assert moodline.shares(mixed, audit=audit).equals(moodline.shares(posts, audit=audit))


def test_accuracy_is_measured_on_the_audit():
    posts = collection()
    right = posts.sample(200, seed=0).filter(pl.col("label") == pl.col("truth")).height
    found = accuracy(posts, audit_of(posts, 200))
    assert (found["audited"], found["accuracy"]) == (200, right / 200)
    interval = binomtest(right, 200).proportion_ci(method="wilson")
    assert (found["low"], found["high"]) == pytest.approx(interval)
    assert sum(found["confusion"][name][name] for name in CLASSES) == right


def test_the_planned_audit_gives_the_margin():
    posts = collection(8000)
    plan = moodline.labels_needed(posts, [0.2, 0.025, 0.001], audit=audit_of(posts, 300))
    size = plan["labels"][1]
    assert plan["more"].to_list() == [0, size - 300, None]
    table = moodline.shares(posts, audit=audit_of(posts, size, seed=1))
    assert (table["high"] - table["low"]).max() / 2 == pytest.approx(0.025, rel=0.12)
    assert moodline.labels_needed(posts, 0.05)["labels"].item() == 381
    with pytest.raises(moodline.MoodlineError, match=r"0\.03 for 3 points"):
        moodline.labels_needed(posts, 3)


def test_an_audit_removes_a_difference_that_only_the_model_sees():
    posts = collection(6000).with_columns(side=pl.int_range(pl.len()) % 2)
    misread = (pl.col("side") == 1) & (pl.int_range(pl.len()) % 3 == 0)
    posts = posts.select(
        "id", "side", "truth", label=pl.when(misread).then(pl.lit("negative")).otherwise("truth")
    )
    assert moodline.difference(posts, "side", 0)["low"][0] > 0.15
    row = moodline.difference(posts, "side", 0, audit=audit_of(posts, 600)).row(0, named=True)
    assert row["low"] < 0 < row["high"]
    assert row["correction"] == "direct"
