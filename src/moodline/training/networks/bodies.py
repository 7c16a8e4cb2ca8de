"""The word networks: an MLP, a convolution, and the recurrent ones."""

import torch
from torch import Tensor, nn

from moodline.training.networks.network import highest, mean, penalty, total

KERNEL = 5
_TYPICAL_ROOT = 5  # about the square root of a post's length, which keeps sums near 1


def tally(states: Tensor, mask: Tensor) -> Tensor:
    """A sum, unlike a mean or a maximum, can tell three harsh words from one."""
    return total(states, mask) / _TYPICAL_ROOT


def highest_and_tally(states: Tensor, mask: Tensor) -> Tensor:
    return torch.cat([highest(states, mask), tally(states, mask)], 1)


class Mlp(nn.Module):
    def __init__(self, dimension: int, hidden: int) -> None:
        super().__init__()
        self.dense, self.width = nn.Linear(2 * dimension, 2 * hidden), 2 * hidden + dimension

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        summed = tally(words, mask)
        return torch.cat([self.dense(torch.cat([mean(words, mask), summed], 1)).relu(), summed], 1)


class Convolution(nn.Conv1d):
    def __init__(self, dimension: int, filters: int) -> None:
        super().__init__(dimension, filters, KERNEL, padding=KERNEL // 2)
        self.width = filters

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward((words * mask[..., None]).transpose(1, 2)).transpose(1, 2).relu()


class Recurrent(nn.Module):
    """The backward pass reads each post reversed, so that it never starts in the padding."""

    def __init__(self, dimension: int, hidden: int, gru: bool, both_ways: bool) -> None:
        super().__init__()
        cell, size = nn.GRU if gru else nn.LSTM, hidden if both_ways else 2 * hidden
        self.ways = nn.ModuleList(
            cell(dimension, size, batch_first=True) for _ in range(1 + both_ways)
        )
        self.width = 2 * hidden

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        states = [self.ways[0](words)[0]]
        if len(self.ways) == 2:
            mirror = (mask.sum(1, keepdim=True) - mask.cumsum(1)).long()[..., None]
            backward = self.ways[1](words.gather(1, mirror.expand_as(words)))[0]
            states.append(backward.gather(1, mirror.expand_as(backward)))
        return torch.cat(states, 2)


class Pooled(nn.Module):
    def __init__(self, reader: Convolution | Recurrent) -> None:
        super().__init__()
        self.reader, self.width = reader, 2 * reader.width

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        return highest_and_tally(self.reader(words, mask), mask)


class Attended(nn.Module):
    def __init__(self, reader: Recurrent) -> None:
        super().__init__()
        self.reader, self.width = reader, reader.width
        self.relevance = nn.Sequential(
            nn.Linear(self.width, self.width // 2), nn.Tanh(), nn.Linear(self.width // 2, 1)
        )

    def attend(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The post's features, and the weight that each word has in them."""
        states = self.reader(words, mask)
        weights = (self.relevance(states)[..., 0] + penalty(mask)).softmax(1)
        return total(states, weights), weights

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        return self.attend(words, mask)[0]


def body(method: str, dimension: int, hidden: int) -> Mlp | Pooled | Attended:
    if method == "mlp":
        return Mlp(dimension, hidden)
    if method == "cnn":
        return Pooled(Convolution(dimension, 2 * hidden))
    reader = Recurrent(dimension, hidden, method == "gru", method.startswith("bi"))
    return Attended(reader) if method == "bilstm-attention" else Pooled(reader)
