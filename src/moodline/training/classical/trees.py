"""A tree, a forest or boosted trees, saved as one ONNX tree ensemble."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from moodline.errors import optional
from moodline.evaluation.metrics import Labels, Numbers
from moodline.models.bag import Bag
from moodline.models.pipeline import Matrix
from moodline.training.classical.vectors import fit_bag, matrix
from moodline.training.task import Params, Task

_FLOOR = 0.01  # added to a vote share, so that no class is impossible
_PATIENCE = 20


@dataclass(frozen=True)
class Tree:
    """By node. A leaf has no left child (-1)."""

    feature: Labels
    threshold: Numbers
    left: Labels
    right: Labels
    absent_goes_left: NDArray[np.bool_]
    values: Numbers
    """By node and class."""


@dataclass(frozen=True)
class FittedTrees:
    bag: Bag
    trees: list[Tree]
    votes: bool
    """Whether the trees' sum is a share of votes, or a logit already."""
    summed: Callable[[sparse.csr_matrix], Numbers]
    record: dict[str, Any] = field(default_factory=dict)

    def logits(self, texts: pl.Series) -> Matrix:
        sums = self.summed(matrix(self.bag, texts))
        return np.asarray(np.log(sums + _FLOOR) if self.votes else sums, np.float32)

    def save(self, folder: Path, temperature: float) -> dict[str, Any]:
        every = {
            name: np.concatenate([vars(tree)[name] for tree in self.trees])
            for name in vars(self.trees[0])
        }
        sizes = [len(tree.left) for tree in self.trees]
        tree_ids = np.repeat(np.arange(len(sizes)), sizes)
        node_ids = np.concatenate([np.arange(size) for size in sizes])
        is_leaf = every["left"] < 0
        used, columns = np.unique(np.where(is_leaf, 0, every["feature"]), return_inverse=True)
        leaves, classes = np.nonzero(is_leaf[:, None] & (every["values"] != 0))
        if not len(leaves):
            leaves, classes = np.flatnonzero(is_leaf)[:1], np.zeros(1, int)
        lists = {
            "nodes_treeids": tree_ids,
            "nodes_nodeids": node_ids,
            "nodes_featureids": columns,
            "nodes_modes": np.where(is_leaf, "LEAF", "BRANCH_LEQ" if self.votes else "BRANCH_LT"),
            "nodes_values": every["threshold"].astype(float),
            "nodes_truenodeids": every["left"].clip(min=0),
            "nodes_falsenodeids": every["right"].clip(min=0),
            "nodes_missing_value_tracks_true": every["absent_goes_left"].astype(int),
            "target_treeids": tree_ids[leaves],
            "target_nodeids": node_ids[leaves],
            "target_ids": classes,
            "target_weights": every["values"][leaves, classes].astype(float),
        }
        attributes = {name: values.tolist() for name, values in lists.items()}
        nodes = [
            helper.make_node(
                "TreeEnsembleRegressor",
                ["features"],
                ["sums"],
                domain="ai.onnx.ml",
                n_targets=every["values"].shape[1],
                **attributes,
            ),
            helper.make_node("Add", ["sums", "floor"], ["floored"]),
            helper.make_node("Log" if self.votes else "Identity", ["floored"], ["raw"]),
            helper.make_node("Div", ["raw", "temperature"], ["logits"]),
        ]
        constants = [
            numpy_helper.from_array(np.array(value, np.float32), name)
            for name, value in (("floor", _FLOOR), ("temperature", temperature))
        ]
        ends = [
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, width])]
            for name, width in (("features", len(used)), ("logits", None))
        ]
        versions = [helper.make_opsetid("", 18), helper.make_opsetid("ai.onnx.ml", 3)]
        graph = helper.make_graph(nodes, "trees", ends[0], ends[1], constants)
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        (folder / "model.onnx").write_bytes(model.SerializeToString())
        self.bag.save(folder, {"used": used})
        return {"kind": "trees", "features": self.bag.weighting}


def fit(method: str, task: Task, params: Params) -> FittedTrees:
    bag, found = fit_bag(task.texts, params)
    weights = task.class_weights[task.labels]
    if method == "xgboost":
        return _boosted(bag, found, weights, task, params)
    shared = {
        "max_depth": params["depth"],
        "min_samples_split": max(2, round(params["split_share"] * len(weights))),
        "random_state": task.seed,
    }
    model = (
        RandomForestClassifier(params["trees"], n_jobs=-1, **shared)
        if method == "forest"
        else DecisionTreeClassifier(**shared)
    ).fit(found, task.labels, sample_weight=weights)
    grown = [each.tree_ for each in getattr(model, "estimators_", [model])]
    trees = [
        Tree(
            tree.feature,
            _below(tree.threshold),
            tree.children_left,
            tree.children_right,
            np.ones(tree.node_count, bool),
            tree.value[:, 0] / len(grown),
        )
        for tree in grown
    ]
    return FittedTrees(bag, trees, True, model.predict_proba)


def _below(thresholds: Numbers) -> Numbers:
    """Rounded down to single precision, so that every value falls on the side that it did."""
    single = thresholds.astype(np.float32)
    return np.where(single > thresholds, np.nextafter(single, np.float32(-np.inf)), single)


def _boosted(
    bag: Bag, found: sparse.csr_matrix, weights: Matrix, task: Task, params: Params
) -> FittedTrees:
    xgboost, classes = optional("xgboost", "train"), len(task.classes)
    settings = {
        "objective": "multi:softprob",
        "num_class": classes,
        "base_score": 0.5,
        "max_depth": params["depth"],
        "eta": params["rate"],
        "colsample_bytree": 0.5,
        "min_child_weight": min(1, len(weights) / 1000),
        "max_bin": 16,
        "seed": task.seed,
    }
    val = xgboost.DMatrix(matrix(bag, task.val_texts), task.val_labels)
    booster = xgboost.train(
        settings,
        xgboost.DMatrix(found, task.labels, weight=weights),
        params["trees"],
        evals=[(val, "val")],
        callbacks=[xgboost.callback.EarlyStopping(rounds=_PATIENCE, save_best=True)],
        verbose_eval=False,
    )
    stored = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    trees = [
        Tree(
            np.array(tree["split_indices"]),
            np.array(tree["split_conditions"]),
            np.array(tree["left_children"]),
            np.array(tree["right_children"]),
            np.array(tree["default_left"], bool),
            np.outer(tree["split_conditions"], np.arange(classes) == owner),
        )
        for tree, owner in zip(stored["trees"], stored["tree_info"], strict=True)
    ]
    return FittedTrees(
        bag, trees, False, lambda rows: booster.predict(xgboost.DMatrix(rows), output_margin=True)
    )
