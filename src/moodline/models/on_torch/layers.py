"""Find the layers of a Hugging Face classifier that is built as BERT is."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from torch import nn

_BERT = (
    "attention.self.query attention.self.key attention.self.value attention.output.dense "
    "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm"
)
_DISTILBERT = (
    "attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
    "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm"
)


@dataclass(frozen=True)
class Layer:
    query: nn.Linear
    key: nn.Linear
    value: nn.Linear
    mix: nn.Linear
    first_norm: nn.LayerNorm
    widen: nn.Linear
    narrow: nn.Linear
    second_norm: nn.LayerNorm


@dataclass(frozen=True)
class Parts:
    embed: nn.Module
    """From the ids of windows of one length."""
    layers: list[Layer]
    heads: int
    head: nn.Module
    """From the state of each window's first token, as a window of one, to the logits."""


def parts_of(model: Any) -> Parts | None:
    """None for a model that is built in any other way."""
    config, base = model.config, model.base_model
    activation = getattr(config, "hidden_act", None) or getattr(config, "activation", None)
    if activation != "gelu" or getattr(config, "is_decoder", False):
        return None
    embed, names = [getattr(base, "embeddings", None)], _BERT
    match config.model_type:
        case "bert":
            layers, head = base.encoder.layer, [base.pooler, model.classifier]
        case "roberta" | "xlm-roberta" | "camembert" | "electra":
            layers, head = base.encoder.layer, [model.classifier]
            embed.append(getattr(base, "embeddings_project", nn.Identity()))
        case "distilbert":
            layers, names = base.transformer.layer, _DISTILBERT
            head = [nn.Flatten(), model.pre_classifier, nn.ReLU(), model.classifier]
        case _:
            return None
    found = [Layer(*attrgetter(*names.split())(layer)) for layer in layers]
    return Parts(nn.Sequential(*embed), found, config.num_attention_heads, nn.Sequential(*head))  # type: ignore[arg-type]
