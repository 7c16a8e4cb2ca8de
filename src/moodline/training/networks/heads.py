"""From a post's features to its logits."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, softplus

SHARPNESS = 5


class Head(nn.Module):
    """Dropout and a linear layer. For ordered classes, also one score with thresholds on it."""

    def __init__(self, width: int, classes: int, dropout: float, ordinal: bool = False) -> None:
        super().__init__()
        self.dropout, self.linear = nn.Dropout(dropout), nn.Linear(width, classes)
        self.score = nn.Linear(width, 1, bias=False) if ordinal else None
        self.thresholds = nn.Parameter(2 * torch.arange(classes - 1.0) - (classes - 2), ordinal)

    def forward(self, features: Tensor) -> Tensor:
        features = self.dropout(features)
        logits: Tensor = self.linear(features)
        if self.score is None:
            return logits
        above = SHARPNESS * self.score(features) - self.thresholds
        # Not logsigmoid: it is exported as the log of a sigmoid that is too coarse near 0.
        return logits - pad(softplus(-above), (1, 0)) - pad(softplus(above), (0, 1))
