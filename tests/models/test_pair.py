"""A model of two networks. In the sample, each knows three words, and neither knows the other's."""

import gzip
import os
import shutil
from pathlib import Path

import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import moodline
from moodline import MoodlineError
from moodline.models import pair

SAMPLE = Path(__file__).parent / "format_2" / "transformer-pair"
LABELS = {
    "the bus was annoying": "negative",
    "the bus was pleasant": "positive",
    "hoy el camión es genial": "positive",
    "ya hay horario": "neutral",
    "asco": "negative",  # too short to be sure of its language
    "https://example.org": None,
}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "gift")


@given(st.lists(st.sampled_from(list(LABELS)), max_size=8))
def test_each_post_goes_to_the_network_that_can_read_it(texts):
    found = moodline.load(SAMPLE).predict(texts)["label"]
    assert found.to_list() == [LABELS[text] for text in texts]


@pytest.mark.parametrize("name", pair.NETWORKS)
def test_each_graph_is_inspected(folder, name):
    model = onnx.load_from_string(pair.stored(folder, name)[0])
    model.graph.node.append(onnx.helper.make_node("Loop", [], ["x"]))
    (folder / pair.GRAPH.format(name)).write_bytes(gzip.compress(model.SerializeToString()))
    with pytest.raises(MoodlineError, match="uses the operation 'Loop'"):
        moodline.load(folder)


@pytest.mark.parametrize("name", pair.FILES)
def test_a_file_that_is_cut_short_changed_or_missing_is_named(folder, name):
    whole = (folder / name).read_bytes()
    changed = whole[:40] + bytes([whole[40] ^ 1]) + whole[41:]
    for content in (whole[:-1], changed, None):
        (folder / name).write_bytes(content) if content else (folder / name).unlink()
        with pytest.raises(MoodlineError, match=r"gift is damaged"):
            moodline.load(folder)


def test_a_small_file_cannot_unpack_to_a_huge_one(folder, monkeypatch):
    monkeypatch.setattr(pair, "LARGEST_UNPACKED", 10_000)
    (folder / "english.onnx.gz").write_bytes(gzip.compress(bytes(20_000)))
    with pytest.raises(MoodlineError, match="holds over 10,000 bytes"):
        moodline.load(folder)


@pytest.mark.skipif(os.name == "nt", reason="links need special rights")
@pytest.mark.parametrize("name", pair.FILES)
def test_no_file_may_be_a_link_out_of_the_folder(folder, name):
    (folder / name).symlink_to((folder / name).rename(folder.parent / name))
    with pytest.raises(MoodlineError, match="is a link out of it"):
        moodline.load(folder)
