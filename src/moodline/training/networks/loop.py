"""The one training loop: batches of like length, early stopping, and resuming."""

import logging
import math
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from moodline.evaluation.metrics import Labels
from moodline.models.pipeline import Matrix
from moodline.models.pretrained import device
from moodline.progress import duration, progress
from moodline.training.judging import Check, Collapsed, check, has_collapsed, probe

log = logging.getLogger(__name__)

MIN_STEPS, MIN_STEPS_A_CHECK = 120, 15
WARM_UP = 0.06
EPSILON = 1e-8
FULL_RATE_POSTS = 3000
"""With fewer, a model that already does the task learns more slowly, and forgets less."""
SAVE_SECONDS = 30
_POOL_BATCHES, _SCORING_TOKENS, _TIMED_SECONDS = 40, 2048, 5


@dataclass(frozen=True)
class Examples:
    inputs: list[Tensor]
    labels: Labels


@dataclass(frozen=True)
class Plan:
    epochs: int
    batch: int
    rate: float
    word_rate: float
    head_rate: float
    decay: float
    sparsity: float
    patience: int
    max_gap: float
    seed: int
    reach: float = 30
    """In steps at the peak rate: how far a word moves before `sparsity` lets go of it."""
    damping: float = EPSILON
    """Adam's epsilon for words. At the usual one, a rare word takes a full step even from a post
    that was already right."""
    least_steps: int = MIN_STEPS
    starts_trained: bool = False
    """Whether the first weights may be kept, if none that follow are better."""


@dataclass
class History:
    checks: list[Check] = field(default_factory=list)
    best: int = 0
    stopped: str | None = None
    seconds: float = 0


def precision() -> torch.autocast:
    """bf16 where the hardware has instructions for it. Emulated, it is slower than fp32."""
    kind = device()
    flags = torch.cpu.get_capabilities()
    native = {
        "cpu": any(flags.get(name) for name in ("avx512_bf16", "amx_bf16")),
        "cuda": kind == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False),
    }
    return torch.autocast(kind, torch.bfloat16, enabled=native.get(kind, False))


def _forward(network: nn.Module, inputs: list[Tensor], rows: NDArray[np.intp]) -> Tensor:
    chosen = [inputs[row] for row in rows]
    lengths = torch.tensor([len(each) for each in chosen])
    mask = (torch.arange(int(lengths.max())) < lengths[:, None]).float()
    place = next(network.parameters()).device
    with precision():
        outputs: Tensor = network(pad_sequence(chosen, batch_first=True).to(place), mask.to(place))
    return outputs.float()


@torch.no_grad()
def predict(network: nn.Module, inputs: list[Tensor]) -> Matrix:
    network.eval()
    lengths = np.array([len(each) for each in inputs])
    order = np.argsort(lengths, kind="stable")
    edges = np.flatnonzero(np.diff(lengths[order].cumsum() // _SCORING_TOKENS)) + 1
    outputs = torch.cat([_forward(network, inputs, rows) for rows in np.split(order, edges)])
    return np.asarray(outputs.cpu().numpy()[np.argsort(order)])


def batches(lengths: NDArray[np.intp], plan: Plan) -> Iterator[NDArray[np.intp]]:
    """Without end. Posts are shuffled, then sorted by length within pools, so little is padding."""
    random = np.random.default_rng(plan.seed)
    count = math.ceil(len(lengths) / plan.batch)
    while True:
        order = random.permutation(len(lengths))
        pools = np.arange(len(order)) // (_POOL_BATCHES * plan.batch)
        groups = np.array_split(order[np.lexsort((lengths[order], pools))], count)
        yield from (groups[index] for index in random.permutation(count))


def _optimiser(network: nn.Module, plan: Plan) -> torch.optim.AdamW:
    rates = {"words": plan.word_rate, "head": plan.head_rate, "phrases": plan.head_rate}
    groups: dict[tuple[float, float, float], list[Tensor]] = {}
    for name, weight in network.named_parameters():
        rate = next((rates[part] for part in name.split(".")[:2] if part in rates), plan.rate)
        epsilon = plan.damping if name == "words.weight" else EPSILON
        groups.setdefault((rate, plan.decay * (weight.ndim > 1), epsilon), []).append(weight)
    return torch.optim.AdamW(
        [
            {"params": weights, "peak": rate, "weight_decay": decay, "eps": epsilon}
            for (rate, decay, epsilon), weights in groups.items()
        ],
        betas=(0.9, 0.99),
        fused=True,
    )


@torch.no_grad()
def _shrink(words: Tensor, start: Tensor, amount: float, free: float) -> None:
    """Draw each word back to where it began, so that only words with steady evidence move.

    This is the group lasso, fading to nothing for a word that has moved as far as `free`.
    """
    moved = words.sub_(start).norm(dim=1, keepdim=True) / math.sqrt(words.shape[1])
    pull = amount * (1 - moved / free).clamp(min=0)
    words.mul_((1 - pull / moved.clamp(min=1e-12)).clamp(min=0)).add_(start)


def _reason_to_stop(history: History, plan: Plan) -> str | None:
    last, since_best = history.checks[-1], len(history.checks) - 1 - history.best
    if since_best and last.train_accuracy - last.accuracy >= plan.max_gap:
        return "gap"
    return "no gain" if since_best >= plan.patience else None


def fit(
    network: nn.Module,
    train: Examples,
    val: Examples,
    class_weights: Matrix,
    plan: Plan,
    checkpoint: Path | None = None,
) -> History:
    """Leave the network, on the CPU, with the weights that did best on validation."""
    network.to(device())
    optimiser = _optimiser(network, plan)
    per_epoch = math.ceil(len(train.inputs) / plan.batch)
    per_check = per_epoch * math.ceil(MIN_STEPS_A_CHECK / per_epoch)
    steps = max(plan.epochs * per_epoch, per_check * math.ceil(plan.least_steps / per_check))
    labels, weights = (torch.tensor(each).to(device()) for each in (train.labels, class_weights))
    probed = probe(len(labels))
    history, first, best = History(), 0, dict[str, Tensor]()
    words = network.get_parameter("words.weight") if plan.sparsity * plan.word_rate else None
    start = torch.empty(0) if words is None else words.detach().clone()

    def validate(step: int) -> None:
        own = predict(network, [train.inputs[row] for row in probed])
        if step >= steps / 4 and has_collapsed(own, train.labels[probed]):
            raise Collapsed(f"after {step:,} of {steps:,} steps")
        found = check(
            step / per_epoch, own, train.labels[probed], predict(network, val.inputs), val.labels
        )
        history.checks.append(found)
        if not best or found.merit > history.checks[history.best].merit:
            history.best = len(history.checks) - 1
            best.update({name: value.clone() for name, value in network.state_dict().items()})
        if step >= steps / 4:
            history.stopped = _reason_to_stop(history, plan)

    def save(step: int, *states: object) -> None:
        if checkpoint:
            torch.save((step, asdict(history), best, *states), checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)

    if checkpoint and checkpoint.exists():
        first, saved, best, *states = torch.load(checkpoint, device(), weights_only=True)
        history = History(**saved | {"checks": [Check(**each) for each in saved["checks"]]})
        if states:  # a finished run keeps only its best weights
            network.load_state_dict(states[0])
            optimiser.load_state_dict(states[1])
        log.info("Resuming at step %s of %s.", f"{first:,}", f"{steps:,}")
    elif plan.starts_trained:
        validate(0)

    began = saved_at = time.monotonic()
    before, announced = history.seconds, False
    lengths = np.array([len(each) for each in train.inputs])
    with progress("Training", steps) as advance:
        advance(first)
        for step, rows in zip(range(1, steps + 1), batches(lengths, plan), strict=False):
            if history.stopped:
                break
            if step <= first:
                continue
            torch.manual_seed(plan.seed * 1_000_003 + step)
            network.train()
            pace = min(step / (WARM_UP * steps), (steps + 1 - step) / steps)
            if plan.starts_trained:
                pace *= min(1, math.sqrt(len(labels) / FULL_RATE_POSTS))
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * pace
            logits = _forward(network, train.inputs, rows)
            losses = cross_entropy(logits, labels[rows], reduction="none")
            (losses * weights[labels[rows]]).mean().backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            if words is not None:
                pull = plan.sparsity * plan.word_rate * pace
                _shrink(words, start, pull, plan.reach * plan.word_rate)
            advance(1)

            spent = time.monotonic() - began
            if not announced and spent > _TIMED_SECONDS:
                announced = True
                left = duration(spent / (step - first) * (steps - step))
                log.info("At this pace, %s more at most.", left)
            if step % per_check == 0 or step == steps:
                validate(step)
                if announced:
                    log.info("%s", history.checks[-1])
            history.seconds = before + time.monotonic() - began
            if time.monotonic() - saved_at > SAVE_SECONDS:
                save(step, network.state_dict(), optimiser.state_dict())
                saved_at = time.monotonic()
    if announced:
        save(steps)
    network.load_state_dict(best)
    network.cpu().eval()
    return history
