"""Train the `default` network on the teacher's probabilities. Run it again to resume."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import torch
from safetensors.torch import load_file, save_file
from scipy import special
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import cross_entropy

from moodline.training.networks.staged import CLASSES, STAGES, WINDOW
from recipes import data
from recipes.soap import Soap
from recipes.student import Student, pretrained

RATES = {"matrices": 3e-4, "words": 1e-3, "heads": 5e-4, "rest": 2e-4}
BATCH_TOKENS, BATCHES_A_STEP = 1600, 4
WARM_UP, DECAY_SHARE, SECOND_PEAK, SECOND_SHARE = 40, 0.8, 0.35, 0.6
EARLY_HEAD_WEIGHT = 0.4
SURE, NEVER_LEAVE = 0.85, 0.2


def encode(texts: pl.Series, work_dir: Path) -> list[list[int]]:
    tokenizer = Tokenizer.from_file(str(work_dir / "tokenizer.json"))
    tokenizer.enable_truncation(WINDOW)
    return [encoding.ids for encoding in tokenizer.encode_batch_fast(texts.to_list())]


def batches(ids: list[list[int]], rows: np.ndarray) -> list[np.ndarray]:
    """Rows in groups of one length and about BATCH_TOKENS tokens, in a seeded random order."""
    lengths = np.array([len(ids[row]) for row in rows])
    groups = []
    for length in np.unique(lengths):
        same = rows[lengths == length]
        groups += np.array_split(same, max(1, round(len(same) * length / BATCH_TOKENS)))
    return [groups[index] for index in np.random.default_rng(0).permutation(len(groups))]


@torch.no_grad()
def every_stage(student: Student, ids: list[list[int]]) -> np.ndarray:
    """Logits by stage, post and class, with no post leaving early."""
    logits = np.zeros((len(STAGES), len(ids), CLASSES), np.float32)
    for rows in batches(ids, np.arange(len(ids))):
        answers = student(torch.tensor([ids[row] for row in rows]), torch.ones(len(rows)))
        logits[:, rows] = [answer.numpy() for _, answer in answers]
    return logits


def optimisers(student: Student) -> tuple[Soap, torch.optim.Adam, torch.optim.SparseAdam]:
    groups: dict[str, list[Tensor]] = {name: [] for name in RATES}
    for name, weight in student.named_parameters():
        if name.startswith("words"):
            groups["words"].append(weight)
        elif "blocks" in name:
            groups["matrices" if weight.ndim == 2 else "rest"].append(weight)
        else:
            groups["heads" if name.startswith("stages") else "rest"].append(weight)
    dense = [{"params": groups[name], "name": name} for name in ("heads", "rest")]
    return (
        Soap([{"params": groups["matrices"], "name": "matrices"}], RATES["matrices"]),
        torch.optim.Adam(dense, betas=(0.9, 0.98), fused=True),
        torch.optim.SparseAdam([{"params": groups["words"], "name": "words"}], betas=(0.9, 0.98)),
    )


def one_core() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)


def main() -> None:
    options = data.arguments(__doc__).parse_args()
    one_core()
    torch.manual_seed(0)
    pool, held_out = data.pool(options.data_dir)
    posts = pl.concat([pool, data.written()], how="diagonal")
    ids, targets = encode(posts["text"], options.work_dir), posts[data.TARGETS].to_numpy()
    held_ids = encode(held_out["text"][:1500], options.work_dir)
    held_targets = held_out[data.TARGETS][:1500].to_numpy()

    random = np.random.default_rng(0)
    plan, shares, ends = [], [], []
    for second, peak in ((False, 1.0), (True, SECOND_PEAK)):
        views = data.views(posts, second) + random.random(len(ids))
        drawn = batches(ids, random.permutation(np.repeat(np.arange(len(ids)), views.astype(int))))
        length = len(drawn) // BATCHES_A_STEP
        plan += drawn[: length * BATCHES_A_STEP]
        shares += [
            peak * min((step + 1) / WARM_UP, 1, (length - step) / (length * DECAY_SHARE))
            for step in range(length)
        ]
        ends.append(len(shares))
    steps = len(shares)

    student = pretrained(options.work_dir)
    soap, *adams = every = optimisers(student)
    checkpoint, first = options.work_dir / "checkpoint.pt", 0
    if checkpoint.exists():
        first, states = torch.load(checkpoint, weights_only=True)
        for part, state in zip([student, *every], states, strict=True):
            part.load_state_dict(state)
    weights = list(student.parameters())

    def gradients(batch: int) -> tuple[Tensor | None, ...]:
        rows = plan[batch]
        stays = torch.from_numpy(np.random.default_rng(batch).random(len(rows)) < NEVER_LEAVE)
        answers = student(torch.tensor([ids[row] for row in rows]), torch.where(stays, 1.0, SURE))
        wanted = torch.from_numpy(targets[rows])
        loss = sum(
            cross_entropy(logits, wanted[reached], reduction="sum")
            * (1.0 if stage == len(STAGES) - 1 else EARLY_HEAD_WEIGHT)
            for stage, (reached, logits) in enumerate(answers)
        )
        return torch.autograd.grad(loss / 256, weights, allow_unused=True)

    def gather(weight: Tensor, parts: tuple[Tensor | None, ...]) -> None:
        found = [part for part in parts if part is not None]
        weight.grad = sum(found[1:], found[0]) if found else None
        if found and any(weight is matrix for matrix in soap.param_groups[0]["params"]):
            soap.update(weight)

    started = time.monotonic()
    # Single-threaded batches side by side keep every core busy; threads inside one batch do not.
    with ThreadPoolExecutor(os.cpu_count(), initializer=one_core) as workers:
        for step in range(first, steps):
            for group in (group for optimiser in every for group in optimiser.param_groups):
                group["lr"] = RATES[group["name"]] * shares[step]
            found = workers.map(
                gradients, range(step * BATCHES_A_STEP, (step + 1) * BATCHES_A_STEP)
            )
            list(workers.map(gather, weights, zip(*found, strict=True)))
            list(workers.map(lambda adam: adam.step(), adams))
            if (step + 1) % 100 == 0 or step + 1 == steps:
                partial = checkpoint.with_suffix(".partial")
                torch.save((step + 1, [part.state_dict() for part in (student, *every)]), partial)
                partial.replace(checkpoint)
                print(f"step {step + 1}/{steps}, {time.monotonic() - started:.0f} s", flush=True)
            if (step + 1) % 300 == 0 or step + 1 == steps:
                chances = special.softmax(every_stage(student, held_ids), axis=2)
                gap = special.rel_entr(held_targets, chances).sum(2).mean(1)
                print(f"divergence from the teacher by stage: {gap.round(4)}", flush=True)
            if step + 1 in ends:
                save_file(
                    student.state_dict(),
                    options.work_dir / f"pass{ends.index(step + 1)}.safetensors",
                )
    # A blend of the two passes' weights is closer to the teacher than either.
    one, two = (load_file(options.work_dir / f"pass{index}.safetensors") for index in (0, 1))
    save_file(
        {name: one[name].lerp(two[name], SECOND_SHARE) for name in one},
        options.work_dir / "student.safetensors",
    )


if __name__ == "__main__":
    main()
