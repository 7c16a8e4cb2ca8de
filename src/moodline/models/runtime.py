"""ONNX Runtime, with its telemetry off."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library starts
import onnxruntime


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def session(graph: bytes, threads: int = 1) -> onnxruntime.InferenceSession:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    settings.log_severity_level = 4
    settings.enable_mem_pattern = False  # few batches are of one shape
    settings.add_session_config_entry("session.load_model_format", "ONNX")
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(graph, settings, ["CPUExecutionProvider"])
