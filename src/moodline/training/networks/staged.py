"""The built-in model's layers: an encoder cut into stages, each of which reads fewer tokens.

A stage's gate ranks the tokens, and the next stage keeps the highest. The gate's score also biases
that stage's attention, which is how it learns.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH, HEADS, INNER, SUMMARY, CLASSES = 384, 12, 1536, 256, 3
WINDOW = 96
EPSILON = 1e-12
# Attention (a) and feed-forward (f) blocks, by the base layer that they start from.
STAGES = ["a0 f0 a1", "f1 a2 f2 a3", "f3 a4 f4 a5", "f5 a6 f6 a7"]
KEEP_TENTHS = 7
KEEP_AT_LEAST = 8


def kept(tokens: Tensor) -> Tensor:
    """How many of a post's tokens go on to the next stage."""
    return torch.minimum(tokens, ((KEEP_TENTHS * tokens + 9) // 10).clamp(min=KEEP_AT_LEAST))


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(WIDTH, 3 * WIDTH)
        self.second = nn.Linear(WIDTH, WIDTH)
        self.norm = nn.LayerNorm(WIDTH, EPSILON)

    def forward(self, states: Tensor, gate: Tensor) -> Tensor:
        posts, tokens, _ = states.shape
        heads = self.first(states).view(posts, tokens, 3, HEADS, WIDTH // HEADS)
        query, key, value = heads.permute(2, 0, 3, 1, 4).contiguous().unbind()
        scores = query @ key.transpose(2, 3) / math.sqrt(WIDTH / HEADS) + gate[:, None, None]
        mixed = (scores.softmax(-1) @ value).transpose(1, 2).reshape(posts, tokens, WIDTH)
        normalised: Tensor = self.norm(states + self.second(mixed))
        return normalised


class FeedForward(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(WIDTH, INNER)
        self.second = nn.Linear(INNER, WIDTH)
        self.norm = nn.LayerNorm(WIDTH, EPSILON)

    def forward(self, states: Tensor, gate: Tensor) -> Tensor:
        normalised: Tensor = self.norm(states + self.second(functional.gelu(self.first(states))))
        return normalised


class Stage(nn.Module):
    def __init__(self, layout: str) -> None:
        super().__init__()
        self.blocks = nn.ModuleDict(
            {name: Attention() if name[0] == "a" else FeedForward() for name in layout.split()}
        )
        self.gate = nn.Linear(WIDTH, 1, bias=False)
        self.summarise = nn.Linear(WIDTH, SUMMARY)
        self.classify = nn.Linear(SUMMARY, CLASSES)
        nn.init.zeros_(self.gate.weight)

    def forward(self, states: Tensor, gate: Tensor, summary: Tensor) -> tuple[Tensor, ...]:
        for block in self.blocks.values():
            states = block(states, gate)
        gate = gate + self.gate(states)[..., 0]
        pooled = (gate.softmax(-1)[:, None] @ states)[:, 0]
        return states, gate, summary + functional.gelu(self.summarise(pooled))
