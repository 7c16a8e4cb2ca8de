"""Quantise the student's layers on what flows through them."""

from collections import defaultdict

import numpy as np
import torch
from torch import Tensor, nn

from moodline.training.networks.quantise import Quantised, quantise
from recipes.distil import every_stage
from recipes.student import Student


def array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().numpy()


def calibrate(student: Student, ids: list[list[int]]) -> dict[nn.Module, Quantised]:
    inputs = defaultdict(list)
    hooks = [
        layer.register_forward_pre_hook(
            lambda layer, given: inputs[layer].append(given[0].flatten(0, 1))
        )
        for name, layer in student.named_modules()
        if isinstance(layer, nn.Linear) and "blocks" in name
    ]
    every_stage(student, ids)
    for hook in hooks:
        hook.remove()
    return {
        layer: quantise(array(layer.weight).T, array(torch.cat(seen)))
        for layer, seen in inputs.items()
    }
