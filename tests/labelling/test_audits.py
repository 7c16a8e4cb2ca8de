import numpy as np
import pandas as pd
import polars as pl
import pytest

import moodline
from moodline import MoodlineError
from moodline.labelling.audits import check_audit, match_audit
from moodline.labelling.session import label


@pytest.fixture(scope="module")
def scored(posts):
    return moodline.score(posts, "fast")


def drawn(labels):
    return labels._store.queue("audit")["text"].to_list()


def test_labels_line_up_with_their_posts_and_the_counts_add_up(labels, work, scored):
    seen = work(labels, "audit", 25)
    work(labels, "audit", 3, say=lambda _: None)
    shuffled = scored.sample(fraction=1, shuffle=True, seed=1)
    audit = match_audit(labels, shuffled)
    audited = shuffled.with_columns(audit.labels).drop_nulls("audit")
    assert sorted(audited["text"]) == sorted(seen)
    assert audited["audit"].to_list() == audited["truth"].to_list()
    counts = (audit.drawn, audit.labelled, audit.skipped, audit.pending, audit.unmatched)
    assert counts == (40, 25, 3, 12, 0)


@pytest.mark.parametrize(
    "ids",
    [None, pl.lit("1.366E+18"), pl.int_range(pl.len(), 0, -1)],
    ids=["none", "ruined", "rows"],
)
def test_posts_are_found_without_their_ids(labels, work, posts, ids):
    seen = work(labels, "audit", 10)
    scored = moodline.score(posts.with_columns(id=ids), "fast")
    assert sorted(
        scored.filter(match_audit(labels, scored).labels.is_not_null())["text"]
    ) == sorted(seen)


def test_one_label_stands_for_one_of_many_equal_posts(folder, work):
    posts = pl.DataFrame({"text": ["I love it"] * 30})
    labels = label(posts, folder, audit=5)
    work(labels, "audit", 5, say=lambda _: "positive")
    assert match_audit(labels, moodline.score(posts, "fast")).labels.count() == 5


def test_a_larger_audit_extends_the_smaller_and_a_smaller_changes_nothing(labels, folder):
    first = drawn(labels)
    assert drawn(label(None, folder, audit=90))[:40] == first
    assert len(drawn(label(None, folder, audit=10))) == 90
    assert len(set(drawn(label(None, folder, audit=5000)))) == 360


def test_every_post_is_as_likely_to_be_drawn():
    from moodline.labelling.collection import _shuffled

    posts = moodline.read(pl.DataFrame({"text": [f"post {letter}" for letter in "abcde"]}))
    first = pl.Series([_shuffled(posts, f"{seed:x}")["text"][0] for seed in range(200)])
    assert first.n_unique() == 5
    assert first.unique_counts().is_between(22, 58).all()


def test_the_audit_is_drawn_from_what_analyze_scores(folder):
    texts = ["I love this park", "RT @wren: I love this park", "https://example.org", None]
    texts += [
        "Je ne suis pas du tout contente de cette journée",
        "qué buen día para ti y los tuyos",
    ]
    labels = label(pl.DataFrame({"text": texts}), folder, audit=9)
    assert sorted(drawn(labels)) == [texts[0], texts[5]]


def test_a_part_of_the_collection_may_be_corrected(labels, work, posts):
    seen = work(labels, "audit", 40)
    audit = match_audit(labels, moodline.score(posts, "fast", keywords="monday"))
    inside = sum("Monday" in text for text in seen)
    assert (audit.labelled, audit.unmatched) == (inside, 40 - inside)


def test_an_audit_of_a_part_cannot_correct_the_whole(posts, folder, work, scored):
    labels = label(posts, folder, audit=20, keywords="monday")
    work(labels, "audit", 20)
    with pytest.raises(MoodlineError, match=r"288 of these 360 had no chance.*keywords monday"):
        match_audit(labels, scored)


def test_row_numbers_do_not_make_another_collection_the_same(posts, folder, work):
    numbered = posts.with_columns(id=pl.int_range(pl.len()))
    labels = label(numbered, folder, audit=20)
    work(labels, "audit", 20)
    other = moodline.score(numbered.with_columns(pl.col("text") + " again"), "fast")
    for audit in (labels, numbered.sample(30, seed=0).rename({"truth": "label"})):
        with pytest.raises(MoodlineError, match=r"other posts|another collection"):
            match_audit(audit, other)


def test_review_labels_are_no_audit(posts, folder, work, scored):
    labels = label(posts, folder, "fast")
    work(labels, "review", 5)
    sheet = labels.to_sheet(folder.with_name("sheet.csv"))
    for audit in (labels, labels.export(reviewed_only=True), sheet):
        with pytest.raises(MoodlineError, match="picks posts by uncertainty"):
            check_audit(audit, ["negative", "neutral", "positive"])
    with pytest.raises(MoodlineError, match="355 of these labels came from a rule or a model"):
        match_audit(labels.export(), scored)
    with pytest.raises(MoodlineError, match="a model's own"):
        match_audit(scored.sample(50, seed=0), scored)


def test_a_bare_table_is_tested_for_randomness(scored):
    table = scored.select("id", sure=pl.max_horizontal("^p_.*$"), label="truth")
    for seed in range(5):
        assert match_audit(table.sample(60, seed=seed), scored).labelled == 60
    with pytest.raises(MoodlineError, match="less sure"):
        match_audit(table.bottom_k(60, by="sure"), scored)
    only_doubtful = table.with_columns(pl.when(pl.col("sure").rank() < 60).then("label"))
    with pytest.raises(MoodlineError, match="less sure"):
        match_audit(only_doubtful, scored)
    with pytest.raises(MoodlineError, match="not a random sample"):
        match_audit(table.filter(label="positive"), scored.drop("^p_.*$"))


def test_classes_must_cover_the_models(posts, tmp_path, work, scored):
    two, five = (label(posts, tmp_path / str(n), audit=5, classes=n) for n in (2, 5))
    work(two, "audit", 5, say=lambda _: "positive")
    work(five, "audit", 5, say=lambda _: "very positive")
    assert set(match_audit(five, scored).labels) == {"positive", None}
    with pytest.raises(MoodlineError, match=r"classes \(negative, positive\) are not the model's"):
        match_audit(two, scored)


def test_an_audit_with_no_label_is_refused(labels, scored):
    with pytest.raises(MoodlineError, match="has a label yet"):
        match_audit(labels, scored)


def test_a_file_is_read_as_people_save_it(file, scored):
    ids = scored["id"]
    rows = f"'{ids[0]};Negativo\n\nx{ids[4]};NEU\n{ids[5]};skip\n{ids[6]};\n5;positivo\n"
    audit = match_audit(file(f"Auditoría\nID;Etiqueta\n{rows}".encode("cp1252")), scored)
    assert audit.labels.head(7).to_list() == ["negative", None, None, None, "neutral", None, None]
    assert (audit.drawn, audit.skipped, audit.pending, audit.unmatched) == (5, 1, 1, 1)


def test_pandas_and_whole_numbers_will_do(scored):
    table = pl.DataFrame({"id": np.array([int(scored["id"][2])]), "label": ["positive"]})
    assert match_audit(pd.DataFrame(table.to_dicts()), scored).labels.arg_max() == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,label\n1.366E+18,positive\n", "lost digits"),
        ("id,label\n12,positive\n", "Do the ids match"),
        ("id,label\n12,hapy\n", "'hapy' of 12 is not one of"),
        ("id,mood\n12,positive\n", "columns id and label"),
    ],
)
def test_a_fault_in_a_file_is_named(file, scored, content, message):
    with pytest.raises(MoodlineError, match=message):
        match_audit(file(content), scored)


def test_an_id_of_several_posts_is_refused(posts):
    scored = moodline.score(posts.with_columns(id=pl.int_range(pl.len()) % 100), "fast")
    with pytest.raises(MoodlineError, match="belongs to several"):
        match_audit(pl.DataFrame({"id": [3], "label": ["neutral"]}), scored)


@pytest.mark.parametrize(
    "ids",
    [
        pl.int_range(pl.len()).cast(pl.Float64),
        pl.int_range(pl.len()) * 1000 + 1366 * 10**15,
        "x" + pl.col("id"),
    ],
    ids=["floats", "round", "shielded"],
)
def test_ids_that_are_the_same_on_both_sides_match(scored, ids):
    table = scored.select("label", "truth", id=ids)
    assert match_audit(table.select("id", label="truth").sample(40, seed=0), table).labelled == 40


def test_posts_without_ids_are_named_as_the_cause(scored):
    with pytest.raises(MoodlineError, match="ids such as '3', and the posts have none"):
        match_audit(pl.DataFrame({"id": [3], "label": ["neutral"]}), scored.with_columns(id=None))


def test_skipping_the_hard_posts_does_not_make_an_audit_look_picked(scored):
    hard = pl.max_horizontal("^p_.*$").rank("ordinal") <= 80
    table = scored.sample(200, seed=0).select(
        "id", label=pl.when(hard).then(pl.lit("skip")).otherwise("truth")
    )
    audit = match_audit(table, scored)
    assert (audit.labelled, audit.skipped) == (120, 80)


def test_users_own_purpose_and_source_are_not_taken_for_review(scored):
    table = scored.sample(40, seed=0).select(
        "id", label="truth", purpose=pl.lit("thesis"), label_source=pl.lit("Ana")
    )
    assert match_audit(table, scored).labelled == 40


def test_the_persons_column_is_found_in_rows_of_a_scored_table(scored):
    rows, said = scored.sample(30, seed=0), pl.lit("positive")
    for name in ("label", "label_original", "gold"):
        audit = match_audit(rows.with_columns(said.alias(name)), scored)
        assert set(audit.labels) == {"positive", None}
    with pytest.raises(MoodlineError, match="a model's own"):
        match_audit(rows.drop("polarity"), scored)
    with pytest.raises(MoodlineError, match="label and label_original differ"):
        match_audit(rows.with_columns(label=said, label_original="label"), scored)


def test_odd_labels_are_pointed_out(scored, caplog):
    rows = scored.sample(120, seed=0).select("id", "label")
    match_audit(rows, scored.drop("text"))
    assert "Every label of the audit is the model's" in caplog.text
    match_audit(rows.with_columns(pl.col("label").replace("neutral", "pos")), scored.drop("text"))
    assert "No label of the audit is neutral" in caplog.text


def test_none_is_an_answer_where_it_is_a_class():
    stances = pl.DataFrame({"id": [1, 2, 3], "label": ["against", "none", "favor"]})
    table = stances.with_columns(pl.col("label").str.to_titlecase())
    assert match_audit(table, stances).labels.to_list() == ["against", "none", "favor"]
