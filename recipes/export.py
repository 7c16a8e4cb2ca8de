"""Turn the trained networks into the `default` folder, and check that they kept their quality."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from safetensors.torch import load_file
from scipy import special

from moodline.models import pair
from moodline.models.folder import BUILT_IN
from moodline.models.preparation import prepare
from moodline.models.protocol import SENTIMENTS
from moodline.models.tokens import Tokens
from moodline.models.transformer import Transformer
from moodline.training.networks.staged import STAGES, WINDOW
from recipes import data, distil, release
from recipes.calibrate import calibrate
from recipes.graph import Builder
from recipes.networks import NETWORKS, Network
from recipes.student import Student

CALIBRATION_POSTS, CHECK_POSTS, COUNTED_POSTS = 600, 2000, 100_000
COARSEST, FINEST, RARE = 6, 63, 15
ALLOWED_LOSS = 0.003
MOST_OFFSET = 0.3
"""It brings the validation sets' mean share error to about 4.5 points, and more costs recall."""
REFERENCE = Path(__file__).parent.parent / "tests" / "models" / "checkpoint_scores.json"


def checkpoint_logits(student: Student, ids: list[list[int]], sure: list[float]) -> np.ndarray:
    """What the float model answers, leaving where the exported one would."""
    logits = distil.every_stage(student, ids)
    leaves = special.softmax(logits, axis=2).max(axis=2) > np.array([*sure, 0])[:, None]
    return logits[leaves.argmax(axis=0), np.arange(len(ids))]


def limits(ids: list[list[int]], pieces: int) -> np.ndarray:
    """A rarer piece's vector is rounded more coarsely, so that the file compresses."""
    counts = np.bincount(Tokens.of(ids).ids, minlength=pieces)
    return (COARSEST * (counts / RARE) ** 0.4).clip(COARSEST, FINEST).round()


def packed(content: bytes) -> bytes:
    # Weights hold only short, chance repeats, which cost more to point to than to spell out.
    stream = zlib.compressobj(wbits=pair.GZIP, strategy=zlib.Z_FILTERED)
    return stream.compress(content) + stream.flush()


def export(
    network: Network, work_dir: Path, posts: tuple[pl.DataFrame, pl.DataFrame], output: Path
) -> dict[str, Any]:
    """Write one network's files. Returns its settings and checks."""
    weights = load_file(work_dir / f"pass{len(network.passes) - 1}.safetensors")
    student = Student(len(weights["words.weight"]))
    student.load_state_dict(weights)
    student.stages = student.stages[: len(network.sure) + 1]
    pool, held_out = map(network.posts_of, posts)
    seen = distil.encode(pool["text"][:COUNTED_POSTS], work_dir)
    builder = Builder(calibrate(student, seen[:CALIBRATION_POSTS]), network.sure)
    graph = builder.model(student, limits(seen, len(student.words.weight))).SerializeToString()
    tokenizer = (work_dir / "tokenizer.json").read_bytes()

    ids = distil.encode(held_out["text"][:CHECK_POSTS], work_dir)
    teacher = held_out[data.TARGETS][:CHECK_POSTS].to_numpy()
    before = checkpoint_logits(student, ids, network.sure)
    after = Transformer(graph, tokenizer, WINDOW).logits(ids)
    gaps = [
        float(special.rel_entr(teacher, special.softmax(each, axis=1)).sum(1).mean())
        for each in (before, after)
    ]
    same = float((before.argmax(1) == after.argmax(1)).mean())
    print(f"divergence: {gaps[0]:.4f} before, {gaps[1]:.4f} after; labels the same: {same:.1%}")
    if gaps[1] > gaps[0] + ALLOWED_LOSS:
        raise SystemExit(f"The export of {network.name} lost quality.")

    for file, content in ((pair.GRAPH, graph), (pair.TOKENIZER, tokenizer)):
        (output / file.format(network.name)).write_bytes(packed(content))
    if output == BUILT_IN / "default":
        write_reference(student, network, work_dir)
    return {
        "base": network.base,
        "stages": STAGES[: len(student.stages)],
        "sure": network.sure,
        "divergence_from_teacher": {"float": round(gaps[0], 4), "int8": round(gaps[1], 4)},
        "labels_unchanged_by_export": same,
    }


def write_reference(student: Student, network: Network, work_dir: Path) -> None:
    """Record the float network's scores for the tests' posts, which the shipped one must match."""
    reference = json.loads(REFERENCE.read_bytes())
    texts = list(reference[network.name])
    ids = distil.encode(prepare(pl.Series(texts)), work_dir)
    chances = special.softmax(checkpoint_logits(student, ids, network.sure), axis=1)
    reference[network.name] = dict(zip(texts, chances.astype(float).round(3).tolist(), strict=True))
    text = json.dumps(reference, ensure_ascii=False).replace('], "', '],\n"')
    REFERENCE.write_text(text + "\n", "utf-8")


def main() -> None:
    parser = data.arguments(__doc__)
    parser.add_argument("--output", type=Path, default=BUILT_IN / "default")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    posts = data.pool(options.data_dir)
    settings = {
        name: export(network, options.work_dir / name, posts, options.output)
        for name, network in NETWORKS.items()
    }
    description = {"name": "default", "kind": "transformer-pair", "window": WINDOW}
    exported = pair.Pair(options.output, WINDOW, neutral=SENTIMENTS.index("neutral"))
    release.finish(exported, options.output, options.data_dir, description, settings, MOST_OFFSET)


if __name__ == "__main__":
    main()
