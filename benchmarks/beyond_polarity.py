"""Build the stance and irony models, as the manual's recipe does, and print their test figures."""

from pathlib import Path

import moodline
from benchmarks.timing import arguments, print_table

MODELS = {
    "stance": ("vaccine_stance", None),
    "irony-en": ("irony", "en"),
    "irony-es": ("irony", "es"),
}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--work-dir", type=Path, default=Path("build/models"))
    options = parser.parse_args()
    rows = []
    for name, (file, lang) in MODELS.items():
        source = options.data_dir / "labelled" / f"{file}.parquet"
        model = moodline.train(source, "small", options.work_dir / name, lang=lang)
        found = model.manifest["quality"]
        by_class = (f"{label} {100 * own['f1']:.1f}" for label, own in found["per_class"].items())
        figures = (f"{100 * found[key]:.1f}" for key in ("accuracy", "macro_f1", "share_error"))
        rows.append([name, f"{found['n']:,}", *figures, ", ".join(by_class)])
    print_table([["Model", "Test posts", "Accuracy", "Macro-F1", "Share error", "F1"], *rows])


if __name__ == "__main__":
    main()
