"""Where the posts came from."""

import polars as pl

from moodline.report import map as maps
from moodline.report.groups import Group, Row, groups_of
from moodline.report.sections.section import Findings, Section

_MAPPED = 3
_WIDEST = 0.45
_LEVELS = {"countries": "country", "states": "state"}


class Places(Section):
    @property
    def names(self) -> list[str]:
        """Of its tables. States come first where the countries are too few for a map."""
        names = [name for name in _LEVELS if name in self.tables]
        countries, states = (len(self.material.distinct(name, "code")) for name in _LEVELS)
        return names[::-1] if countries < min(_MAPPED, states) else names

    def findings(self) -> Findings:
        return [("places", self.said(name)[:1]) for name in self.names if self.standouts(name)][:1]

    def left_out(self) -> list[str]:
        coverage = self.summary["places"]
        if "countries" in self.tables:
            return []
        return [self.say("places.too_few", **coverage) if coverage else self.say("places.missing")]

    def said(self, name: str) -> list[str]:
        said = [self.say(f"places.{name}.standout", **each) for each in self.standouts(name)]
        return said or self.no_standout(name, f"places.{name}")

    def groups(self, name: str) -> list[Group]:
        table, level = self.tables[name], _LEVELS[name]
        several = level == "state" and table["country"].n_unique() > 1

        def title(row: Row) -> str:
            return f"{row['name']} ({row['country']})" if several else str(row["name"])

        groups = groups_of(table, "code", title, self.material.posts(level))
        return self.material.opened(level, groups)

    def map(self, name: str) -> maps.Map | None:
        """Very negative counts as negative. Other classes than sentiments give no colour."""
        ranks, table = self.legend.ranks, self.tables[name]
        if name == "states":
            # States all over the world would crowd each other out.
            states = table.group_by("country", maintain_order=True).len()
            table = table.filter(country=states["country"][states["len"].arg_max() or 0])
        side = pl.col("label").replace_strict(ranks, default=0, return_dtype=pl.Int64).sign()
        side = pl.when(pl.col("code").is_in(self.unsure(name))).then(0).otherwise(side)
        table = table.with_columns(label=side.cast(pl.String))
        return maps.draw(table, ("-1", "1")) if table["code"].n_unique() >= _MAPPED else None

    def unsure(self, name: str) -> list[str]:
        """The places whose intervals are too wide for a colour to be fair."""
        wide = self.tables[name].filter(pl.col("high") - pl.col("low") > _WIDEST)
        return wide["code"].to_list() if self.legend.ranks else []
