"""The built-in model's bilingual network, as layers that can be trained on."""

from dataclasses import dataclass

from tokenizers import Tokenizer
from torch import Tensor, nn

from moodline.models import pair
from moodline.models.folder import BUILT_IN
from moodline.models.on_torch import recovered
from moodline.training.networks.staged import EPSILON, WIDTH, Stage

FOLDER = BUILT_IN / "default"


@dataclass(frozen=True)
class BuiltIn:
    tokenizer: Tokenizer
    words: Tensor
    positions: Tensor
    norm: nn.LayerNorm
    stages: list[Stage]


def _fill(layer: nn.Module, values: tuple[Tensor, ...]) -> None:
    layer.load_state_dict(dict(zip(("weight", "bias"), values, strict=False)))


def _trainable(found: recovered.Stage) -> Stage:
    names = [f"{'a' if block.heads else 'f'}{number}" for number, block in enumerate(found.blocks)]
    stage = Stage(" ".join(names))
    for name, block in zip(names, found.blocks, strict=True):
        _fill(stage.get_submodule(f"blocks.{name}.first"), block.first.unrounded())
        _fill(stage.get_submodule(f"blocks.{name}.second"), block.second.unrounded())
        _fill(stage.get_submodule(f"blocks.{name}.norm"), block.norm)
    _fill(stage.gate, (found.gate[None],))
    _fill(stage.summarise, found.summarise)
    _fill(stage.classify, found.classify)
    return stage


def recover() -> BuiltIn:
    graph, pieces = pair.stored(FOLDER, "bilingual")
    found, norm = recovered.recover(graph), nn.LayerNorm(WIDTH, EPSILON)
    _fill(norm, found.norm)
    tokenizer = Tokenizer.from_buffer(pieces)
    stages = [_trainable(stage) for stage in found.stages]
    return BuiltIn(tokenizer, found.words, found.positions, norm, stages)
