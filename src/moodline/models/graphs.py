"""What an ONNX graph from a model folder may hold: its own weights, and plain arithmetic.

The graph is read as bare protobuf fields, since the onnx package is too large for the core install.
"""

from collections.abc import Iterator

from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

_STANDARD = ("", "ai.onnx", "ai.onnx.ml")
_ALSO = {("com.microsoft", name) for name in ("Gelu", "MatMulIntegerToFloat", "MultiHeadAttention")}

PARTS = {
    "Model": {7: "Graph", 20: "TrainingInfo", 25: "Function"},
    "Graph": {1: "Node", 5: "Tensor", 15: "SparseTensor"},
    "Node": {5: "Attribute"},
    "Attribute": {5: "Tensor", 6: "Graph", 10: "Tensor", 11: "Graph"}
    | {22: "SparseTensor", 23: "SparseTensor"},
    "Tensor": {},
}
"""By their numbers in onnx.proto, the fields through which a node or a tensor can be reached."""
_OPERATION, _DOMAIN, _EXTERNAL_DATA, _DATA_LOCATION = 4, 7, 13, 14


def faults(message: bytes, kind: str = "Model") -> Iterator[str]:
    if kind not in PARTS:
        yield "its graph has parts that expand when it is opened"
        return
    fields = [(each.field_number, each.data) for each in UnknownFieldSet(Empty.FromString(message))]
    last = dict(fields)  # of a field that is given twice, the last counts
    if kind == "Tensor" and (_EXTERNAL_DATA in last or last.get(_DATA_LOCATION)):
        yield "its graph reads weights from another file"
    if kind == "Node":
        domain, operation = (last.get(number, b"").decode() for number in (_DOMAIN, _OPERATION))
        is_known = domain in _STANDARD or (domain, operation) in _ALSO
        if not is_known or operation == "Loop":  # which need never end
            yield f"its graph uses the operation {operation[:40]!r}"
    for number, value in fields:
        if number in PARTS[kind]:
            yield from faults(value, PARTS[kind][number])
