"""A network as an ONNX graph that takes token ids, with no padding."""

import io
import warnings

import numpy as np
import torch
from torch import Tensor, nn

from moodline.errors import MoodlineError, first_line
from moodline.models.pipeline import Matrix, softmax
from moodline.training.networks.ensemble import ATTENDING
from moodline.training.networks.network import Network

_TOLERANCE = 0.02  # training may have run in bf16


class _Unpadded(nn.Module):
    def __init__(self, network: Network, temperature: float) -> None:
        super().__init__()
        self.network, self.temperature = network, temperature

    def forward(self, ids: Tensor) -> tuple[Tensor, ...]:
        network, mask = self.network, torch.ones_like(ids, dtype=torch.float32)
        if isinstance(network.body, ATTENDING):
            features, weights = network.body.attend(network.words(ids), mask)
            return network.head(features) / self.temperature, weights
        return (network(ids, mask) / self.temperature,)


def to_onnx(network: Network, sample: Tensor, temperature: float) -> bytes:
    names = ["logits", "attention"][: 1 + isinstance(network.body, ATTENDING)]
    axes = {name: {0: "posts", 1: name} for name in ["input_ids", *names]}
    file = io.BytesIO()
    try:
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            # The tracing exporter is the one that keeps a recurrent layer's length free.
            torch.onnx.export(
                _Unpadded(network, temperature).eval(),
                (sample[None],),
                file,  # type: ignore[arg-type]
                input_names=["input_ids"],
                output_names=names,
                dynamic_axes=axes,
                opset_version=18,
                dynamo=False,
            )
    except Exception as error:  # each encoder's own code runs here
        raise MoodlineError(f"This network cannot be exported ({first_line(error)}).") from error
    return file.getvalue()


def verify(trained: Matrix, exported: Matrix) -> None:
    """Tracing fails in silence where a model's code turns a length into a constant."""
    if not np.abs(softmax(trained) - softmax(exported)).mean() < _TOLERANCE:
        raise MoodlineError("This network's export does not answer as the trained one does.")
