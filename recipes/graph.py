"""The student as an int8 ONNX graph."""

from itertools import count

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from moodline.training.networks.quantise import Quantised, by_row
from moodline.training.networks.rewrite import RUNTIME
from moodline.training.networks.staged import HEADS, KEEP_AT_LEAST, KEEP_TENTHS, Attention, Stage
from recipes.calibrate import array
from recipes.student import Student


class Builder:
    def __init__(self, layers: dict[nn.Module, Quantised], sure: list[float]) -> None:
        self.layers, self.sure = layers, sure
        self.names = (f"v{number}" for number in count())
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: object, outputs: int = 1, **attributes: object) -> str:
        """Add a node. An input that is not a name becomes a constant."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                constant = array(value) if isinstance(value, Tensor) else np.asarray(value)
                if constant.dtype == np.float64:
                    constant = constant.astype(np.float32)
                self.constants.append(numpy_helper.from_array(constant, value := next(self.names)))
            names.append(value)
        results = [next(self.names) for _ in range(outputs)]
        self.nodes.append(helper.make_node(kind, names, results, **attributes))
        return results[0] if outputs == 1 else results

    def graph(self, build, inputs: tuple = (), output: str | None = None) -> onnx.GraphProto:
        outer = self.nodes, self.constants
        self.nodes, self.constants = [], []
        result = build()
        self.nodes[-1].output[0] = result = output or result
        logits = helper.make_tensor_value_info(result, TensorProto.FLOAT, [None, None])
        graph = helper.make_graph(self.nodes, next(self.names), inputs, [logits], self.constants)
        self.nodes, self.constants = outer
        return graph

    def dense(self, states: str, layer: nn.Linear) -> str:
        fixed = self.layers[layer]
        states = self.op(
            "QuantizeLinear", self.op("Mul", states, fixed.even), fixed.scale, fixed.zero
        )
        operands = (states, fixed.weights, fixed.scale, fixed.scales, fixed.zero, "", layer.bias)
        return self.op("MatMulIntegerToFloat", *operands, domain=RUNTIME)

    def normalise(self, states: str, added: str, norm: nn.LayerNorm) -> str:
        states = self.op("Add", states, added)
        return self.op("LayerNormalization", states, norm.weight, norm.bias, epsilon=norm.eps)

    def block(self, states: str, bias: str, block: nn.Module) -> str:
        inner = self.dense(states, block.first)
        if isinstance(block, Attention):
            parts = self.op("Split", inner, outputs=3, axis=2, num_outputs=3)
            inner = self.op(
                "MultiHeadAttention", *parts, "", "", bias, num_heads=HEADS, domain=RUNTIME
            )
        else:
            inner = self.op("Gelu", inner, domain=RUNTIME)
        return self.normalise(states, self.dense(inner, block.second), block.norm)

    def stages(self, stages: list[Stage], states: str, gate: str = "", summary: str = "") -> str:
        """The logits of these stages, each of which runs only on the posts that need it."""
        op, stage = self.op, stages[0]
        tokens = op("Shape", states, start=1, end=2)
        bias = gate and op(
            "Expand", op("Unsqueeze", gate, [1, 2]), op("Concat", tokens, tokens, axis=0)
        )
        for block in stage.blocks.values():
            states = self.block(states, bias, block)
        # A sum adds in the same order for any batch; a matrix product need not.
        scores = op("ReduceSum", op("Mul", states, stage.gate.weight[0]), [2], keepdims=0)
        gate = op("Add", gate, scores) if gate else scores
        pooled = op("Squeeze", op("MatMul", op("Unsqueeze", op("Softmax", gate), [1]), states), [1])
        weight = stage.summarise.weight.bfloat16().float()  # the zero bytes compress
        gist = op("Gemm", pooled, weight, stage.summarise.bias, transB=1)
        gist = op("Gelu", gist, domain=RUNTIME)
        summary = op("Add", summary, gist) if summary else gist
        logits = op("Gemm", summary, stage.classify.weight, stage.classify.bias, transB=1)
        if len(stages) == 1:
            return logits

        highest = op("ReduceMax", op("Softmax", logits), [1], keepdims=0)
        unsure = op(
            "Transpose", op("NonZero", op("LessOrEqual", highest, self.sure[1 - len(stages)]))
        )

        def deeper() -> str:
            share = op("Div", op("Add", op("Mul", tokens, KEEP_TENTHS), 9), 10)
            kept = op("Min", tokens, op("Max", share, KEEP_AT_LEAST))
            gates, best = op("TopK", op("GatherND", gate, unsure), kept, outputs=2)
            rows = op("GatherND", states, unsure)
            rows = op("GatherND", rows, op("Unsqueeze", best, [2]), batch_dims=1)
            answers = self.stages(stages[1:], rows, gates, op("GatherND", summary, unsure))
            return op("ScatterND", logits, unsure, answers)

        branches = {
            "then_branch": self.graph(deeper),
            "else_branch": self.graph(lambda: op("Identity", logits)),
        }
        return op("If", op("Greater", op("Size", unsure), 0), **branches)

    def model(self, student: Student, limits: np.ndarray) -> onnx.ModelProto:
        """`limits` has the largest whole number in each piece's vector."""
        op = self.op

        def build() -> str:
            words, scales = by_row(array(student.words.weight), limits)
            found = op("Cast", op("Gather", words, "input_ids"), to=TensorProto.FLOAT)
            found = op("Mul", found, op("Gather", scales[:, None], "input_ids"))
            positions = op("Slice", student.positions, [0], op("Shape", "input_ids", start=1))
            states = self.normalise(found, positions, student.norm)
            return self.stages(list(student.stages), states)

        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["posts", "tokens"])
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(
            self.graph(build, (ids,), "logits"), opset_imports=versions, ir_version=9
        )
