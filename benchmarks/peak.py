"""How many 8-bit operations a second the processor can do, and how many `default` asks of it."""

import json
import math
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper

from benchmarks.timing import seconds
from moodline.models.folder import BUILT_IN, open_folder
from moodline.models.runtime import cores, onnxruntime, session

SIZE, REPEATS, TRIES = 768, 30, 5


def int8_peak() -> float:
    """The best rate of large matrix products, on ONNX Runtime or torch, with every core at work."""
    weights = np.random.default_rng(0).integers(-64, 64, (SIZE, SIZE), np.int8)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["rows", "weights"], ["product"])],
        "product",
        [helper.make_tensor_value_info("rows", TensorProto.UINT8, [SIZE, SIZE])],
        [helper.make_tensor_value_info("product", TensorProto.INT32, [SIZE, SIZE])],
        [numpy_helper.from_array(weights, "weights")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    product, products = session(model.SerializeToString()), range(REPEATS * cores())
    rows, tensor = {"rows": weights.view(np.uint8)}, torch.tensor(weights)

    def on_onnx_runtime() -> None:
        with ThreadPoolExecutor(cores()) as workers:
            list(workers.map(lambda _: product.run(None, rows)[0].shape, products))

    runs = {"onnx": on_onnx_runtime}
    if torch.cpu.get_capabilities().get("avx512_vnni"):  # without it, torch has only a plain loop
        runs["torch"] = lambda: [torch._int_mm(tensor, tensor).shape for _ in products]
    least = min(min(seconds(runs, 1).values()) for _ in range(TRIES))
    return 2 * SIZE**3 * len(products) / least


def default_operations(texts: list[str]) -> float:
    """For a mean post, in the 8-bit products that really ran: most posts leave early."""
    opened, start = [], onnxruntime.InferenceSession
    with tempfile.TemporaryDirectory() as folder:

        def profiled(graph, settings, *others, **named):
            settings.enable_profiling = True
            settings.profile_file_prefix = str(Path(folder) / str(len(opened)))
            opened.append(start(graph, settings, *others, **named))
            return opened[-1]

        with patch.object(onnxruntime, "InferenceSession", profiled):
            open_folder(BUILT_IN / "default").predict(texts)
        logs = [json.loads(Path(each.end_profiling()).read_bytes()) for each in opened]
    total = 0
    for event in (event.get("args", {}) for log in logs for event in log):
        if "MatMulInteger" in event.get("op_name", ""):
            (rows,), (product,) = (
                event[f"{end}_type_shape"][0].values() for end in ("input", "output")
            )
            total += 2 * math.prod(product) * rows[-1]
    return total / len(texts)
