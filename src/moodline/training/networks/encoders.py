"""Networks on a Hugging Face encoder: `bert`, `tlft-bert` and `sentence-encoder`."""

from typing import Any

import torch
from torch import Tensor, nn

from moodline.errors import MoodlineError
from moodline.models.pretrained import fetch, window_of
from moodline.models.tokens import as_written
from moodline.training.networks.bodies import highest_and_tally
from moodline.training.networks.heads import Head
from moodline.training.networks.network import Built, Network, mean
from moodline.training.task import Params, Task

MAX_WEIGHTS = 500_000_000
FILTERS, KERNEL, DENSE = 64, 3, 32
"""The TLFT-BERT paper's head."""


class Phrases(nn.Module):
    """A convolution, normalised token by token.

    A batch holds posts of like length, so normalising after pooling would hide length in training
    and show it in use.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(width, FILTERS, KERNEL, padding=KERNEL // 2)
        self.norm = nn.BatchNorm1d(FILTERS)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        found = self.norm(self.convolution((states * mask[..., None]).transpose(1, 2)))
        return highest_and_tally(found.transpose(1, 2).relu(), mask)


class Encoder(nn.Module):
    def __init__(self, model: Any, phrases: Phrases | None) -> None:
        super().__init__()
        self.model, self.phrases = model, phrases

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        padding = None if torch.onnx.is_in_onnx_export() else mask.long()
        states = self.model(inputs_embeds=words, attention_mask=padding)[0]
        pooled: Tensor = (self.phrases or mean)(states, mask)
        return pooled


def build(method: str, task: Task, params: Params) -> Built:
    name, classes = params["base"], len(task.classes)
    config = fetch("AutoConfig", name)
    if config.is_encoder_decoder:
        raise MoodlineError(f"{name} is not an encoder, such as BERT or RoBERTa.")
    tokenizer = getattr(fetch("AutoTokenizer", name), "backend_tokenizer", None)
    if tokenizer is None:
        raise MoodlineError(f"{name} has no tokenizer.json, so its model could not be stored.")
    if params["layers"]:
        config.num_hidden_layers = min(params["layers"], config.num_hidden_layers)
    model = fetch("AutoModel", name, config=config, dtype=torch.float32)
    if model.num_parameters() > MAX_WEIGHTS:
        raise MoodlineError(
            f"{name} has over {MAX_WEIGHTS:,} weights, which is more than an ONNX file holds. "
            "Use a smaller encoder, or part of it: --params layers=12."
        )
    for layer in model.modules():
        if isinstance(layer, nn.Dropout):
            layer.p = params["encoder_dropout"]
    words = model.get_input_embeddings()
    model.set_input_embeddings(nn.Embedding(1, words.embedding_dim))

    width, ordinal = config.hidden_size, params["ordinal"] and task.ordered
    phrases, layers = None, list[nn.Module]()
    if method == "tlft-bert":
        phrases = Phrases(width)
        layers, width = [nn.Linear(2 * FILTERS, DENSE), nn.ReLU()], DENSE
    elif method == "sentence-encoder":
        layers, width = [nn.Linear(width, params["hidden"]), nn.ReLU()], params["hidden"]
    head = nn.Sequential(*layers, Head(width, classes, params["dropout"], ordinal))
    network = Network(words, Encoder(model, phrases), head)
    frozen = method == "sentence-encoder"
    return Built(network, as_written(tokenizer), window_of(config), int8=True, frozen=frozen)
