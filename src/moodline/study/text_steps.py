"""The steps of a study that read the posts' texts.

Topics and the collection's subject are learnt from the sample, and then every post is judged.
"""

import polars as pl

from moodline.errors import MoodlineError
from moodline.options import listing
from moodline.posts.table import ledger
from moodline.study import aspects, findings, lengths, noise, subjectivity, topics, words
from moodline.study.fragments import for_fragments
from moodline.study.noise.marks import Marker
from moodline.study.work import Work


def check_any(scored: pl.DataFrame) -> None:
    rows = ledger(scored)
    if not rows["scored"]:
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in rows["set_aside"].items())
        raise MoodlineError(f"None of the {rows['read']:,} rows could be scored ({reasons}).")


def find_topics(work: Work) -> None:
    sample, settings = work.sample, work.settings
    if settings.set_aside:
        reason = noise.flag_all(sample, listing(settings.off_topic))["reason"]
        sample = sample.narrowed(noise.set_aside(sample.scored, reason))
    work.handed_on["topics"] = topics.find(sample, settings.topics)


def read_every_text(work: Work) -> None:
    marker = Marker(work.sample, listing(work.settings.off_topic))
    found, measures = work.handed_on["topics"], []
    for corpus in work.corpora():
        marker.add(corpus)
        measures.append(lengths.of_rows(corpus).with_columns(found.of_rows(corpus)))
        work.advance(corpus.scored.height / work.scored.height)
    measured = pl.concat(measures)
    work.handed_on |= {"topic": measured["topic"], "lengths": measured.drop("topic")}
    work.handed_on["marks"] = marker.marks()


def flag_noise(work: Work) -> None:
    flags = noise.flag(work.posts, work.handed_on.pop("marks"))
    work.tables |= noise.tables(work.posts, flags, work.show_handles)
    reason, sample = flags["reason"], work.sample
    work.columns.append(reason.alias("noise"))
    if work.settings.set_aside:
        numbers = work.posts.stored.select(*work.score_columns[1:])
        scores = pl.DataFrame([work.scored["label"], *numbers, work.scored["status"]])
        work.posts = work.posts.changed(noise.set_aside(scores, reason))
        check_any(work.scored)
        work.sample = sample.narrowed(noise.set_aside(sample.scored, sample.own(reason)))
    work.facts["ledger"] = rows = ledger(work.scored)
    outcomes = {"scored": rows["scored"], **rows["set_aside"]}
    work.tables["ledger"] = pl.DataFrame({"status": [*outcomes], "rows": [*outcomes.values()]})
    drawn = work.sample.voice_of_rows.count()
    work.facts["text_sample"] = drawn if drawn < rows["scored"] else None


def measure_lengths(work: Work) -> None:
    work.tables |= lengths.tables(work.scored, work.handed_on.pop("lengths"))


def tabulate_topics(work: Work) -> None:
    of_rows = work.handed_on.pop("topic").set(~work.posts.scored, None)
    listed, of_rows = topics.by_size(work.handed_on.pop("topics").table, of_rows)
    if listed.is_empty():
        return
    work.tables["topics"] = table = topics.moods(work.scored, listed, of_rows)
    if work.period:
        work.tables["topic_trend"] = topics.trend(
            work.scored, listed, of_rows, work.period, work.tz
        )
    work.tables["topic_posts"] = topics.examples(work.sample, listed, of_rows, work.show_handles)
    work.columns.append(of_rows)
    work.groups["topic"] = of_rows
    if work.audit:
        described = table.select(table.columns[: table.columns.index("label") + 1])
        work.tables["topics"] = table = described.join(
            work.shares(of_rows), ["topic", "label"], nulls_equal=True, maintain_order="left"
        )
    work.standouts["topics"] = findings.standouts(table, "name")


def judge_aspects(work: Work) -> None:
    if (wanted := work.request.aspects) is None:
        return
    with (
        work.memory.of(work.model) as model,
        work.memory.of(for_fragments(work.model)) as lenient,
    ):
        work.tables |= aspects.tables(
            work.posts, wanted, model, lenient, work.period, work.tz, work.show_handles
        )
    work.standouts["aspects"] = findings.standouts(work.tables["aspects"], "aspect")


def count_words(work: Work) -> None:
    work.tables |= words.tables(work.sample, work.show_handles)


def judge_subjectivity(work: Work) -> None:
    sample = work.sample
    values = subjectivity.of_rows(sample.scored)
    work.tables |= subjectivity.tables(sample.scored, values)
    if sample.rows is not None:
        values = values.clear(work.scored.height).scatter(sample.rows, values)
    work.columns.append(values)
