"""Rewrite a float ONNX graph so that its large layers and its table of words are int8."""

from collections import defaultdict

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from moodline.models.runtime import cores, session
from moodline.training.networks.quantise import by_row, quantise

RUNTIME = "com.microsoft"
_SMALLEST = 16


def to_int8(graph: bytes, samples: list[np.ndarray]) -> bytes:
    """`samples` are posts' token ids, which show what each layer's input is like."""
    model = onnx.load_from_string(graph)
    constants = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
    for node in model.graph.node:  # layers that share weights, as in ALBERT
        if node.op_type == "Identity" and node.input[0] in constants:
            constants[node.output[0]] = constants[node.input[0]]

    def is_dense(node: onnx.NodeProto) -> bool:
        shape = constants[node.input[1]].shape if node.input[-1] in constants else ()
        return len(shape) == 2 and min(shape) >= _SMALLEST

    dense = {
        n.output[0]: n.input[0] for n in model.graph.node if n.op_type == "MatMul" and is_dense(n)
    }
    seen = _inputs(graph, sorted(set(dense.values())), samples)
    nodes: list[onnx.NodeProto] = []
    added: dict[str, np.ndarray] = {}

    def add(kind: str, output: str, *inputs: str | np.ndarray | np.generic, **given: object) -> str:
        names = [
            each if isinstance(each, str) else f"{output}.{at}" for at, each in enumerate(inputs)
        ]
        for name, each in zip(names, inputs, strict=True):
            if not isinstance(each, str):
                added[name] = np.asarray(each)
        if output not in made:
            made.add(output)
            nodes.append(helper.make_node(kind, names, [output], **given))  # type: ignore[arg-type]
        return output

    made: set[str] = set()
    for node in model.graph.node:
        result = node.output[0]
        if source := dense.get(result):
            fixed = quantise(constants[node.input[1]], seen[source])
            evened = add("Mul", f"{source}.even", source, fixed.even)
            rounded = add("QuantizeLinear", f"{source}.int8", evened, fixed.scale, fixed.zero)
            operands = rounded, fixed.weights, fixed.scale, fixed.scales, fixed.zero
            add("MatMulIntegerToFloat", result, *operands, domain=RUNTIME)
        elif node.op_type == "Gather" and node.input[1] == "input_ids":
            table, scales = by_row(constants[node.input[0]])
            rows = add("Gather", f"{result}.int8", table, "input_ids")
            rows = add("Cast", f"{result}.float", rows, to=TensorProto.FLOAT)
            add("Mul", result, rows, add("Gather", f"{result}.scale", scales[:, None], "input_ids"))
        elif result not in constants:
            nodes.append(node)

    needed = {name for node in nodes for name in node.input}
    kept = [
        numpy_helper.from_array(value, name)
        for name, value in (constants | added).items()
        if name in needed
    ]
    rewritten = helper.make_graph(nodes, "int8", model.graph.input, model.graph.output, kept)
    versions = [*model.opset_import, helper.make_opsetid(RUNTIME, 1)]
    final = helper.make_model(rewritten, opset_imports=versions, ir_version=model.ir_version)
    return bytes(final.SerializeToString())


def _inputs(graph: bytes, names: list[str], samples: list[np.ndarray]) -> dict[str, np.ndarray]:
    """What flows through each of these names, with a row for each token."""
    probe = onnx.load_from_string(graph)
    probe.graph.output.extend(helper.make_empty_tensor_value_info(name) for name in names)
    runner, seen = session(probe.SerializeToString(), cores()), defaultdict(list)
    for ids in samples:
        for name, values in zip(names, runner.run(names, {"input_ids": ids[None]}), strict=False):
            seen[name].append(values.reshape(-1, values.shape[-1]))
    return {name: np.concatenate(seen.pop(name)) for name in names}
