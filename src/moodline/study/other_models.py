"""Further models beside the main one, such as for stance or irony."""

from collections.abc import Mapping

import polars as pl

from moodline.models.protocol import Model
from moodline.posts.table import SCORED
from moodline.scoring.scorer import score_texts
from moodline.study.population import Population
from moodline.study.shares import shares


def predict(posts: Population, model: Model) -> pl.DataFrame:
    """Its predictions, row for row, of the posts that the main model scored."""
    lean = pl.Schema({"label": pl.Enum(model.classes), "status": pl.Categorical()})
    parts = posts.stored.parts(pl.when(SCORED).then("text"))
    return pl.concat(score_texts(part.to_series(), model).cast(lean) for part in parts)


def columns(predictions: Mapping[str, pl.DataFrame]) -> list[pl.Series]:
    """For the posts table: `stance_label`, `stance_p_favor` and so on."""
    return [
        column.alias(f"{name}_{column.name}")
        for name, table in predictions.items()
        for column in table.drop("polarity", "status")
    ]


def tables(
    scored: pl.DataFrame,
    predictions: Mapping[str, pl.DataFrame],
    groups: Mapping[str, pl.Series],
    period: str | None,
    tz: str,
) -> dict[str, pl.DataFrame]:
    """Each model's shares: in all, by the main model's label, by the user's groups, by period."""
    overall, by_label, by_group, by_period = [], [], [], []
    for name, table in predictions.items():
        main = pl.col("label").cast(pl.Categorical).alias("main_label")
        posts = table.select("label", "status").hstack(
            scored.select("author", "time", "date_only", main)
        )
        if not posts["label"].count():
            continue
        model = pl.lit(name).alias("model")
        overall.append(shares(posts).select(model, pl.all()))
        by_label.append(shares(posts, "main_label").select(model, pl.all()))
        by_group += [
            shares(posts.with_columns(group=values), "group").select(
                model, pl.lit(column).alias("column"), pl.all()
            )
            for column, values in groups.items()
        ]
        if period and posts.filter(SCORED)["time"].count():
            by_period.append(shares(posts, period, tz=tz).select(model, pl.all()))
    found = {"": overall, "_by_label": by_label, "_by_group": by_group, f"_by_{period}": by_period}
    return {f"other_models{kind}": pl.concat(parts) for kind, parts in found.items() if parts}
