import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import moodline
from moodline.labelling.audits import match_audit
from moodline.labelling.desk import Desk
from moodline.labelling.verdicts import agreement, verdicts

SCHEMA = {"post": pl.Int64, "person": pl.String, "label": pl.String, "settles": pl.Int64}


def answers(**people):
    rows = [
        (post, person, None if said == "." else said, 0)
        for person, row in people.items()
        for post, said in enumerate(row)
    ]
    return pl.DataFrame(rows, SCHEMA, orient="row")


def test_alpha_by_the_coincidence_matrix():
    table = answers(ana="aabba", luis="abbb.", noor="aa...")
    found = agreement(table)
    # Ten paired values, five of each label. Like pairs weigh 3 + 1 + 2 + 2 = 8.
    assert (found["posts"], found["share"]) == (4, pytest.approx(0.8))
    assert found["alpha"] == pytest.approx(1 - (10 - 1) * 2 / (2 * 5 * 5))


def test_agreement_needs_two_people_and_alpha_two_labels():
    assert agreement(answers(ana="ab", luis="..")) is None
    assert agreement(answers(ana="aa", luis="aa")) == {"posts": 2, "share": 1, "alpha": None}


@given(st.lists(st.text("ab.", min_size=4, max_size=4), min_size=1, max_size=4))
def test_the_commonest_label_stands_and_then_the_earliest(rows):
    found = verdicts(answers(**{str(index): row for index, row in enumerate(rows)}))
    for post, label, disputed, tied in found.rows():
        said = [row[post] for row in rows if row[post] != "."]
        assert label == max(said, key=said.count, default=None)
        assert disputed == (len(set(said)) > 1)
        assert tied == (said.count("a") == said.count("b") > 0)


def test_a_tie_stays_in_the_audit_and_out_of_the_corpus_until_it_is_settled(labels, work, posts):
    scored = moodline.score(posts, "fast")
    for purpose in ("audit", "review"):
        work(labels, purpose, 2, "Ana", lambda _: "negative")
        work(labels, purpose, 1, "Luis", lambda _: "positive")
    audit = match_audit(labels, scored)
    assert (audit.labels.drop_nulls().to_list(), audit.disputed) == (["negative"] * 2, 1)
    assert labels.export(reviewed_only=True).height == 1

    for purpose in ("audit", "review"):
        work(labels, purpose, 1, "Noor", lambda _: "neutral", "disputes")
    audit = match_audit(labels, scored)
    assert (sorted(audit.labels.drop_nulls()), audit.disputed) == (["negative", "neutral"], 0)
    assert sorted(labels.export(reviewed_only=True)["label"]) == ["negative", "neutral"]
    assert labels.status()["audit"]["agreement"]["share"] == 0


def test_work_can_be_shared_out(labels, work):
    first = work(labels, "audit", 3, "Ana")
    assert not set(first) & set(work(labels, "audit", 3, "Luis", pile="shared"))
    assert work(labels, "audit", 3, "Luis") == first


def test_undo_takes_back_only_ones_own_keys_one_at_a_time(labels, work):
    work(labels, "audit", 2, "Ana", lambda _: None)
    work(labels, "audit", 1, "Ana", lambda _: "neutral", "skipped")
    work(labels, "audit", 5, "Luis")
    desk = Desk(labels._store, "audit", "Ana")
    assert desk.view()["skipped"] == 1
    assert (desk.undo(), desk.view()["skipped"]) == (1, 2)
    assert [desk.undo() for _ in range(3)] == [2, 1, None]
    assert labels.status()["audit"]["people"] == {"Luis": 5}
