"""`small`: the built-in model's encoder, trained on."""

import json

import torch
from torch import Tensor, nn

from moodline.models.classes import ranks, sign
from moodline.models.manifest import MANIFEST
from moodline.training.networks import builtin
from moodline.training.networks.bodies import Convolution, tally
from moodline.training.networks.heads import Head
from moodline.training.networks.network import Built, Network, penalty, table_of
from moodline.training.networks.pieces import with_words
from moodline.training.networks.staged import SUMMARY, WIDTH, WINDOW, kept
from moodline.training.task import Params, Task

OWN, TALLIES = 32, 96
_OWN_START, _OWN_GAIN = 0.002, 10  # the gain lets new vectors learn faster than trained ones


class Staged(nn.Module):
    """Every post goes through every stage.

    Beside them, a convolution on new word vectors counts what the encoder has no feeling for.
    """

    def __init__(self, start: builtin.BuiltIn, stages: int) -> None:
        super().__init__()
        self.positions, self.norm = nn.Parameter(start.positions), start.norm
        self.stages = nn.ModuleList(start.stages[:stages])
        self.phrases = Convolution(OWN, TALLIES)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        known, own = words[..., :WIDTH], words[..., WIDTH:]
        tallies = tally(self.phrases(_OWN_GAIN * own, mask), mask)
        states, gate = self.norm(known + self.positions[: words.shape[1]]), penalty(mask)
        states, gate, summary = self.stages[0](states, gate, 0)
        counts = mask.sum(1, keepdim=True).long()
        for stage in self.stages[1:]:
            counts = kept(counts)
            gate, best = gate.topk(counts.max())
            gate = gate + penalty((torch.ones_like(gate).cumsum(1) <= counts).float())
            states = states.gather(1, best[..., None].expand(-1, -1, WIDTH))
            states, gate, summary = stage(states, gate, summary)
        return torch.cat([summary, tallies], 1)


@torch.no_grad()
def _start_from(head: Head, answer: nn.Linear, found: list[int], lang: str) -> None:
    """Make the head answer as the built-in one does. A strong class starts beyond its pole."""
    mixes = torch.eye(3)[[sign(rank) + 1 for rank in found]]
    strong = torch.tensor([abs(rank) == 2 for rank in found]).float()
    mixes += strong[:, None] * (mixes - torch.eye(3)[1]) / 2
    offset = json.loads((builtin.FOLDER / MANIFEST).read_bytes())["languages"][lang]
    bias = answer.bias + torch.eye(3)[1] * offset["neutral_offset"]
    for weights in (*head.linear.parameters(), *(head.score.parameters() if head.score else ())):
        weights.zero_()
    at_rest = head(torch.zeros(1, SUMMARY + TALLIES))[0]
    head.linear.weight[:, :SUMMARY] = mixes @ answer.weight
    head.linear.bias[:] = mixes @ bias - strong - at_rest


def build(method: str, task: Task, params: Params) -> Built:
    start = builtin.recover()
    ordinal = params["ordinal"] and task.ordered
    head = Head(SUMMARY + TALLIES, len(task.classes), params["dropout"], ordinal)
    if found := ranks(task.classes):
        _start_from(head, start.stages[: params["stages"]][-1].classify, found, task.lang)
    tokenizer, vectors = with_words(start.tokenizer, start.words.numpy(), task.texts)
    table = torch.cat([torch.from_numpy(vectors), torch.randn(len(vectors), OWN) * _OWN_START], 1)
    words = table_of(table)
    network = Network(words, Staged(start, params["stages"]), head)
    return Built(network, tokenizer, WINDOW, int8=True, starts_trained=bool(found))
