"""Decide which country and state a location means, or that it cannot be told."""

import polars as pl

from moodline.study.places.gazetteer import towns
from moodline.study.places.mentions import mentions

_DOMINANT = 4
"""A name means its largest place only if that has this many times the people of the next."""
_VILLAGE = 5_000
_POINT = r"(?P<latitude>-?[0-9]{1,2}\.[0-9]{2,}) ?, ?(?P<longitude>-?[0-9]{1,3}\.[0-9]{2,})"
_CELLS_A_DEGREE = 4
_SPELLED = ~pl.col("short") | pl.col("sure")


def resolve(locations: pl.Series) -> pl.DataFrame:
    """The `country` and `state` of each, as ISO codes; null where there is none, or doubt."""
    placed = pl.concat([_by_coordinates(locations), _by_names(mentions(locations))])
    rows = pl.select(location=pl.int_range(len(locations), dtype=pl.UInt32))
    placed = placed.unique("location", keep="first")
    return rows.join(placed, "location", "left", maintain_order="left").drop("location")


def _by_names(found: pl.DataFrame) -> pl.DataFrame:
    """The reading that explains most names wins: "Paris, TX" is in Texas, and "Paris" is not."""
    readings = _readings(found)
    best = readings.filter(pl.col("names") == pl.max("names").over("location"))
    chosen = _dominant(best, ["location"], "country")

    # "London | New York" has two places, and so none.
    alone = _dominant(found.filter(_SPELLED), ["location", "start"], "country").filter("sure")
    explained = best.join(chosen, ["location", "country"], "semi")
    explained = explained.select("location", start="starts").explode("start", empty_as_null=False)
    others = alone.join(explained, ["location", "start"], "anti").join(chosen, "location")
    elsewhere = others.filter(pl.col("country") != pl.col("country_right"))
    trusted = (pl.col("names") > 1) | pl.col("location").is_in(alone["location"].implode())
    chosen = chosen.filter(trusted).join(elsewhere, "location", "anti")

    inside = best.join(chosen, ["location", "country"], "semi")
    states = _dominant(inside, ["location"], "state").filter(
        pl.col("region") | (pl.col("people") >= _VILLAGE)
    )
    second_state = others.filter(pl.col("state") != pl.col("state_right"))
    states = states.join(second_state, "location", "anti").select("location", "state")
    return chosen.select("location", "country").join(states, "location", "left")


def _readings(found: pl.DataFrame) -> pl.DataFrame:
    """Each country and state that a location could mean, with the names that it would explain."""
    places = found.select("location", "country", "state").unique()
    pairs = places.join(found, ["location", "country"], suffix="_named")
    named = pl.col("state_named")
    exact = named.eq_missing(pl.col("state"))
    pairs = pairs.filter(exact | (named.is_null() & pl.col("region")))
    names = pairs.group_by("location", "country", "state", "start").agg(
        people=pl.max("people"),
        region=(pl.col("region") & exact).any(),
        spelled=_SPELLED.any(),
        weighty=(pl.col("region") | pl.col("sure")).any(),
    )
    readings = names.group_by("location", "country", "state").agg(
        names=pl.len(),
        starts="start",
        people=pl.min("people"),
        region=pl.col("region").any(),
        # Two abbreviations, or two villages, agree too easily.
        sound=pl.col("spelled").any() & (pl.col("weighty").any() | (pl.len() == 1)),
    )
    return readings.filter("sound")


def _dominant(options: pl.DataFrame, within: list[str], what: str) -> pl.DataFrame:
    """The largest option of each set, if no option with another `what` comes near it."""
    people = pl.col("people").clip(1)  # 0 stands for unknown
    close = options.filter(people * _DOMINANT > people.max().over(within))
    ranked = close.sort("people", "country", "state", "region", descending=True)
    first = ranked.unique(within, keep="first")
    return first.join(close.unique([*within, what]).unique(within, keep="none"), within, "semi")


def _by_coordinates(locations: pl.Series) -> pl.DataFrame:
    """Where the nearest town is, if one is within about 25 km."""
    points = locations.str.extract_groups(_POINT).struct.unnest().cast(pl.Float64)
    points = points.with_row_index("location").drop_nulls()
    north, east = pl.col("latitude"), pl.col("longitude")
    cell = ((north * _CELLS_A_DEGREE).floor() * 10_000 + (east * _CELLS_A_DEGREE).floor()).cast(int)
    around = [rows * 10_000 + columns for rows in (-1, 0, 1) for columns in (-1, 0, 1)]
    nearby = points.lazy().with_columns(cell=pl.concat_list(cell + step for step in around))
    near = towns().lazy().select("country", "state", cell=cell, y=north, x=east)
    pairs = nearby.explode("cell", empty_as_null=False).join(near, "cell")
    distance = (north - pl.col("y")) ** 2 + ((east - pl.col("x")) * north.radians().cos()) ** 2
    nearest = pairs.group_by("location").agg(pl.col("country", "state").get(distance.arg_min()))
    return nearest.collect()
