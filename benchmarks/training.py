"""Training speed on BERT-base, beside the notebook's way and the stock Trainer."""

import tempfile
import time

import polars as pl
import torch
import transformers

from benchmarks.timing import arguments, print_table
from moodline.evaluation.labelled import read_labelled
from moodline.models.preparation import prepare
from moodline.models.pretrained import device
from moodline.options import Options
from moodline.training.methods import BASES, METHODS
from moodline.training.networks import fitted, loop
from moodline.training.task import Task

BATCH = 32


def stock(posts: pl.DataFrame, base: str, padding: str | bool) -> float:
    """Posts a second, in fp32."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(base, num_labels=5)
    rows = [
        {**tokenizer(text, truncation=True, max_length=128, padding=padding), "label": label}
        for text, label in posts.select("text", "y").iter_rows()
    ]
    with tempfile.TemporaryDirectory() as folder:
        settings = transformers.TrainingArguments(
            folder, BATCH, num_train_epochs=1, save_strategy="no", disable_tqdm=True
        )
        trainer = transformers.Trainer(
            model, settings, train_dataset=rows, processing_class=tokenizer
        )
        return len(rows) / trainer.train().metrics["train_runtime"]


def ours(posts: pl.DataFrame, base: str, steps: int) -> float:
    """Posts a second, over the first steps of a real run on all the posts."""
    texts, labels = prepare(posts["text"], METHODS["bert"].steps), posts["y"].to_numpy()
    task = Task(texts, labels, texts[:8], labels[:8], tuple("01234"), True, "en", 0)
    times, batches = [], loop.batches

    def timed(*given):
        for rows in batches(*given):
            times.append((time.perf_counter(), len(rows)))
            if len(times) > steps:
                raise TimeoutError
            yield rows

    loop.batches = timed
    try:
        fitted.fit("bert", task, METHODS["bert"].values | {"base": base, "batch": BATCH})
    except TimeoutError:
        loop.batches = batches
    return sum(count for _, count in times[:-1]) / (times[-1][0] - times[0][0])


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--base", default=BASES["en"])
    options = parser.parse_args()
    posts, _ = read_labelled(options.data_dir / "papers" / "Corona_NLP_train.csv", Options())
    posts = posts.select("text", y=pl.col("label").rank("dense").cast(pl.Int64) - 1).drop_nulls()
    some = posts.sample(BATCH * options.rounds, seed=0)
    speeds = {
        "Padded to 128": stock(some, options.base, "max_length"),
        "Trainer, dynamic padding": stock(some, options.base, False),
        "moodline": ours(posts, options.base, 5 * options.rounds),
    }
    rows = [
        [name, f"{speed:.1f}", f"{speeds['moodline'] / speed:.1f}x"]
        for name, speed in speeds.items()
    ]
    with loop.precision():
        print(f"moodline trains in bf16: {torch.is_autocast_enabled(device())}\n")
    print_table([["", "Posts a second", "moodline's lead"], *rows])


if __name__ == "__main__":
    main()
