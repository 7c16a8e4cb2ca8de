"""Turn the trained student into the `default` model folder, and check that it kept its quality."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import polars as pl
from safetensors.torch import load_file
from scipy import special

from moodline.models.folder import BUILT_IN
from moodline.models.preparation import prepare
from moodline.models.transformer import Transformer
from moodline.training.networks.staged import STAGES, WINDOW
from recipes import data, distil, release, vocabulary
from recipes.calibrate import calibrate
from recipes.graph import Builder
from recipes.student import Student

SURE = [0.75, 0.7, 0.6]
"""The probability past which a post leaves, after each stage but the last."""
CALIBRATION_POSTS, CHECK_POSTS = 600, 2000
ALLOWED_LOSS = 0.003
REFERENCE = Path(__file__).parent.parent / "tests" / "models" / "checkpoint_scores.json"


def checkpoint_logits(student: Student, ids: list[list[int]]) -> np.ndarray:
    """What the float model answers, leaving where the exported one would."""
    logits = distil.every_stage(student, ids)
    leaves = special.softmax(logits, axis=2).max(axis=2) > np.array([*SURE, 0])[:, None]
    return logits[leaves.argmax(axis=0), np.arange(len(ids))]


def main() -> None:
    parser = data.arguments(__doc__)
    parser.add_argument("--output", type=Path, default=BUILT_IN / "default")
    options = parser.parse_args()
    weights = load_file(options.work_dir / "student.safetensors")
    student = Student(len(weights["words.weight"]))
    student.load_state_dict(weights)
    pool, held_out = data.pool(options.data_dir)
    layers = calibrate(student, distil.encode(pool["text"][:CALIBRATION_POSTS], options.work_dir))

    options.output.mkdir(parents=True, exist_ok=True)
    shutil.copy(options.work_dir / "tokenizer.json", options.output)
    onnx.save(Builder(layers, SURE).model(student), options.output / "model.onnx")
    exported = Transformer(options.output, WINDOW)
    ids = distil.encode(held_out["text"][:CHECK_POSTS], options.work_dir)
    teacher = held_out[data.TARGETS][:CHECK_POSTS].to_numpy()
    before, after = checkpoint_logits(student, ids), exported.logits(ids)
    gaps = [
        float(special.rel_entr(teacher, special.softmax(each, axis=1)).sum(1).mean())
        for each in (before, after)
    ]
    same = float((before.argmax(1) == after.argmax(1)).mean())
    print(f"divergence: {gaps[0]:.4f} before, {gaps[1]:.4f} after; labels the same: {same:.1%}")
    if gaps[1] > gaps[0] + ALLOWED_LOSS:
        raise SystemExit("The export lost quality.")

    settings = {
        "base": vocabulary.BASE,
        "stages": STAGES,
        "sure": SURE,
        "divergence_from_teacher": {"float": round(gaps[0], 4), "int8": round(gaps[1], 4)},
        "labels_unchanged_by_export": same,
    }
    description = {"name": "default", "kind": "transformer", "window": WINDOW}
    release.finish(exported, options.output, options.data_dir, description, settings)
    if options.output == BUILT_IN / "default":
        write_reference(student, options.work_dir)


def write_reference(student: Student, work_dir: Path) -> None:
    """Record the float model's scores for the tests' posts, which the shipped one must match."""
    texts = list(json.loads(REFERENCE.read_bytes()))
    logits = checkpoint_logits(student, distil.encode(prepare(pl.Series(texts)), work_dir))
    chances = special.softmax(logits, axis=1).astype(float).round(3)
    lines = [
        f"  {json.dumps(text, ensure_ascii=False)}: {row}"
        for text, row in zip(texts, chances.tolist(), strict=True)
    ]
    REFERENCE.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main()
