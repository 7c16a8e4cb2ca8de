"""A column of dates and times, in any usual spelling, as UTC."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from functools import partial

import polars as pl

from moodline.errors import MoodlineError
from moodline.options import DateOrder, Options
from moodline.posts.table import TIME
from moodline.sources.days import possible_orders, read_day
from moodline.sources.survey import Counts, Survey

_ZONE_HOURS = {
    **{"z": 0, "utc": 0, "gmt": 0, "wet": 0, "bst": 1, "cet": 1, "wat": 1, "cest": 2, "art": -3},
    **{"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8},
}
_CLOCK = (
    r"(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{1,2})(?::(?P<second>[0-9]{1,2}(?:\.[0-9]+)?))?"
    r"(?:\s*(?P<half>[ap])\.?\s?m\.?)?"
    rf"(?:\s*(?P<zone>{'|'.join(_ZONE_HOURS)})(?-u:\b))?"
    r"(?:\s*(?P<sign>[+-])(?P<hours>[0-9]{1,2}):?(?P<minutes>[0-9]{2})?(?:\s*(?:utc|\(.*\)))?)?"
)
# Spellings that Polars reads by itself, far faster than the general way.
_MACHINE_FORMATS = {
    r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$": "%Y-%m-%d %H:%M:%S",
    r"^\d{4}-\d\d-\d\dT[\d:.]+Z$": "%Y-%m-%dT%H:%M:%S%.fZ",
    r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\+00:00$": "%Y-%m-%d %H:%M:%S+00:00",
    r"^\w{3} \w{3} \d\d [\d:]{8} \+0000 \d{4}$": "%a %b %d %H:%M:%S +0000 %Y",
}
_EXCEL_DAY_OF_1970 = 25_569
_EARLIEST, _LATEST = datetime(1990, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)
_ZONE_REACH, _ZONE_STEP = 15 * 3600, 15 * 60
_AGREEING = 0.8
_NAIVE = pl.Datetime("us")


@dataclass
class Times:
    times: pl.Series
    date_only: pl.Series
    note: str = ""
    """What had to be decided or assumed."""


def joined(days: pl.Series, clocks: pl.Series, zones: pl.Series) -> pl.Series:
    """One column, where the time of day or a zone like -0500 has a column of its own."""
    day, zone = pl.col("day").cast(pl.String), pl.col("zone").str.extract(r"^([+-]?\d{3,4}|0)$")
    clock = pl.col("clock").str.extract(r"^(?:1899-\S+ )?(\d{1,2}:\d\d.*)")  # Excel's day zero
    bare = day.str.replace(r"[ T]00:00:00(?:\.0+)?$", "")
    when = pl.coalesce(pl.when(~bare.str.contains(":")).then(bare + " " + clock), day)
    offset = pl.when(zone.str.starts_with("-")).then(pl.lit(" -")).otherwise(pl.lit(" +"))
    zoned = when + offset + zone.str.strip_chars("+-").str.zfill(4)
    ends_in_clock = when.str.contains(r"[ T]\d{1,2}:[\d:.]+$")
    parts = pl.DataFrame({"day": days, "clock": clocks, "zone": zones})
    return parts.select(pl.coalesce(pl.when(ends_in_clock).then(zoned), when)).to_series()


def read_times(
    values: pl.Series, from_ids: pl.Series, options: Options, survey: Survey | None = None
) -> Times:
    """`from_ids` is each post's time if its id is X's, which the stated times must bear out."""
    survey = survey or Survey()
    if not values.count():
        return Times(pl.Series(dtype=TIME).clear(len(values)), values.is_not_null())
    if values.dtype.is_temporal() and values.dtype != pl.Time:
        zoned = getattr(values.dtype, "time_zone", None)
        utc = values.dt.convert_time_zone("UTC").dt.replace_time_zone(None) if zoned else values
        readings = {"": _parts(utc.cast(_NAIVE), 0 if zoned else None, survey)}
    else:
        readings = _read_text(values.cast(pl.String), options.date_order, survey)

    stated = {order: _to_utc(parts, options.source_tz) for order, parts in readings.items()}
    near = {
        order: _near(times, readings[order]["bare"], from_ids) for order, times in stated.items()
    }
    agreeing = [
        order
        for order, rows in near.items()
        if survey.about(f"near as {order}")
        .tell({"near": int(rows.sum()), "all": rows.count()})
        .ask(lambda seen: seen["near"] > _AGREEING * seen["all"])
    ]
    if len(agreeing) == 1:
        [order] = agreeing
        times, dated = stated[order], near[order].fill_null(False)
        bare = readings[order]["bare"] & ~dated
        if survey.all("exact", ((from_ids - times).abs() < timedelta(seconds=2)).all()):
            return Times(times, bare)
        corrected = _corrected(times, bare, from_ids, dated, survey.about("shifts"))
        return Times(corrected, bare, "times come from the post ids")
    if len(stated) > 1:
        first, second = list(stated.values())[:2]
        example = survey.first(
            "two ways", next(iter(values.filter(first.ne_missing(second))[:1]), None)
        )
        choices = " or ".join(f"--date-order {order}" for order in stated)
        raise MoodlineError(f"Dates such as {example} can be read in two ways. Choose {choices}.")
    [(order, times)] = stated.items()
    parts = readings[order]
    unzoned = parts["offset"].is_null() & ~parts["bare"] & times.is_not_null()
    assumed = survey.any("unzoned", unzoned.any())
    notes = [f"dates are {order}"] * bool(order)
    notes += [f"times name no zone and are taken as {options.source_tz}"] * bool(assumed)
    return Times(times, parts["bare"], ", ".join(notes))


def _parts(
    local: pl.Series,
    offset: pl.Series | int | None,
    survey: Survey,
    clocked: pl.Series | bool = True,
) -> pl.DataFrame:
    """A reading: the time on the clock, its zone's offset in minutes, and if it is a bare date.

    Spreadsheets and pandas give every date a clock, so a column that is all midnights has none.
    """
    midnight = local.dt.time() == time()
    clockless = pl.lit(survey.all("midnights", midnight.all())) | ~pl.lit(clocked)
    bare = pl.lit(midnight) & pl.col("offset").is_null() & clockless
    parts = local.to_frame("local").with_columns(offset=pl.lit(offset).cast(pl.Int64))
    return parts.with_columns(bare=bare.fill_null(False))


def _read_text(text: pl.Series, order: DateOrder | None, survey: Survey) -> dict[str, pl.DataFrame]:
    """One reading for each order of day and month that the column allows."""
    sample = text.drop_nulls().head(1)
    fitting = (
        form for pattern, form in _MACHINE_FORMATS.items() if sample.str.contains(pattern)[0]
    )
    if spelling := survey.first("spelling", next(fitting, "")):
        local = text.str.to_datetime(spelling, time_unit="us", strict=False, cache=False)
        if survey.all("so spelled", local.null_count() == text.null_count()):
            return {"": _parts(local, None if spelling.endswith("%S") else 0, survey)}

    lower = text.str.to_lowercase()
    clocks = lower.str.extract_groups(_CLOCK).struct.unnest()
    days = lower.str.replace(_CLOCK, " ")
    number = lower.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    spellings = (
        days.filter(~(number >= 1e8).fill_null(False)).drop_nulls().unique().sort().to_list()
    )
    orders = [DateOrder(order)] if order else possible_orders(spellings, survey)

    def part(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64).fill_null(0)

    hour = (part("hour") % 12 + (pl.col("half") == "p") * 12).fill_null(part("hour"))
    valid = (part("hour") <= 24) & (part("minute") < 60) & (part("second") < 61)
    seconds = pl.when(valid).then(hour * 3600 + part("minute") * 60 + part("second"))
    sign = pl.col("sign").replace_strict({"+": 1, "-": -1}, default=None)
    named = pl.col("zone").replace_strict(_ZONE_HOURS, default=None) * 60
    offset = (sign * (part("hours") * 60 + part("minutes"))).fill_null(named).cast(pl.Int64)
    # A bare number is Unix time, in whichever unit gives a recent date, or Excel's count of days.
    count = pl.lit(number)
    unix = pl.when(count >= 1e8).then(count / 1000.0 ** ((count.log10() - 8) // 3))
    excel = pl.when(count < 1e5).then(((count - _EXCEL_DAY_OF_1970) * 86_400).round())

    readings: dict[str, pl.DataFrame] = {}
    for candidate in orders:
        read = {spelled: read_day(spelled, candidate) for spelled in spellings}
        day = days.replace_strict(read, default=None, return_dtype=pl.Date) if read else None
        instant = pl.coalesce(pl.lit(day, pl.Date).dt.epoch("s") + seconds, unix, excel)
        moment = (instant * 1e6).round().cast(pl.Int64, strict=False).cast(_NAIVE)
        other = DateOrder.MDY if candidate == DateOrder.DMY else DateOrder.DMY
        differs = any(read_day(spelled, other) != day for spelled, day in read.items())
        matters = survey.any(f"{candidate} matters", differs)
        parts = clocks.select(
            moment.alias("local"), pl.when(unix.is_not_null()).then(0).otherwise(offset)
        )
        local, offsets = parts.get_columns()
        readings[candidate if matters or len(orders) > 1 else ""] = _parts(
            local, offsets, survey.about(candidate), clocks["hour"].is_not_null()
        )
    return readings


def _to_utc(parts: pl.DataFrame, zone: str) -> pl.Series:
    local = pl.col("local")
    plausible = local.is_between(_EARLIEST.replace(tzinfo=None), _LATEST.replace(tzinfo=None))
    parts = parts.with_columns(pl.when(plausible).then(local).alias("local"))

    def localised(clock: pl.Expr) -> pl.Expr:
        zoned = clock.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        return zoned.dt.convert_time_zone("UTC")

    offset = pl.when("bare").then(0).otherwise("offset")
    stated = (local - pl.duration(minutes=offset)).dt.replace_time_zone("UTC")
    after_clock_change = localised(local + timedelta(hours=1))
    return parts.select(
        pl.coalesce(stated, localised(local), after_clock_change).cast(TIME)
    ).to_series()


def _near(stated: pl.Series, bare: pl.Series, from_ids: pl.Series) -> pl.Series:
    """Whether the two differ by no more than a time zone and rounding to the minute."""
    gap = (from_ids - stated).dt.total_seconds()
    on_the_day = bare & gap.is_between(-_ZONE_REACH, _ZONE_REACH + 86_400)
    return on_the_day | ((gap.abs() < _ZONE_REACH) & ((gap + 61) % _ZONE_STEP <= 122))


def _corrected(
    stated: pl.Series, bare: pl.Series, from_ids: pl.Series, dated: pl.Series, survey: Survey
) -> pl.Series:
    """Each id's time. A row whose id cannot give one is shifted as the rows around it were."""
    steps = ((from_ids - stated).dt.total_seconds() / _ZONE_STEP).round().set(~dated, None)
    known = steps.drop_nulls()
    survey.tell({(survey.place, known[0], known[-1]): 1} if len(known) else {})
    steps = steps.fill_null(strategy="forward")
    if steps[0] is None:
        steps = steps.fill_null(survey.ask(partial(_step_before, survey.place)))
    steps = steps.set(bare, 0)
    shift = (steps * _ZONE_STEP * 1e6).cast(pl.Int64).cast(pl.Duration("us"))
    return from_ids.zip_with(dated, stated + shift)


def _step_before(place: int, chunks: Counts) -> float:
    """The last shift before this chunk, or else the first of all."""
    earlier = [last for other, _, last in chunks if other < place]
    return float(earlier[-1] if earlier else next((first for _, first, _ in chunks), 0))
