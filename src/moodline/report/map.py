"""A map of places, as shapes for an SVG: a circle for each, over the inhabited land in dots."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from moodline.study.places.gazetteer import towns

WIDTH = 800
_TALLEST, _FLATTEST = 0.75, 0.42
_GRAIN = 6
_LARGEST, _SMALLEST = 22, 4
_LEAST_SPAN, _GAP = 22, 1.3
"""In degrees."""
_LABELS, _LETTER, _LINE = 8, 8, 16
_NEGATIVE, _EVEN, _POSITIVE = (200, 80, 10), (240, 238, 232), (23, 102, 159)


@dataclass(frozen=True)
class Dot:
    code: str
    name: str
    x: float
    y: float
    r: float
    n: int
    net: float
    """The positive share less the negative one."""
    fill: str
    labelled: bool
    """Whether there is room for its name, centred just under it."""


@dataclass(frozen=True)
class Map:
    width: int
    height: int
    land: str
    dots: list[Dot]
    legend: list[tuple[float, str]]


def draw(table: pl.DataFrame, ends: tuple[str, str]) -> Map | None:
    """`table` is what `places` gives. A circle's area stands for its posts."""
    sign = pl.col("label").replace_strict(ends, [-1, 1], default=0)
    places = (
        table.drop_nulls(["latitude", "longitude"])
        .group_by("code", "name", "latitude", "longitude", "n", maintain_order=True)
        .agg(net=(pl.col("share") * sign).sum())
    )
    if places.is_empty():
        return None
    x, y, height, scale = _projection(places)
    reach = float(np.ceil(np.abs(places["net"].to_numpy()).max() * 10).clip(2)) / 10
    radius = (_LARGEST * (pl.col("n") / pl.max("n")).sqrt()).clip(_SMALLEST)
    shapes = places.select(
        "code", "name", x.round(1), y.round(1), radius.round(1).alias("r"), "n", "net"
    )
    dots: list[Dot] = []
    for row in shapes.to_dicts():
        room = len(dots) < _LABELS and not any(_crowds(other, row) for other in dots)
        dots.append(Dot(**row, fill=_colour(row["net"] / reach), labelled=room))
    legend = [(reach * step, _colour(step)) for step in (-1, -0.5, 0, 0.5, 1)]
    return Map(WIDTH, height, _land(x, y, height, scale), dots, legend)


def _projection(places: pl.DataFrame) -> tuple[pl.Expr, pl.Expr, int, float]:
    """Equirectangular, true to shape at the middle of the places, with a margin around them."""
    corners = places.select("longitude", "latitude").to_numpy()
    low, high = corners.min(axis=0), corners.max(axis=0)
    east, north = (low + high) / 2
    squeeze = np.cos(np.radians(max(abs(north), 30)))
    across, up = np.maximum((high - low) * [squeeze, 1], _LEAST_SPAN) * 1.3
    across = min(across, 360 * squeeze)
    height = round(WIDTH * float(np.clip(up / across, _FLATTEST, _TALLEST)))
    scale = min(WIDTH / across, height / up)
    eastward = (pl.col("longitude") - east + 180) % 360 - 180
    x = WIDTH / 2 + eastward * squeeze * scale
    y = height / 2 - (pl.col("latitude") - north) * scale
    return x.alias("x"), y.alias("y"), height, scale


def _land(x: pl.Expr, y: pl.Expr, height: int, scale: float) -> str:
    """A small square wherever there is a town, or a short gap between towns."""
    reach = int(_GAP * scale / _GRAIN)
    edge = 2 * reach
    land = np.zeros((height // _GRAIN + 2 * edge, WIDTH // _GRAIN + 2 * edge), dtype=bool)
    cells = towns().select(y // _GRAIN, x // _GRAIN).to_numpy().astype(int) + edge
    land[*cells[((cells >= 0) & (cells < land.shape)).all(axis=1)].T] = True
    # Growing the land and shrinking it again fills the gaps, and leaves the coasts where they are.
    disc = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1]) <= reach + 0.3
    grown = sliding_window_view(land, disc.shape)[..., disc].any(axis=-1)
    filled = sliding_window_view(grown, disc.shape)[..., disc].all(axis=-1)
    side = _GRAIN - 1
    return "".join(f"M{x} {y}h{side}v{side}h-{side}z" for y, x in np.argwhere(filled) * _GRAIN)


def _crowds(dot: Dot, row: dict[str, Any]) -> bool:
    """Whether this place's name would run into a larger circle, or into that one's name."""
    half, under = len(row["name"]) * _LETTER / 2, row["y"] + row["r"] + _LINE / 2
    across = abs(dot.x - row["x"]) - half
    on_circle = across < dot.r and abs(dot.y - under) < dot.r + _LINE / 2
    on_name = (
        across < len(dot.name) * _LETTER / 2 and abs(dot.y + dot.r + _LINE / 2 - under) < _LINE
    )
    return bool(on_circle or (dot.labelled and on_name))


def _colour(strength: float) -> str:
    end = np.array(_POSITIVE if strength > 0 else _NEGATIVE)
    red, green, blue = np.rint(_EVEN + (end - _EVEN) * abs(strength)).astype(int)
    return f"#{red:02x}{green:02x}{blue:02x}"
