"""`score_file`: what it writes, and how it takes up a run that was cut short."""

import errno
import io
import itertools
import json
import sys
from dataclasses import dataclass, field

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import moodline
from moodline import MoodlineError
from moodline.options import Options
from moodline.scoring import job, store
from moodline.scoring.spool import spool
from tests.sources.test_tables import written

TEXTS = ["I love it", "@ana =awful", "RT @ben: I love it", "'@so good", "I love it", "", "Meh"]
POSTS = written(
    [["id", "text", "=wave"], *([10**18 + 1 + row % 6, TEXTS[row], "-x"] for row in range(7))]
)


@dataclass
class Counting:
    """The fast model, which notes its texts, and can be made to stop after so many calls."""

    version: str = "1"
    calls_left: int = 1000
    name: str = "counting"
    classes: tuple = ("negative", "neutral", "positive")
    chunk: int = 2
    texts: list = field(default_factory=list)

    def predict(self, texts):
        if len(texts) and not self.calls_left:
            raise KeyboardInterrupt
        self.calls_left -= bool(len(texts))
        self.texts += list(texts)
        return moodline.load("fast").predict(texts)


@pytest.fixture
def posts(file, small):
    return file(POSTS)


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out" / "scored.parquet"


def cut_short(posts, output, **options):
    model = Counting(calls_left=1)
    with pytest.raises(KeyboardInterrupt):
        moodline.score_file(posts, output, model, **options)
    assert not output.exists()
    return model.texts


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_its_output_reads_back_with_its_texts_and_scores(posts, output, suffix):
    whole, model = moodline.score(posts, Counting()), Counting()
    moodline.score_file(posts, output.with_suffix(suffix), Counting())
    with spool(output.with_suffix(suffix), Options()) as stored:
        assert_frame_equal(pl.concat(stored.scored(model, reuse=True)), whole, check_exact=True)
    assert model.texts == []


def test_another_models_scores_are_not_reused(posts):
    scored, model = moodline.score(posts, Counting()), Counting(version="2")
    with spool(scored, Options()) as stored:
        assert "label_original" in pl.concat(stored.scored(model, reuse=True))
    assert len(model.texts) == stored.new_texts > 0


def test_a_resumed_run_scores_no_text_twice_and_leaves_only_its_output(posts, output):
    before, model = cut_short(posts, output), Counting()
    moodline.score_file(posts, output, model)
    assert before
    assert sorted(before + model.texts, key=str) == sorted(
        moodline.read(posts).filter(pl.col("status").is_null())["text"].unique(), key=str
    )
    assert list(output.parent.iterdir()) == [output]


def test_a_disk_that_fills_again_and_again_gives_the_same_file(posts, output, monkeypatch):
    """Each run gets a few writes further than the last, and the disk is full again."""
    clean = output.with_name("clean.parquet")
    moodline.score_file(posts, clean, "fast")
    for runs in itertools.count():
        room = iter(range(9 + runs % 2))

        def flush(_, room=room):
            if next(room, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(store.os, "fsync", flush)
        try:
            moodline.score_file(posts, output, "fast")
            break
        except OSError as error:
            assert "Make room" in str(error) and not output.exists() and runs < 20
    assert runs > 2 and output.read_bytes() == clean.read_bytes()


@pytest.mark.parametrize("suffix", [".parquet", ".csv"])
def test_a_disk_that_fills_during_the_output_keeps_the_earlier_one(
    posts, file, monkeypatch, suffix
):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    output, pour = file("earlier", f"scored{suffix}"), job.pour
    monkeypatch.setattr(job, "pour", lambda tables, _, kind: pour(tables, Full(), kind))
    with pytest.raises(OSError, match="Make room"):
        moodline.score_file(posts, output, "fast")
    assert output.read_text() == "earlier"


@pytest.mark.parametrize("change", ["input", "model", "options"])
def test_a_change_is_noticed(posts, output, change, caplog):
    cut_short(posts, output)
    posts.write_text(POSTS.replace("love", "hate") if change == "input" else POSTS, newline="")
    version, options = "2" if change == "model" else "1", {"count_reposts": change == "options"}
    moodline.score_file(posts, output, Counting(version), **options)
    assert f"the {change} changed" in caplog.text
    assert_frame_equal(pl.read_parquet(output), moodline.score(posts, Counting(version), **options))


def test_standard_input_resumes_too(small, output, monkeypatch, caplog):
    caplog.set_level("INFO")
    for run in (cut_short, lambda *names: moodline.score_file(*names, Counting())):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(POSTS.encode())))
        run("-", output)
    assert "Resuming" in caplog.text and pl.read_parquet(output).height == len(TEXTS)


def test_a_second_run_on_one_output_is_refused_and_does_no_harm(posts, output):
    class Rival(Counting):
        def predict(self, texts):
            with pytest.raises(MoodlineError, match="Another run is writing"):
                moodline.score_file(posts, output, "fast")
            return super().predict(texts)

    moodline.score_file(posts, output, Rival())
    assert_frame_equal(pl.read_parquet(output), moodline.score(posts, Counting()))


def test_a_newer_versions_unfinished_run_is_left_alone(posts, output, file):
    manifest = file(json.dumps({"format": 99}), "out/.scored.parquet.partial/job")
    with pytest.raises(MoodlineError, match="newer moodline"):
        moodline.score_file(posts, output, "fast")
    assert manifest.exists()


def test_standard_input_is_not_overwritten(posts, monkeypatch):
    with posts.open() as piped, pytest.raises(MoodlineError, match="is an input"):
        monkeypatch.setattr(sys, "stdin", piped)
        moodline.score_file("-", posts, "fast")
