"""From several people's answers to one label for each post, and how far they agree."""

from typing import Any

import polars as pl

_LABEL = pl.col("label")


def verdicts(answers: pl.DataFrame) -> pl.DataFrame:
    """For each post with an answer: its `label`, and whether it is `disputed` or even `tied`.

    A settlement wins, then the commonest label, then the earliest. Where all skipped it is null.
    """
    given = answers.drop_nulls("label")
    settled = given.filter(settles=1).group_by("post").agg(settled=_LABEL.last())
    votes = given.filter(settles=0).group_by("post", "label", maintain_order=True).len()
    leading = _LABEL.filter(pl.col("len") == pl.max("len"))
    voted = votes.group_by("post").agg(
        leading.first(), disputed=pl.len() > 1, tied=leading.len() > 1
    )
    posts = answers.select(pl.col("post").unique(maintain_order=True))
    for table in (voted, settled):
        posts = posts.join(table, "post", "left", maintain_order="left")
    return posts.select(
        "post",
        pl.coalesce("settled", "label").alias("label"),
        pl.col("disputed", "tied").fill_null(False) & pl.col("settled").is_null(),
    )


def agreement(answers: pl.DataFrame) -> dict[str, Any] | None:
    """Over the posts that several people labelled: the share of pairs that agree, and
    Krippendorff's alpha for nominal labels, which allows for chance and for missing answers."""
    votes = answers.filter(settles=0).drop_nulls("label").filter(pl.col("post").is_duplicated())
    if votes.is_empty():
        return None
    same, everyone = pl.len().over("post", "label"), pl.len().over("post")
    observed = votes.select(((same - 1) / (everyone - 1)).mean()).item()
    by_chance = votes.select(((pl.len().over("label") - 1) / (pl.len() - 1)).mean()).item()
    return {
        "posts": votes["post"].n_unique(),
        "share": observed,
        "alpha": (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None,
    }
