import json

import numpy as np
import polars as pl
import pytest

import moodline
from moodline import MoodlineError
from moodline.labelling.session import label
from moodline.labelling.withholding import withheld


def test_the_export_says_where_each_label_came_from(labels, work):
    seen = work(labels, "review", 4, say=lambda _: "neutral")
    (skipped,) = work(labels, "review", 1, say=lambda _: None)
    corpus = labels.export()
    assert corpus.columns == ["id", "text", "label", "label_source", "audit_digests"]
    assert sorted(corpus.filter(label_source="person", label="neutral")["text"]) == sorted(seen)
    assert corpus.filter(label_source="model").height == 360 - 40 - 5
    assert skipped not in corpus["text"]
    assert labels.export(reviewed_only=True).height == 4


def test_the_most_doubtful_come_first(labels):
    chances = moodline.load("fast").predict(labels._store.queue("review")["text"])
    _, second, first = np.sort(chances.select("^p_.*$").to_numpy()).T
    assert (np.diff(first - second) > -1e-6).all()


def test_an_audit_drawn_after_review_leaves_the_corpus(posts, folder, work, caplog):
    labels = label(posts, folder, "vader")
    work(labels, "review", 20)
    labels.export()
    audited = set(label(None, folder, audit=200)._store.queue("audit")["text"])
    assert "200 of the audit's posts are in an earlier export" in caplog.text
    assert set(labels.export()["text"]) == set(posts["text"]) - audited
    assert labels.status()["audit"]["labelled"] == 0


def test_an_audit_in_another_folder_stays_out_too(posts, tmp_path, command, caplog):
    def audited(folder, among):
        return set(label(among, tmp_path / folder, "vader", audit=20)._store.queue("audit")["text"])

    corpus = label(posts, tmp_path / "corpus", "fast")
    corpus.export()
    label(posts.with_columns(text="Nothing like it, " + pl.col("id")), tmp_path / "other", audit=5)
    assert corpus.export().shape == (360, 4)

    beside = audited("beside", posts[:200].drop("id"))
    assert "20 of the audit's posts are in an earlier export" in caplog.text
    exported = corpus.export()
    assert set(exported["text"]) == set(posts["text"]) - beside
    assert exported["audit_digests"].count() == 20

    far, target = audited("far/away", posts[200:]), tmp_path / "corpus.csv"
    command(
        "label", "-o", corpus._store.folder, "--export", target, "--keep-out", tmp_path / "far/away"
    )
    assert set(pl.read_csv(target)["text"]) == set(posts["text"]) - beside - far
    with pytest.raises(MoodlineError, match="holds no audit"):
        corpus.export(keep_out=corpus)


def test_copies_and_audited_posts_are_counted_apart(posts, folder, caplog):
    caplog.set_level("INFO", "moodline")
    doubled = posts.vstack(posts[:7].with_columns(pl.col("id") + "0"))
    label(doubled, folder, "fast").export()
    assert caplog.messages[-1] == "Left out of the corpus: copies 7."
    label(None, folder, audit=1).export()
    assert caplog.messages[-1] == "Left out of the corpus: copies 7, in the audit 1."


def test_no_copy_of_an_audit_post_is_exported(folder):
    whole = "The night ferry was late again and nobody told us why"
    forms = [
        whole,
        whole.upper() + "!!",
        f"@tern {whole} https://example.org/1",
        f"RT @wren: {whole}",
    ]
    texts = [*forms, *(f"The number {n} bus stops here" for n in range(4))]
    posts = pl.DataFrame({"text": texts})
    label(posts, folder, "fast", count_reposts=True)
    for size in range(1, 5):
        labels = label(None, folder, audit=size)
        in_audit = any("ferry" in text.lower() for text in labels._store.queue("audit")["text"])
        assert sum("ferry" in text.lower() for text in labels.export()["text"]) == (not in_audit)
    assert in_audit


def test_quotations_and_cut_reposts_are_withheld_too():
    whole = "The night ferry was late again and nobody told us why"
    texts = [
        whole,
        f"So true RT @wren: {whole}",
        f"RT @wren: {whole[:34]}…",
        whole[:25] + "st week",
    ]
    posts = pl.DataFrame({"text": texts, "post": [1, 2, 3, 4], "original": [1, 2, 3, 4]})
    assert withheld(posts, 1).to_list() == [1, 2, 3]


def test_balance_keeps_peoples_labels_first(labels, work):
    seen = work(labels, "review", 30, say=lambda _: "positive")
    smallest = labels.export()["label"].unique_counts().min()
    corpus = labels.export(balance=True)
    assert corpus["label"].unique_counts().to_list() == [smallest] * 3
    assert set(seen) <= set(corpus["text"])


def test_new_first_labels_keep_peoples_and_their_classes(posts, folder, work):
    labels = label(posts, folder, "vader")
    work(labels, "review", 3)
    strict = label(None, folder, thresholds=[-1, 1]).export()
    assert strict.filter(label_source="rule", label="neutral").height == 357
    assert strict.filter(label_source="person").height == 3
    with pytest.raises(MoodlineError, match="classes cannot change"):
        label(None, folder, classes=5)


def test_posts_without_ids_get_distinct_ones(posts, folder):
    ids = label(posts.drop("id"), folder, "fast").export()["id"]
    assert ids.str.contains(r"^m\w{6}-\d+$").sum() == ids.n_unique() == 360


def test_nothing_of_the_users_is_overwritten(command, posts, tmp_path, folder):
    source = tmp_path / "posts.csv"
    posts.write_csv(source)
    before = source.read_bytes()
    assert "holds no labels" in command("label", source, "-o", tmp_path, "--status")[2]
    code, output, _ = command("label", source, "-o", folder, "-m", "fast", "--json")
    assert (code, json.loads(output)["review"]["posts"]) == (0, 360)
    assert "is an input" in command("label", "-o", folder, "--export", source)[2]
    assert "Choose another name" in command("label", "-o", folder, "--to-sheet", source)[2]
    assert (
        "other posts" in command("label", source, "-o", folder, "--keywords", "bus", "--status")[2]
    )
    assert source.read_bytes() == before


def test_a_corpus_from_the_command(command, example, folder, tmp_path):
    target = tmp_path / "corpus.csv"
    first = ["--lang", "es", "-m", "spanish", "--classes", "2", "--thresholds", "-0.3,0.3"]
    code, _, notices = command(
        "label", example, "-o", folder, *first, "--export", target, "--balance"
    )
    corpus = pl.read_csv(target)
    assert code == 0
    assert f"Wrote {corpus.height} posts" in notices
    assert corpus.filter(label="positive", label_source="rule").height == corpus.height / 2 > 5


def test_train_reads_the_export_and_drops_a_sheets_audit_rows(labels, tmp_path):
    sheet = labels.to_sheet(tmp_path / "sheet.csv").with_columns(
        label=pl.col("suggestion").fill_null("audited")
    )
    labels.export(tmp_path / "corpus.csv")
    for source in (tmp_path / "corpus.csv", sheet):
        assert moodline.train(source, "logistic").classes == ("negative", "neutral", "positive")


def test_a_later_audit_does_not_take_the_posts_that_were_reviewed_in_random_order(
    posts, folder, work
):
    labels = label(posts, folder, "fast", classes="against,none,favor")
    work(labels, "review", 20, say=lambda _: "favor")
    assert label(None, folder, audit=100).export().height == 20


def test_balance_does_not_prefer_the_posts_that_an_audit_would_draw(posts, folder):
    uneven = posts.filter((pl.col("truth") != "positive") | pl.col("text").str.contains("bus"))
    corpus = label(uneven, folder, "fast").export(balance=True).filter(label="negative")
    audit = label(None, folder, audit=60)._store.queue("audit")
    assert not set(corpus["text"]) & set(audit["text"])
