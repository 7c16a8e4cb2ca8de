"""`default` and a BERT-base checkpoint on a GPU, from raw text to table."""

import argparse
from functools import partial

import numpy as np
import torch

import moodline
from benchmarks.checkpoints import agreement, chances, pipeline, posts, run, with_head
from benchmarks.timing import Row, arguments, rates
from moodline.models.folder import BUILT_IN, open_folder
from moodline.models.pretrained import device
from moodline.models.protocol import Model

BATCH, CHECKED, ALONE = 256, 4096, 50
CHECKPOINT = partial(Row, "A BERT-base checkpoint, GPU", f"the pipeline at batch {BATCH}", 10)
DEFAULT = partial(Row, "`default`, GPU", "", 50_000)


def checks(model: Model, texts: list[str], reference: Model, whose: str) -> str:
    """How it agrees with the reference, and with itself among other neighbours."""
    together = model.predict(texts)
    alone = np.concatenate([chances(model.predict([text])) for text in texts[:ALONE]])
    fewer = chances(model.predict(texts[:CHECKED][::-1]))[::-1]
    moved = max(np.nanmax(np.abs(each - chances(together[: len(each)]))) for each in (alone, fewer))
    same = agreement(together[:CHECKED], reference.predict(texts[:CHECKED]), whose)
    return f"{same}; other neighbours move a probability by at most {moved:.1g}"


def measure(texts: list[str], options: argparse.Namespace, on: str) -> list[Row]:
    name = with_head(options.bert, options.work_dir, texts)
    bert = moodline.load(name, device=on)
    # `load` would give the CPU to ONNX Runtime.
    default = open_folder(BUILT_IN / "default", device=on)
    exact = moodline.load(name, device=on, precision="float32")
    notes = (  # these also warm up the GPU
        checks(bert, texts, exact, "in float32"),
        checks(default, texts, moodline.load("default"), "on the CPU"),
    )
    runs = {
        "peer": (pipeline(name, on, batch_size=BATCH), texts[: 8 * BATCH]),
        "bert": (bert.predict, texts),
        "default": (default.predict, texts),
    }
    rate = rates(runs, options.rounds)
    where = f"{torch.cuda.get_device_name() if on == 'cuda' else on}, {len(texts):,} posts"
    return [
        CHECKPOINT(rate["bert"], rate["peer"], note=f"{where}; {notes[0]}"),
        DEFAULT(rate["default"], None, note=f"{where}; {notes[1]}"),
    ]


def rows(texts: list[str], options: argparse.Namespace) -> list[Row]:
    """A GPU needs more posts than the test splits hold, so `texts` gives way to every split."""
    if device() == "cpu":
        return [row(None, None, note="no GPU here") for row in (CHECKPOINT, DEFAULT)]
    return measure(posts(options.data_dir), options, device())


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--posts", type=int, help="fewer; with no GPU, runs its code on the CPU")
    run(
        parser,
        lambda given: (
            measure(posts(given.data_dir)[: given.posts], given, device())
            if given.posts
            else rows([], given)
        ),
    )


if __name__ == "__main__":
    main()
