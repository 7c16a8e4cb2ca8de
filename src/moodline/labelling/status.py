"""How far the labelling has come."""

from typing import Any

import polars as pl

from moodline.labelling.store import REVIEW, Store, Task
from moodline.labelling.verdicts import agreement, verdicts


def status(store: Store) -> dict[str, Any]:
    tasks = {purpose: _progress(store, task) for purpose, task in store.tasks().items()}
    return {"ledger": store.collection["ledger"], **tasks}


def _progress(store: Store, task: Task) -> dict[str, Any]:
    answers = store.answers(task.purpose)
    said = verdicts(answers)
    labels = said["label"]
    progress = {
        "posts": task.size,
        "labelled": labels.count(),
        "skipped": labels.null_count(),
        "pending": task.size - said.height,
        "disputed": int(said["disputed"].sum()),
        "people": dict(
            answers.filter(settles=0)
            .group_by("person")
            .agg(pl.count("label"))
            .sort("person")
            .rows()
        ),
        "agreement": agreement(answers),
    }
    if task.purpose == REVIEW:
        first = store.table("SELECT post, label FROM queue WHERE purpose = ?", REVIEW)
        both = first.join(said, "post", "left")
        labels = both["label_right"].fill_null(both["label"])
        progress |= {
            "first_labels": {key: task.origin[key] for key in ("name", "source", "thresholds")},
            "changed": int((both["label"] != both["label_right"]).sum()),
        }
    return progress | {"classes": {name: int((labels == name).sum()) for name in task.classes}}
