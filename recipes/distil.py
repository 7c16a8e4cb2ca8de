"""Train a network of `default` on the teacher's probabilities. Run it again to resume."""

import os
import time
from collections.abc import Iterator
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
from recipes import data, networks
from recipes.soap import Soap
from recipes.student import Student, pretrained

RATES = {"matrices": 3e-4, "words": 1e-3, "heads": 5e-4, "rest": 2e-4}
BATCH_TOKENS, BATCHES_A_STEP = 1600, 4
SHUFFLED_TOGETHER, CHECK_POSTS = 80_000, 1500
WARM_UP, DECAY_SHARE = 40, 0.8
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
    logits = np.zeros((len(student.stages), len(ids), CLASSES), np.float32)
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


def learn(
    student: Student, posts: pl.DataFrame, rates: dict[str, float], work_dir: Path, seed: int
) -> Iterator[int]:
    """One pass, in which each post is seen `views` times on average. Yields the steps left."""
    ids, targets = encode(posts["text"], work_dir), posts[data.TARGETS].to_numpy()
    random = np.random.default_rng(seed)
    views = (posts["views"].to_numpy() + random.random(len(ids))).astype(int)
    seen = np.repeat(np.arange(len(ids)), views)
    # A post's views are spread evenly over the pass.
    turn = np.arange(len(seen)) - np.repeat(views.cumsum() - views, views)
    when = (turn + random.random(len(ids))[seen]) / views[seen]
    parts = np.array_split(seen[np.argsort(when)], max(1, len(seen) // SHUFFLED_TOGETHER))
    plan = [rows for part in parts for rows in batches(ids, part)]
    steps = len(plan) // BATCHES_A_STEP

    soap, *adams = every = optimisers(student)
    checkpoint, first = work_dir / "checkpoint.pt", 0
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

    # Single-threaded batches side by side keep every core busy; threads inside one batch do not.
    with ThreadPoolExecutor(os.cpu_count(), initializer=one_core) as workers:
        for step in range(first, steps):
            share = min((step + 1) / WARM_UP, 1, (steps - step) / (steps * DECAY_SHARE))
            for group in (group for optimiser in every for group in optimiser.param_groups):
                group["lr"] = rates[group["name"]] * share
            found = workers.map(
                gradients, range(step * BATCHES_A_STEP, (step + 1) * BATCHES_A_STEP)
            )
            list(workers.map(gather, weights, zip(*found, strict=True)))
            list(workers.map(lambda adam: adam.step(), adams))
            if (step + 1) % 100 == 0:
                partial = checkpoint.with_suffix(".partial")
                torch.save((step + 1, [part.state_dict() for part in (student, *every)]), partial)
                partial.replace(checkpoint)
            yield steps - step - 1
    checkpoint.unlink(missing_ok=True)


def main() -> None:
    options, network, work_dir = networks.arguments(__doc__)
    one_core()
    torch.manual_seed(0)
    pool, held_out = map(network.posts_of, data.pool(options.data_dir))
    posts = pl.concat([pool, network.posts_of(data.written())], how="diagonal")
    held_ids = encode(held_out["text"][:CHECK_POSTS], work_dir)
    held_targets = held_out[data.TARGETS][:CHECK_POSTS].to_numpy()

    student, started = pretrained(network.base, work_dir), time.monotonic()
    for index, each in enumerate(network.passes):
        result = work_dir / f"pass{index}.safetensors"
        if not result.exists():
            before = {name: weight.clone() for name, weight in student.state_dict().items()}
            rates = RATES | {"words": network.word_rate}
            rates = {name: rate * each.peak for name, rate in rates.items()}
            chosen = posts.with_columns(views=data.views(posts, each.views, each.other_views))
            if each.true_shares:
                chosen = data.towards_true_shares(chosen, options.data_dir, each.true_shares)
            for left in learn(student, chosen, rates, work_dir, seed=index):
                if left % 50 == 0:
                    print(f"{left} steps left, {time.monotonic() - started:.0f} s", flush=True)
                if left % 400 == 0:
                    chances = special.softmax(every_stage(student, held_ids), axis=2)
                    gap = special.rel_entr(held_targets, chances).sum(2).mean(1)
                    print(f"divergence from the teacher by stage: {gap.round(4)}", flush=True)
            after = student.state_dict()
            save_file({name: before[name].lerp(after[name], each.share) for name in after}, result)
        student.load_state_dict(load_file(result))


if __name__ == "__main__":
    main()
