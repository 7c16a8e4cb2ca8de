"""The shape that every network has: a table of words, a body, and a head."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn


class Network(nn.Module):
    """The body takes word vectors and a mask, 1 for a token and 0 for padding, on the right.

    It gives the head's input. Padding changes nothing, so a post can be scored without any.
    """

    def __init__(
        self, words: nn.Embedding, body: nn.Module, head: nn.Module, dropout: float = 0
    ) -> None:
        super().__init__()
        self.words, self.body, self.head, self.dropout = words, body, head, nn.Dropout(dropout)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self.head(self.body(self.dropout(self.words(ids)), mask))
        return logits

    @contextmanager
    def trimmed(self, used: Tensor) -> Iterator[Tensor]:
        """Hold only the used words, so that no step pays for the rest. Yields their new ids."""
        whole = self.words
        self.words = table_of(whole.weight.data[used])
        renumbered = torch.zeros(whole.num_embeddings, dtype=torch.long)
        renumbered[used] = torch.arange(len(used))
        yield renumbered
        whole.weight.data[used] = self.words.weight.data
        self.words = whole


@dataclass(frozen=True)
class Built:
    """A network that is ready to train."""

    network: Network
    tokenizer: Tokenizer
    window: int
    """The most tokens that it reads at once."""
    int8: bool = False
    frozen: bool = False
    """Whether only the head learns."""
    starts_trained: bool = False


def table_of(vectors: Tensor) -> nn.Embedding:
    return nn.Embedding(len(vectors), vectors.shape[1], _weight=vectors)


def total(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1)


def mean(states: Tensor, mask: Tensor) -> Tensor:
    return total(states, mask) / mask.sum(1, keepdim=True)


def highest(states: Tensor, mask: Tensor) -> Tensor:
    return (states + penalty(mask)[..., None]).amax(1)


def penalty(mask: Tensor) -> Tensor:
    """Added to a score, this takes padding out of a maximum or a softmax."""
    return (mask - 1) * 1e4
