"""Several trained networks on one vocabulary, as one network that gives their mean logits."""

import torch
from torch import Tensor, nn

from moodline.training.networks.bodies import Attended
from moodline.training.networks.network import Network, table_of


class Members(nn.Module):
    """A word's vector is every member's, end to end."""

    def __init__(self, networks: list[Network]) -> None:
        super().__init__()
        self.bodies = nn.ModuleList(each.body for each in networks)
        self.heads = nn.ModuleList(each.head for each in networks)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        members = zip(self.heads, self.bodies, words.chunk(len(self.bodies), 2), strict=True)
        return torch.stack([head(body(own, mask)) for head, body, own in members]).mean(0)


class AttendedMembers(Members):
    def attend(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        logits, weights = [], []
        for head, body, own in zip(
            self.heads, self.bodies, words.chunk(len(self.bodies), 2), strict=True
        ):
            assert isinstance(body, Attended)
            features, attention = body.attend(own, mask)
            logits.append(head(features))
            weights.append(attention)
        return torch.stack(logits).mean(0), torch.stack(weights).mean(0)


ATTENDING = (Attended, AttendedMembers)


def joined(networks: list[Network]) -> Network:
    words = table_of(torch.cat([each.words.weight.data for each in networks], 1))
    kind = AttendedMembers if isinstance(networks[0].body, Attended) else Members
    return Network(words, kind(networks), nn.Identity()).eval()
