"""Where the marks of the time charts go, in percent of the plot.

The page stretches the plot to any width and sets labels in HTML, so text is never scaled down.
"""

import math
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import groupby

import polars as pl

from moodline.report.groups import Group, Row, groups_of
from moodline.report.wording import Wording
from moodline.study.findings import watched
from moodline.study.periods import PERIODS

LEAST_POSTS = 10
_LINES = 4
_TICKS = 5
_DOTTED = 40
_SMALLEST = 1e-100

Axis = list[tuple[float, float]]
"""Round values, from the lowest, each after its distance from the top."""


@dataclass
class Line:
    label: str
    path: str
    band: str
    dots: str


class Timeline:
    def __init__(self, periods: list[Group], period: str, drawn: list[str]) -> None:
        self.periods, self.drawn, self.step = periods, drawn, 100 / len(periods)
        self.starts = [each.first[period] for each in periods]
        ends = pl.Series(self.starts).dt.offset_by(PERIODS[period])
        self._spans = list(zip(map(_moment, self.starts), map(_moment, ends), strict=True))
        sizes = [each.first["n"] for each in periods]
        every = math.ceil(len(periods) / _TICKS)
        self.ticks = [
            ((index + 0.5) * self.step, self.starts[index])
            for index in range(every // 2, len(periods), every)
        ]
        empty = _runs([not size for size in sizes])
        self.gaps = [(run[0] * self.step, len(run) * self.step) for run in empty]
        self.has_small = any(0 < size < LEAST_POSTS for size in sizes)

        rows = [row for each in periods for row in each.rows if row["label"] in drawn]
        highs = [row["high"] for row in rows if row["n"] >= LEAST_POSTS]
        self.share_axis = _axis(0, max(highs, default=1), 0.05)
        self.lines = [
            self._line(label, [row for row in rows if row["label"] == label])
            for label in (drawn if highs else [])
        ]
        self.volume_axis = _axis(0, max(sizes), 1, lines=3)
        self.bars = [
            ((index + 0.1) * self.step, 0.8 * self.step, 100 * size / self.volume_axis[-1][1])
            for index, size in enumerate(sizes)
            if size
        ]

    @classmethod
    def of(
        cls,
        table: pl.DataFrame | None,
        period: str,
        say: Wording,
        posts: pl.DataFrame | None = None,
    ) -> "Timeline | None":
        """From shares by period, with lines for the largest classes. None for one period."""

        def name(row: Row) -> str:
            return say(f"time.name.{period}", when=say.when(row[period], period))

        if table is None or table[period].drop_nulls().n_unique() < 2:
            return None
        sizes = dict(table.group_by("label", maintain_order=True).agg(pl.sum("count")).iter_rows())
        largest = sorted(watched(list(sizes)), key=lambda label: -sizes[label])[:_LINES]
        periods = groups_of(table.drop_nulls(period), period, name, posts)
        return cls(periods, period, [label for label in sizes if label in largest])

    def position(self, moment: date) -> float | None:
        """None for a moment that is off the chart."""
        at = _moment(moment)
        for index, (start, end) in enumerate(self._spans):
            if start <= at < end:
                return (index + (at - start) / (end - start)) * self.step
        return None

    def day(self, day: date) -> float | None:
        """Where a day begins, or the chart's edge if it begins during that day."""
        return 0 if self._spans[0][0].date() == day else self.position(day)

    def outside(self, name: str, values: list[tuple[date, float]]) -> tuple[Axis, Line] | None:
        """Another series on the same time axis, each value in the middle of its period or day."""
        hourly = isinstance(self.starts[0], datetime)
        known = {
            self.position(datetime.combine(day, time(12)) if hourly else day): value
            for day, value in values
        }
        shown = sorted((x, y) for x, y in known.items() if x is not None and y is not None)
        if not shown:
            return None
        heights = [value for _, value in shown]
        axis = _axis(min(0, *heights), max(0, *heights), 0, lines=3)
        nudge = 0 if hourly else self.step / 2
        points = [f"{x + nudge:.2f},{_depth(value, axis):.2f}" for x, value in shown]
        dots = "".join(f"M{point}h0" for point in points if len(points) <= _DOTTED)
        return axis, Line(name, "M" + " ".join(points), "", dots)

    def _line(self, label: str, rows: list[Row]) -> Line:
        """A line breaks wherever a period has too few posts."""

        def point(index: int, column: str, nudge: float = 0) -> str:
            depth = _depth(rows[index][column], self.share_axis)
            return f"{(index + 0.5 + nudge) * self.step:.2f},{depth:.2f}"

        path = band = dots = ""
        for run in _runs([row["n"] >= LEAST_POSTS for row in rows]):
            edges = [(run[0], -0.3), (run[0], 0.3)] if len(run) == 1 else [(n, 0.0) for n in run]
            outline = [point(index, "high", nudge) for index, nudge in edges]
            outline += [point(index, "low", nudge) for index, nudge in reversed(edges)]
            band += f"M{' '.join(outline)}Z"
            path += "M" + " ".join(point(index, "share") for index in run)
            if len(run) == 1 or len(rows) <= _DOTTED:
                dots += "".join(f"M{point(index, 'share')}h0" for index in run)
        return Line(label, path, band, dots)


def spark(values: list[float | None]) -> str:
    """An area that peaks at the top, with a step for each period."""
    top, step = max(filter(None, values), default=1), 100 / len(values)
    corners = (
        f"{edge * step:.1f},{100 - 100 * (value or 0) / top:.0f}"
        for index, value in enumerate(values)
        for edge in (index, index + 1)
    )
    return f"M0,100 {' '.join(corners)} 100,100Z"


def _moment(when: date) -> datetime:
    return when if isinstance(when, datetime) else datetime.combine(when, time())


def _axis(lowest: float, highest: float, finest: float, lines: int = 5) -> Axis:
    least = max((highest - lowest) / lines, finest)
    least = least if least > _SMALLEST else 1
    power = 10 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    first = math.floor(lowest / step + 1e-9)
    count = max(1, math.ceil(highest / step - 1e-9) - first)
    values = (float(f"{(first + n) * step:.12g}") for n in range(count + 1))
    return [(100 - 100 * n / count, value) for n, value in enumerate(values)]


def _depth(value: float, axis: Axis) -> float:
    return 100 - 100 * (value - axis[0][1]) / (axis[-1][1] - axis[0][1])


def _runs(flags: list[bool]) -> list[list[int]]:
    return [list(run) for flag, run in groupby(range(len(flags)), flags.__getitem__) if flag]
