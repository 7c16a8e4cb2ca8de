"""Networks on a Hugging Face encoder: `bert`, `tlft-bert` and `sentence-encoder`."""

from typing import Any

import torch
from torch import Tensor, nn

from moodline.errors import MoodlineError
from moodline.models.pretrained import fetch, window_of
from moodline.models.tokens import as_written
from moodline.training.networks.bodies import Convolution
from moodline.training.networks.heads import Head
from moodline.training.networks.network import Built, Network, highest, mean
from moodline.training.task import Params, Task

MAX_WEIGHTS = 500_000_000
FILTERS, KERNEL, DENSE = 64, 3, 32
"""The TLFT-BERT paper's head."""


class Encoder(nn.Module):
    def __init__(self, model: Any, convolution: Convolution | None) -> None:
        super().__init__()
        self.model, self.convolution = model, convolution

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        padding = None if torch.onnx.is_in_onnx_export() else mask.long()
        states = self.model(inputs_embeds=words, attention_mask=padding)[0]
        if self.convolution is None:
            return mean(states, mask)
        return highest(self.convolution(states, mask), mask)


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
    convolution, layers = None, list[nn.Module]()
    if method == "tlft-bert":
        if params["batch"] < 3:
            raise MoodlineError("Batch normalisation needs a batch of at least 3.")
        convolution = Convolution(width, FILTERS, KERNEL)
        layers, width = [nn.BatchNorm1d(FILTERS), nn.Linear(FILTERS, DENSE), nn.ReLU()], DENSE
    elif method == "sentence-encoder":
        layers, width = [nn.Linear(width, params["hidden"]), nn.ReLU()], params["hidden"]
    head = nn.Sequential(*layers, Head(width, classes, params["dropout"], ordinal))
    network = Network(words, Encoder(model, convolution), head)
    frozen = method == "sentence-encoder"
    return Built(network, as_written(tokenizer), window_of(config), int8=True, frozen=frozen)
