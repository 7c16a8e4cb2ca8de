"""The mood before and after dates that the user names."""

from bisect import bisect_left
from datetime import timedelta
from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.posts.table import classes_of
from moodline.study.daily import COMPARISON, Daily
from moodline.study.findings import MIN_POSTS
from moodline.study.outside import read_events
from moodline.study.own_tables import scored_table

MIN_CHANGE = 0.03
_LONGEST = 3650


def around_events(scored: Any, events: Any, *, tz: str = "UTC", days: int = 7) -> pl.DataFrame:
    """For each event and class, its share in the `days` before and in as many from the event on.

    `events` is a file or a table of dates and names. The figures are null where a side has under
    30 posts. A change is `clear` if it is 3 points or more, and beyond the usual daily swings.
    """
    if not 1 <= days <= _LONGEST:
        raise MoodlineError(f"Compare from 1 to {_LONGEST:,} days on each side of an event.")
    table = scored_table(scored)
    listed, daily = read_events(events), Daily.of(table, tz)
    found = [pl.DataFrame(schema={"day": pl.Date, **COMPARISON})]
    for day in listed["day"].unique():
        moves = pl.DataFrame({"label": classes_of(table), "n_before": 0, "n_after": 0})
        if daily:
            start, turn, end = (
                bisect_left(daily.days, day + timedelta(days=step)) for step in (-days, 0, days)
            )
            before, after = int(daily.posts[start:turn].sum()), int(daily.posts[turn:end].sum())
            moves = moves.with_columns(n_before=before, n_after=after)
            if min(before, after) >= MIN_POSTS:
                moves = daily.compare(start, turn, end)
        found.append(moves.with_columns(day=day))
    compared = listed.join(
        pl.concat(found, how="diagonal_relaxed"), "day", maintain_order="left_right"
    )
    beyond_chance = pl.col("low") * pl.col("high") > 0
    return compared.with_columns(clear=beyond_chance & (pl.col("change").abs() >= MIN_CHANGE))
