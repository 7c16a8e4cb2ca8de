"""Ray and object storage, both on loopback."""

import os

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import moodline
from benchmarks.loopback import bucket, two_nodes
from moodline import MoodlineError
from moodline.scoring import spool
from moodline.scoring.remote import RemoteFile, expand


@pytest.fixture(scope="module")
def storage(example):
    """Two files that overlap, and one that is not posts."""
    posts = pl.read_csv(example, infer_schema=False)
    files = {
        "a.csv": posts[:150].write_csv(),
        "deep/b.jsonl": posts[100:].write_ndjson(),
        "c.png": "",
    }
    with bucket("study") as system:
        for name, text in files.items():
            with system.open_output_stream(f"study/in/{name}") as file:
                file.write(text.encode())
        yield system, [posts[:150], posts[100:]]


def test_two_nodes_give_one_machines_rows_though_a_worker_dies(storage, tmp_path, monkeypatch):
    class Mortal:
        name, version, chunk = "mortal", "1", 64

        def predict(self, texts):
            if len(texts) and os.getpid() != driver and not died.exists():
                died.touch()
                os._exit(1)
            return moodline.load("fast").predict(texts)

    (system, tables), driver, died = storage, os.getpid(), tmp_path / "died"
    monkeypatch.setattr(spool, "PART_BYTES", 1)
    with two_nodes():
        ledger = moodline.score_file(
            "s3://study/in", "s3://study/out/a.parquet", Mortal(), engine="ray"
        )
    with system.open_input_file("study/out/a.parquet") as file:
        assert_frame_equal(pl.read_parquet(file.read()), moodline.score(tables, Mortal()))
    assert died.exists() and ledger["set_aside"]["duplicate"] >= 50
    assert RemoteFile.at("s3://study/out").inside() == ["a.parquet"]


@pytest.mark.parametrize(
    ("address", "keys"),
    {
        "in/a.csv": ["in/a.csv"],
        "in/": ["in/a.csv", "in/deep/b.jsonl"],
        "in/*.*s*": ["in/a.csv"],
        "in/**/*.*s*": ["in/a.csv", "in/deep/b.jsonl"],
    }.items(),
)
def test_an_object_a_prefix_or_a_pattern(storage, address, keys):
    assert [each.key for each in expand(f"s3://study/{address}")] == keys


@pytest.mark.parametrize(
    ("source", "cause"), [("in/a.csv", "is an input"), ("nothing", "no file of posts")]
)
def test_what_is_refused_in_object_storage(storage, source, cause):
    with pytest.raises(MoodlineError, match=cause):
        moodline.score_file(f"s3://study/{source}", "s3://study/in/a.csv", "fast")
