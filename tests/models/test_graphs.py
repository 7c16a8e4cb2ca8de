import onnx

from moodline.models import pair
from moodline.models.folder import BUILT_IN
from moodline.models.graphs import PARTS, faults


def reaches_work(message, seen=()):
    return message.name in ("NodeProto", "TensorProto") or any(
        reaches_work(field.message_type, (*seen, message))
        for field in message.fields
        if field.message_type and field.message_type not in seen
    )


def test_every_way_to_a_node_or_tensor_is_walked():
    for kind, parts in PARTS.items():
        assert parts == {
            field.number: field.message_type.name.removesuffix("Proto")
            for field in getattr(onnx, f"{kind}Proto").DESCRIPTOR.fields
            if field.message_type and reaches_work(field.message_type)
        }


def test_the_built_in_graph_passes():
    for name in pair.NETWORKS:
        assert list(faults(pair.stored(BUILT_IN / "default", name)[0])) == []
