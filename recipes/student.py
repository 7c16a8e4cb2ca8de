"""The `default` network: the base encoder's first layers, in stages that a post can leave early.

Every stage ends in a head, and a post leaves at the first that is sure of it. A batch holds posts
of one length, so nothing is padded.
"""

from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn

from moodline.training.networks.staged import EPSILON, STAGES, SUMMARY, WIDTH, WINDOW, Stage, kept


class Student(nn.Module):
    def __init__(self, pieces: int) -> None:
        super().__init__()
        self.words = nn.Embedding(pieces, WIDTH, sparse=True)
        self.positions = nn.Parameter(torch.zeros(WINDOW, WIDTH))
        self.norm = nn.LayerNorm(WIDTH, EPSILON)
        self.stages = nn.ModuleList(Stage(layout) for layout in STAGES)

    def forward(self, ids: Tensor, sure: Tensor) -> list[tuple[Tensor, Tensor]]:
        """For each stage, the posts that reached it and their logits.

        A post leaves once its highest probability is above its own entry of `sure`.
        """
        states = self.norm(self.words(ids) + self.positions[: ids.shape[1]])
        gate, summary = states.new_zeros(ids.shape), states.new_zeros(len(ids), SUMMARY)
        rows, answers = torch.arange(len(ids), device=ids.device), []
        for stage in self.stages:
            states, gate, summary = stage(states, gate, summary)
            logits = stage.classify(summary)
            answers.append((rows, logits))
            unsure = (logits.softmax(-1).amax(-1) <= sure[rows]).nonzero()[:, 0]
            if not len(unsure):
                break
            rows, summary = rows[unsure], summary[unsure]
            gate, best = gate[unsure].topk(int(kept(torch.tensor(gate.shape[1]))))
            places = (unsure[:, None] * states.shape[1] + best).flatten()
            states = states.flatten(0, 1).index_select(0, places).view(*best.shape, WIDTH)
        return answers


def pretrained(name: str, work_dir: Path) -> Student:
    """A student that starts from the base encoder's weights and the cut vocabulary."""
    base = load_file(hf_hub_download(name, "model.safetensors"))
    words = torch.from_numpy(np.load(work_dir / "embeddings.npy"))
    student = Student(len(words))
    positions = base["embeddings.position_embeddings.weight"][:WINDOW]
    state = {
        "words.weight": words,
        "positions": positions + base["embeddings.token_type_embeddings.weight"][0],
    }
    sources = {
        "a": {
            "first": [f"attention.self.{part}" for part in ("query", "key", "value")],
            "second": ["attention.output.dense"],
            "norm": ["attention.output.LayerNorm"],
        },
        "f": {
            "first": ["intermediate.dense"],
            "second": ["output.dense"],
            "norm": ["output.LayerNorm"],
        },
    }
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = base[f"embeddings.LayerNorm.{kind}"]
        for index, layout in enumerate(STAGES):
            for block in layout.split():
                for ours, theirs in sources[block[0]].items():
                    parts = [base[f"encoder.layer.{block[1:]}.{name}.{kind}"] for name in theirs]
                    state[f"stages.{index}.blocks.{block}.{ours}.{kind}"] = torch.cat(parts)
    student.load_state_dict(state, strict=False)
    return student
