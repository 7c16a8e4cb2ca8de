"""What an ONNX graph from a model folder may hold: its own weights, and plain arithmetic."""

from collections.abc import Iterator
from typing import Any

import onnx

_STANDARD = ("", "ai.onnx", "ai.onnx.ml")
_ALSO = {("com.microsoft", name) for name in ("Gelu", "MatMulIntegerToFloat", "MultiHeadAttention")}


def faults(graph: bytes) -> Iterator[str]:
    return _faults(onnx.load_from_string(graph))


def _faults(part: Any) -> Iterator[str]:
    """Tensors and nodes can be nested in many places, so every field is walked."""
    if isinstance(part, onnx.TensorProto):
        if part.external_data or part.data_location != onnx.TensorProto.DEFAULT:
            yield "its graph reads weights from another file"
        return
    if isinstance(part, onnx.FunctionProto | onnx.SparseTensorProto):
        yield "its graph has parts that expand when it is opened"
    if isinstance(part, onnx.NodeProto):
        is_known = part.domain in _STANDARD or (part.domain, part.op_type) in _ALSO
        if not is_known or part.op_type == "Loop":  # which need never end
            yield f"its graph uses the operation {part.op_type[:40]!r}"
    for field, value in part.ListFields():
        if field.message_type:
            for each in [value] if hasattr(value, "ListFields") else value:
                yield from _faults(each)
