"""What the page says is what was planted, and what its tables hold."""

import html
import json
import re
from dataclasses import replace

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import moodline
from moodline.report import cloud
from moodline.study import findings

EVENTS = pl.DataFrame({"date": ["2021-03-11", "2022-01-01"], "event": ["Strike", "Far off"]})
FIVE = ("Extremely Negative", "Negative", "Neutral", "Positive", "Extremely Positive")
STANCES = ("against", "none", "favor")


def prose(study):
    """The page's own words: no styles, script or posts."""
    page = re.sub(r"(?s)<(style|script|template|blockquote)\b.*?</\1>", "", study.html())
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


@pytest.fixture(scope="module")
def study(collection, reader):
    return moodline.analyze(
        collection(),
        reader(),
        by="Paper",
        events=EVENTS,
        aspects={"boats": ["ferry", "harbour"], "food": ["bread", "loaf"], "cats": ["cat"]},
        also={"stance": reader(STANCES)},
    )


def test_the_findings_are_what_was_planted(study):
    posts, said = study.posts, " ".join(study.findings)

    def share(rows):
        return f"{(posts.filter(rows)['label'] == 'negative').mean():.0%}"

    late, ferry = pl.col("time").dt.day() >= 11, pl.col("paper") == "ferry"
    assert study.answer.endswith(
        f"around 11 March 2021: the negative share rose from {share(~late)} to {share(late)}."
    )
    assert f"“ferry” were more often negative ({share(ferry)}) than those in “bakery”" in said
    assert f"United Kingdom: {share(pl.col('country') == 'GB')} of the posts were negative" in said
    assert "Mentions of “boats” were more often negative" in said
    assert "In the week from “Strike” (11 March 2021), the negative share" in said
    liked = posts.filter(label="positive")["likes"].sum() / posts["likes"].sum()
    assert f"but drew {liked:.0%} of the likes" in said
    assert f"“against” ({share(pl.lit(True))})" in said
    assert "Never mentioned: cats." in prose(study)
    assert "Fewer than 30 posts in the week" in prose(study)


def test_shuffled_labels_give_no_finding(collection, reader):
    posts = collection().with_columns(pl.col("text").shuffle(1), pl.col("paper").shuffle(2))
    study = moodline.analyze(posts, reader(), by="paper", events=EVENTS)
    assert "no clear difference" in study.answer
    assert [each for each in study.findings if "topic" not in each] == [
        "No listed event stands out for a change in the week that followed.",
        "By paper, no group clearly stands out.",
    ]


def test_a_dip_is_told_as_its_two_turns(example):
    study = moodline.analyze(example, "fast")
    told = " ".join([study.answer, *study.findings])
    assert "Of 2 turning points" in study.answer
    assert re.search(r"4 March 2021\W+the negative share rose", told)
    assert re.search(r"8 March 2021\W+the negative share fell", told)


def test_a_level_that_ended_says_when(collection, reader):
    day = pl.col("time").dt.day()
    raised = day.is_between(11, 15) | ((day > 15) & (pl.int_range(pl.len()) % 2 == 0))
    text = pl.format(
        "{} {}", pl.when(raised).then(pl.lit("alpha")).otherwise(pl.lit("bravo")), "text"
    )
    study = moodline.analyze(collection().with_columns(text=text), reader())
    told = " ".join([study.answer, *study.findings])
    assert "rose from 0% to 100%, until the next turn on 16 March 2021." in told
    assert told.count("until") == 1


def test_turning_points_are_not_denied_where_none_could_be_found(collection, reader):
    brief, steady = (moodline.analyze(collection(400, days=days), reader()) for days in (3, 9))
    assert "No turning point was looked for" in prose(brief)
    assert "Turning points" not in brief.methods
    assert "No turning point was found" in prose(steady)
    assert "Turning points" in steady.methods


def test_the_others_are_all_the_others():
    labels = ["negative"] * 100 + ["positive"] * 100 + ["negative"] * 25
    posts = pl.DataFrame({"label": labels, "paper": ["a"] * 100 + ["b"] * 100 + ["c"] * 25})
    table = moodline.shares(posts, "paper")
    [found] = findings.standouts(table.filter(label="negative"), "paper")
    assert found == {"label": "negative", "share": 1, "group": "a", "rest": 0.2}


def test_the_largest_topic_is_not_taken_for_most_posts(study):
    topics = study.tables["topics"]
    rest = topics.head(1).with_columns(topic=pl.lit(None, topics["topic"].dtype), size_share=0.6)
    tables = study.tables | {"topics": pl.concat([topics.drop_nulls("topic"), rest])}
    assert "fit no topic" not in " ".join(study.findings)
    assert "Most posts (60%) fit no topic." in " ".join(replace(study, tables=tables).findings)


def test_a_title_with_no_characters_in_it_is_saved(collection, reader, tmp_path):
    report = moodline.analyze(collection(20), reader(), title="caf\udce9\uffff").save(tmp_path)
    assert "<h1>caf?</h1>" in report.read_text("utf-8")


def test_the_methods_tell_only_of_what_was_done(study, collection, reader):
    plain = moodline.analyze(collection(20).select("text"), reader()).methods
    for step in ("Turning points", "each event", "Aspects", "Topics", "GeoNames", "“stance”"):
        assert step in study.methods
        assert step not in plain
    assert "clustering by account" in study.methods
    assert "as independent" in plain


def test_an_audit_corrects_the_answer_and_marks_what_it_does_not(collection, reader):
    posts = collection()
    # People find that what the model calls negative is neutral.
    truth = pl.col("kind").replace_strict([0, 1, 2], ["neutral", "neutral", "positive"])
    audit = posts.sample(300, seed=1).select("id", label=truth)
    study = moodline.analyze(posts, reader(), audit=audit, by="paper", margin=0.02)
    summary, neutral = study.summary, (posts["kind"] < 2).mean()
    assert summary["raw_shares"]["negative"]["share"] == (posts["kind"] == 0).mean()
    assert summary["shares"]["neutral"]["share"] == pytest.approx(neutral, abs=0.02)
    assert summary["audit"]["needed"]["margin"] == 0.02
    assert re.match(r"Of 2,000 posts, more were neutral .*, after correcting", study.answer)
    assert "around 11 March 2021: the positive share fell" in study.answer
    assert f"agreed with the audit on {summary['audit']['accuracy']:.0%} of its 300" in prose(study)
    for name in ("shares_by_day", "shares_by_group", "topics", "countries"):
        negative = study.tables[name].filter(label="negative")
        assert negative["share"].max() < 0.1 < negative["raw_share"].min()
    assert "assumes that the model errs there" in study.methods
    assert next(each for each in study.findings if "likes" in each).endswith("uncorrected labels.")
    assert "do not cover the model’s mistakes" not in prose(study)


def test_a_turn_that_the_audit_does_not_confirm_is_not_claimed(collection, reader):
    posts = collection()
    labels = pl.Series(["negative", "neutral", "positive"] * 100)
    study = moodline.analyze(
        posts, reader(), audit=posts.sample(300, seed=1).select("id", label=labels)
    )
    assert study.answer.endswith("but the audit does not confirm a change.")


def test_a_tiny_audit_corrects_nothing_and_says_so(collection, reader):
    posts = collection(200)
    audit = posts.sample(5, seed=1).select("id", label=pl.lit("neutral"))
    study = moodline.analyze(posts, reader(), audit=audit)
    assert "correcting" not in study.answer
    assert "too few to correct" in " ".join(study.findings)
    assert "do not cover the model’s mistakes" in prose(study)


@pytest.mark.parametrize(
    ("classes", "first"),
    [(("neg", "pos"), "negative"), (FIVE, "very negative"), (("ironic", "literal"), "“ironic”")],
)
def test_any_classes_are_called_what_they_are(collection, reader, classes, first):
    study = moodline.analyze(collection(classes=len(classes)), reader(classes))
    assert f"the {first} share rose" in study.answer
    assert ("mood" in prose(study).replace("moodline", "")) == (first != "“ironic”")
    assert ("More negative" in prose(study)) == (first != "“ironic”")


@settings(max_examples=12)
@given(
    posts=st.sampled_from([1, 2, 20, 150]),
    days=st.sampled_from([1, 2, 9, 700]),
    dropped=st.sets(st.sampled_from(["id", "time", "author", "place", "likes"])),
    classes=st.sampled_from([("negative", "positive"), FIVE, STANCES, tuple("abcdefghi")]),
    lang=st.sampled_from(["en", "es"]),
    blank=st.booleans(),
)
def test_little_data_gives_a_whole_page(
    collection, reader, posts, days, dropped, classes, lang, blank
):
    table = collection(posts, len(classes), days).drop(dropped)
    if blank:
        others = pl.exclude("text")
        table = table.with_columns(
            pl.when(pl.int_range(pl.len()) % 3 == 0).then(others).name.keep()
        )
    dated = {"events": EVENTS, "series": EVENTS.select("date", cases=pl.Series([-1.5, 2]))}
    study = moodline.analyze(
        table,
        reader(classes),
        report_lang=lang,
        by="paper",
        aspects={"boats": ["ferry"]},
        also=reader(STANCES),
        **({} if "time" in dropped else dated),
    )
    json.dumps(study.summary, allow_nan=False)
    assert not re.search(r"\b(None|nan|inf)\b(?! stands)|[{}]|\['", prose(study))
    page = study.html()
    links = re.findall(r'(?:href="#|data-posts=")([\w-]+)', page)
    assert set(links) <= set(re.findall(r'id="([\w-]+)', page))
    if posts <= 20:
        assert not {"topics", "countries", "turning_points"} & set(study.tables)
        assert not any(study.summary["standouts"].values())
        assert not study.summary["trend"]


@given(st.lists(st.tuples(st.text("imwñ好", min_size=1, max_size=70), st.integers(1, 999))))
def test_no_words_of_a_cloud_overlap(counts):
    words = cloud.lay_out(sorted(counts, key=lambda each: -each[1]))
    for number, one in enumerate(words):
        assert one.width / 2 <= one.x <= cloud.WIDTH - one.width / 2
        assert all(
            abs(one.x - other.x) >= (one.width + other.width) / 2
            or abs(one.y - other.y) >= (one.size + other.size) / 2
            for other in words[:number]
        )
