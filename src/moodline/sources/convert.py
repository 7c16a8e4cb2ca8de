"""From a chunk of a source's own table to posts."""

from concurrent.futures import ThreadPoolExecutor

import polars as pl

from moodline.errors import MoodlineError
from moodline.options import Options
from moodline.posts.patterns import REPOST_PREFIX
from moodline.posts.repair import repair
from moodline.posts.table import COUNTS, SCHEMA, TIME, Status
from moodline.sources import ids
from moodline.sources.columns import Columns, choose, find
from moodline.sources.counts import read_counts
from moodline.sources.formats import ORDINARY, recognise
from moodline.sources.nested import inner_fields
from moodline.sources.raw import Raw
from moodline.sources.schemas import as_in_whole
from moodline.sources.source import Conversion, Loss
from moodline.sources.survey import Survey
from moodline.sources.texts import read_texts
from moodline.sources.times import Times, joined, read_times

_TRUE = ["true", "t", "1", "1.0", "yes", "sí", "si", "verdadero"]
_LANGUAGES = {"english": "en", "inglés": "en", "ingles": "en", "eng": "en"} | dict.fromkeys(
    ["spanish", "español", "espanol", "castellano", "spa"], "es"
)
# What stands when moodline's own table is read again. The other statuses are decided anew.
_LASTING = [Status.UNREADABLE, Status.DELETED, Status.DUPLICATE, Status.FILTERED]


def convert(raw: Raw, options: Options, survey: Survey) -> tuple[pl.DataFrame, Conversion]:
    """The posts, with the working columns that merging needs."""
    table = as_in_whole(raw.table, survey.about("types"))
    inner = as_in_whole(inner_fields(table), survey.about("inner types"))
    opened = table.hstack(inner.drop(table.columns, strict=False))
    if raw.format:
        kind = survey.first("format", None if raw.format is ORDINARY else raw.format) or ORDINARY
    else:
        kind = recognise(lambda path: find(opened, [path]) is not None)
    if not table.height:
        opened, options = pl.DataFrame(schema={"text": pl.String}), Options()
    columns = choose(opened, kind if table.height else ORDINARY, options, survey.about("columns"))

    with ThreadPoolExecutor(1) as beside:
        texts = beside.submit(read_texts, columns, kind, survey)
        places = beside.submit(_place, columns.text("place"))
        counts = {
            role: beside.submit(read_counts, columns.values(role), survey.about(role))
            for role in COUNTS
        }
        post_ids = ids.read_ids(columns.values("id"), columns.text("link"), survey.about("id"))
        originals = ids.read_ids(
            columns.values("repost_of"), columns.text("no link"), survey.about("repost_of")
        )
        times = _times(
            columns, ids.snowflake_times(post_ids.approximate), options, survey.about("time")
        )
    text = texts.result()
    earlier = columns.text("status")
    posts = pl.DataFrame(
        {
            "id": post_ids.ids,
            "time": times.times,
            "text": text,
            "author": columns.text("author").str.strip_prefix("@").str.normalize("NFC"),
            "lang": _language(columns.text("lang")),
            "place": places.result(),
            **{role: found.result() for role, found in counts.items()},
            "repost_of": originals.ids.replace("0", None),
            "date_only": times.date_only | _flag(columns, "date_only").fill_null(False),
            "is_repost": _is_repost(columns, text),
            "status": earlier.set(~earlier.is_in(_LASTING).fill_null(False), None).scatter(
                list(raw.damaged), Status.UNREADABLE.value
            ),
            "counted": _flag(columns, "echo").fill_null(False)
            & earlier.ne_missing(Status.REPOST.value),
            "key": columns.text("address").fill_null(post_ids.ids.set(~post_ids.sound, None)),
            "any_id": pl.repeat(kind.any_ids, table.height, eager=True),
            "id_hint": post_ids.hint,
            "seen": _seen(columns.text("seen"), survey.about("seen")),
        }
    )
    return posts, Conversion(
        kind,
        {role: names for role, names in columns.names.items() if role in SCHEMA},
        pl.DataFrame(schema=table.schema),
        times.note,
        {role: _loss(columns.values(role), posts[role]) for role in ("id", "time", *COUNTS)},
        int(text.str.contains("\ufffd", literal=True).sum()),
    )


def _loss(cells: pl.Series, read: pl.Series) -> Loss:
    rows = (cells.is_not_null() & read.is_null()).arg_true()
    row = rows[0] if len(rows) else None
    return Loss(len(rows), cells.count(), row, "" if row is None else str(cells[row])[:60])


def _times(columns: Columns, from_ids: pl.Series, options: Options, survey: Survey) -> Times:
    when = columns.values("time")
    if {"clock", "zone"} & set(columns.names):
        when = joined(when, columns.text("clock"), columns.text("zone"))
    return read_times(when, from_ids, options, survey)


def _seen(stamps: pl.Series, survey: Survey) -> pl.Series:
    """Only the order matters, so a stamp that cannot be read is passed over."""
    nothing = pl.Series(dtype=TIME).clear(len(stamps))
    try:
        return read_times(stamps, nothing, Options(), survey).times
    except MoodlineError:
        return nothing


def _flag(columns: Columns, role: str) -> pl.Series:
    cells = columns.text(role)
    return cells.is_in([cell for cell in cells.drop_nulls().unique() if cell.lower() in _TRUE])


def _is_repost(columns: Columns, text: pl.Series) -> pl.Series:
    """What the source says; where it is silent, whether the text starts as a repost's does."""
    named = columns.text("repost_of").replace("0", None).is_not_null()
    return named | _flag(columns, "is_repost").fill_null(
        text.str.contains(REPOST_PREFIX)
    ).fill_null(False)


def _language(codes: pl.Series) -> pl.Series:
    short = {
        code: _LANGUAGES.get(code.lower(), code.lower().replace("_", "-").split("-")[0])
        for code in codes.drop_nulls().unique()
    }
    return codes.replace(short | dict.fromkeys(["und", "UND"])) if short else codes


def _place(places: pl.Series) -> pl.Series:
    """An object dumped into the cell is no place name."""
    dumped = places.str.contains(r"""^\{['"]|^\{\}$|^\[\]$""").fill_null(False)
    return repair(places.set(dumped, None))
