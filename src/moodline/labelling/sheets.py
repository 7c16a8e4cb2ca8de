"""Send posts to a spreadsheet to be labelled, and take the labels back.

Each row has a `ref` that no spreadsheet takes for a number, a date or a formula. It names the
store, the task, the post, and the label that the row went out with.
"""

import logging
from collections import Counter
from pathlib import Path

import polars as pl
import xlsxwriter

from moodline.errors import MoodlineError
from moodline.labelling.desk import checked_name
from moodline.labelling.matching import are_other_texts
from moodline.labelling.store import AUDIT, REVIEW, Store, Task
from moodline.labelling.tables import SKIPS, as_answers, cells, read_table
from moodline.posts.hiding import without_handles
from moodline.scoring.output import staging, write_table
from moodline.sources.columns import find, listed

log = logging.getLogger(__name__)

MOST_TO_REVIEW = 20_000

_REF = r"^(?P<mark>\w+)-(?P<task>[ar])(?P<post>\d{1,10})-(?P<was>\d{1,3})$"
_WIDTHS = {"text": 90, "label": 16, "suggestion": 16, "id": 22, "ref": 22}
_DIGITS_KEPT = 11  # a spreadsheet writes longer numbers as 1.23E+11


def write_sheet(
    store: Store, path: Path, purposes: list[str], person: str, show_handles: bool
) -> pl.DataFrame:
    """The posts in the page's order, with this person's labels and nobody else's."""
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise MoodlineError("A sheet is a file that ends in .xlsx or .csv.")
    if path.exists():
        raise MoodlineError(f"{path} exists, and may hold someone's labels. Choose another name.")
    tasks = [task for task in store.tasks().values() if task.purpose in purposes]
    sheet = pl.concat(_rows(store, task, person) for task in tasks)
    if not show_handles:
        sheet = sheet.with_columns(without_handles(pl.col("text")))
    if not sheet["suggestion"].count():
        sheet = sheet.drop("suggestion")
    if path.suffix.lower() == ".xlsx":
        _write_workbook(sheet, path, tasks)
    else:
        # moodline reads x123 as 123, wherever it reads an id.
        shielded = pl.col("id").str.replace(rf"^(\d{{{_DIGITS_KEPT + 1},}})$", "x$1")
        write_table(sheet.with_columns(shielded), path)
    return sheet


def _rows(store: Store, task: Task, person: str) -> pl.DataFrame:
    queue = store.queue(task.purpose).rename({"label": "suggestion"})
    if task.purpose == REVIEW and queue.height > MOST_TO_REVIEW:
        log.info("The sheet has the %s most doubtful posts for review.", f"{MOST_TO_REVIEW:,}")
        queue = queue.head(MOST_TO_REVIEW)
    own = store.answers(task.purpose).filter(person=person, settles=0)
    numbers = {name: number for number, name in enumerate(task.classes, 1)}
    was = pl.col("label").replace_strict(numbers, default=0, return_dtype=pl.Int64)
    return queue.join(own, "post", "left", maintain_order="left").select(
        "text",
        "label",
        "suggestion",
        purpose=pl.lit(task.purpose),
        person=pl.lit(person),
        id="id",
        ref=pl.format(f"{store.mark}-{task.purpose[0]}{{}}-{{}}", "post", was),
    )


def _write_workbook(sheet: pl.DataFrame, path: Path, tasks: list[Task]) -> None:
    """Every cell is text, and each label has a list to choose from."""
    with staging(path.parent) as stage:
        with xlsxwriter.Workbook(stage / "sheet.xlsx") as book:
            page = book.add_worksheet("labels")
            text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
            page.write_row(0, 0, sheet.columns, book.add_format({"bold": True}))
            page.freeze_panes(1, 0)
            for across, column in enumerate(sheet):
                page.set_column(across, across, _WIDTHS.get(column.name, 10), text)
                for down, cell in enumerate(column, 1):
                    if cell is not None:
                        page.write_string(down, across, cell)
            across = sheet.columns.index("label")
            for task in tasks:
                rows = (sheet["purpose"] == task.purpose).arg_true() + 1
                choices = {"validate": "list", "source": [*task.classes, SKIPS[0]]}
                if not rows.is_empty():
                    page.data_validation(rows[0], across, rows[-1], across, choices)
        (stage / "sheet.xlsx").replace(path)


def read_sheet(store: Store, source: object, person: str | None) -> dict[str, int]:
    """Store every label, or none if a row is at fault. Returns what became of the rows."""
    table = read_table(source, ["ref"])
    ref, label = find(table, ["ref"]), find(table, ["label", "etiqueta"])
    if ref is None or label is None:
        raise MoodlineError(
            f"A sheet has the columns ref and label, and this one has: {listed(table.columns)}. "
            "Write one with --to-sheet."
        )
    rows = cells(table, ref).str.to_lowercase().str.extract_groups(_REF).struct.unnest()
    rows = rows.with_columns(
        pl.col("post", "was").cast(pl.Int64),
        ref=cells(table, ref).fill_null(""),
        written=cells(table, label),
        owner=cells(table, find(table, ["person"])),
        shown=cells(table, find(table, ["text"])),
    )
    counts = Counter({"blank": rows["written"].null_count()})
    rows = rows.drop_nulls("written")
    if person is None and rows["owner"].has_nulls():
        raise MoodlineError("The sheet does not say whose labels these are. Give a --name.")
    names = {name: checked_name(name) for name in rows["owner"].drop_nulls().unique()}
    owner = pl.col("owner").replace(names).fill_null(pl.lit(person, pl.String))
    rows = rows.with_columns(owner, person=pl.lit(person) if person else owner)
    tasks = store.tasks()
    ours = (pl.col("mark") == store.mark) & pl.col("task").is_in([name[0] for name in tasks])
    for stranger in rows.filter(~ours.fill_null(False))["ref"].head(1):
        raise MoodlineError(f"The ref {stranger[:30]!r} is not one of {store.folder}.")
    answers = []
    for purpose in {AUDIT, REVIEW} & set(tasks):
        new = _new_answers(store, tasks[purpose], rows.filter(task=purpose[0]), counts)
        answers += [
            (purpose, post, name, said, False, "sheet") for post, name, said in new.iter_rows()
        ]
    store.add_answers(answers)
    return dict(+counts)


def _new_answers(
    store: Store, task: Task, rows: pl.DataFrame, counts: Counter[str]
) -> pl.DataFrame:
    label = pl.col("label")
    read = rows.hstack(as_answers(rows["written"], rows["ref"], task.classes))
    rows = read.filter(label.is_not_null() | pl.col("skipped"))
    counts["blank"] += read.height - rows.height
    for ref in rows.filter(label.n_unique().over("post", "person") > 1)["ref"].head(1):
        raise MoodlineError(f"The sheet gives {ref} two different labels.")
    asked = rows.join(store.queue(task.purpose)["post", "text"], "post", maintain_order="left")
    if are_other_texts(asked["shown"], asked["text"]):
        raise MoodlineError(
            f"The sheet's refs stand beside other texts in {store.folder}. Was only a part of it "
            "sorted, or was its folder made with another --model?"
        )
    if task.purpose == AUDIT and asked.height < rows.height:
        raise MoodlineError(
            f"The sheet's audit is larger than that of {store.folder}. See --audit."
        )
    counts["now in the audit, and not stored"] += rows.height - asked.height

    # A label that only went out and came back must not undo what was done on the page meanwhile.
    # One that went out from another folder is new to this one.
    went_out = pl.col("was").replace_strict(dict(enumerate(task.classes, 1)), default=None)
    stored = store.answers(task.purpose).filter(settles=0)
    known = stored.select("post", owner="person", known=True)
    touched = asked.join(known, ["post", "owner"], "left", maintain_order="left").filter(
        pl.col("known").is_null() | pl.col("skipped") | label.ne_missing(went_out.cast(pl.String))
    )
    key = ["post", "person", "label"]
    new = touched.unique(key, maintain_order=True).join(stored, key, "anti", nulls_equal=True)
    changed = new.join(stored, key[:2], "semi").height
    counts.update(new=new.height - changed, changed=changed, unchanged=asked.height - new.height)
    return new.select(key).sort("post")
