"""A model folder from a stranger."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import helper, numpy_helper

import moodline
from moodline import MoodlineError

STORED = Path(__file__).parent


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED / "format_1" / "transformer", tmp_path / "gift")


def refused(folder, cause, text="the bus was pleasant"):
    with pytest.raises(MoodlineError, match=cause) as error:
        moodline.load(folder).predict([text])
    assert str(folder) in str(error.value)
    assert "\n" not in str(error.value)


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes), "utf-8")


@pytest.fixture
def graph(folder):
    """Saves the changes that a function makes to the folder's graph."""

    def change(how):
        model = onnx.load(folder / "model.onnx")
        how(model)
        (folder / "model.onnx").write_bytes(model.SerializeToString())

    return change


@pytest.mark.skipif(os.name == "nt", reason="links need special rights")
@pytest.mark.parametrize("name", ["model.json", "model.onnx", "tokenizer.json"])
def test_a_link_may_point_within_the_folder_and_not_out_of_it(folder, name):
    inside, outside = folder / "moved", folder.parent / name
    (folder / name).rename(inside)
    (folder / name).symlink_to(inside)
    (folder.parent / "shortcut").symlink_to(folder)
    assert moodline.load(folder.parent / "shortcut").name == "sample"
    inside.rename(outside)
    inside.symlink_to(outside)
    refused(folder, f"{name} is a link out of it")


@pytest.mark.skipif(os.name == "nt", reason="no named pipes")
def test_a_pipe_is_not_waited_for(folder):
    (folder / "model.onnx").unlink()
    os.mkfifo(folder / "model.onnx")
    refused(folder, "not an ordinary file")


def test_a_file_past_the_limit_is_not_read(folder, monkeypatch):
    monkeypatch.setattr("moodline.models.folder.LARGEST_WEIGHTS", 100)
    refused(folder, "model.onnx is over the limit")
    monkeypatch.setattr("moodline.models.distrust.LARGEST_JSON", 100)
    refused(folder, "model.json is over the limit")


@pytest.mark.parametrize("place", ["initializer", "constant", "branch"])
def test_weights_are_not_read_from_another_file(folder, graph, place, monkeypatch):
    monkeypatch.chdir(folder.parent)
    Path("private").write_bytes(bytes(72))

    def point_out(model):
        table = model.graph.initializer[0]
        onnx.external_data_helper.set_external_data(table, "private")
        table.ClearField("raw_data")
        if place != "initializer":
            node = helper.make_node("Constant", [], ["table"], value=table)
            if place == "branch":
                branch = helper.make_graph([node], "branch", [], [])
                node = helper.make_node("If", ["axes"], ["table"], then_branch=branch)
            model.graph.node.insert(0, node)
            del model.graph.initializer[0]

    graph(point_out)
    refused(folder, "reads weights from another file")


@pytest.mark.parametrize(
    ("domain", "kind"), [("ai.onnx.contrib", "PyOp"), ("com.microsoft", "EPContext"), ("", "Loop")]
)
def test_only_plain_operations_run(folder, graph, domain, kind):
    graph(lambda model: model.graph.node.append(helper.make_node(kind, [], ["x"], domain=domain)))
    refused(folder, f"uses the operation '{kind}'")


def test_a_small_file_cannot_stand_for_a_huge_tensor(folder, graph):
    one, place = (numpy_helper.from_array(np.zeros(1, kind), "x") for kind in ("f", "q"))
    huge = helper.make_sparse_tensor(one, place, [10**12])
    graph(lambda model: model.graph.sparse_initializer.append(huge))
    refused(folder, "expand")


@pytest.mark.parametrize(
    "change",
    [
        {"window": 10**9},
        {"window": 2},
        {"window": -1},
        {"window": 7.5},
        {"format": 0},
        {"format": "1"},
        {"classes": "abc"},
        {"classes": ["a", "a", "b"]},
        {"classes": [1, 2, 3]},
        {"preparation": ["shouting"] * 1000},
        {"preparation": "links"},
        {"languages": {"en": {"neutral_offset": float("nan")}}},
        {"languages": {"en": {"neutral_offset": 1e9}}},
    ],
)
def test_impossible_settings_are_refused(folder, change):
    edit(folder / "model.json", **change)
    refused(folder, "is damaged")


@pytest.mark.parametrize(
    "change", [{"format": 3, "classes": None}, {"kind": "../../x"}, {"preparation": ["os.system"]}]
)
def test_what_is_unknown_is_taken_for_newer(folder, change):
    edit(folder / "model.json", **change)
    refused(folder, "A newer moodline")


def test_damage_that_only_some_texts_meet_is_named_too(folder):
    stored = json.loads((folder / "tokenizer.json").read_bytes())
    stored["model"]["vocab"]["pleasant"] = 1000
    edit(folder / "tokenizer.json", model=stored["model"])
    refused(folder, "is damaged")


def test_answers_that_are_not_numbers_get_no_label(folder, graph):
    table = numpy_helper.from_array(np.where(np.eye(6, 3, -3), np.nan, 0).astype("f"), "table")
    graph(lambda model: model.graph.initializer[0].CopyFrom(table))
    refused(folder, "not numbers")


def test_a_tokenizer_that_panics_is_named(folder):
    stored = json.loads((folder / "tokenizer.json").read_bytes())["post_processor"]
    edit(folder / "tokenizer.json", post_processor=stored | {"special_tokens": {}})
    refused(folder, "is damaged")


@given(method=st.sampled_from(["logistic", "tree", "bilstm-attention"]), data=st.data())
def test_any_changed_or_lost_byte_of_a_trained_model_is_noticed(tmp_path_factory, method, data):
    folder = shutil.copytree(STORED / "format_2" / method, tmp_path_factory.mktemp("m") / method)
    path = data.draw(st.sampled_from(sorted(set(folder.iterdir()) - {folder / "model.json"})))
    content = path.read_bytes()
    place = data.draw(st.integers(0, len(content) - 1))
    rest = data.draw(st.sampled_from([b"", bytes([content[place] ^ 1]) + content[place + 1 :]]))
    path.write_bytes(content[:place] + rest)
    refused(folder, "is damaged|is refused")
