"""A paragraph on the method, to paste into a paper. It tells only of what was done."""

import polars as pl

from moodline.report.answer import Summary, is_corrected
from moodline.report.legend import Legend
from moodline.study.turning_points import MIN_DAYS


def methods(summary: Summary, tables: dict[str, pl.DataFrame]) -> str:
    legend = Legend.of(summary)
    say, rows, span, model = legend.say, summary["ledger"], summary["span"], summary["model"]
    said = [say("methods.read", count=rows["read"], version=summary["moodline"])]
    if rows["set_aside"]:
        reasons = (
            f"{say.text['reasons'].get(reason, reason)}: {say.number(count)}"
            for reason, count in rows["set_aside"].items()
        )
        aside = rows["read"] - rows["scored"]
        said.append(say("methods.set_aside", count=aside, reasons="; ".join(reasons)))
    said.append(
        say(
            "methods.scored",
            count=rows["scored"],
            classes=say.listed(map(legend.inline, legend.classes), "or"),
            name=model["name"],
            version=model["version"],
        )
    )
    if span:
        first, last = say.when(span["first"]), say.when(span["last"])
        key = "methods.day" if first == last else "methods.span"
        said.append(say(key, first=first, last=last, tz=span["tz"]))
    said.append(say("methods.clustered" if summary["accounts"] else "methods.independent"))
    if audit := summary["audit"]:
        said.append(say("methods.audited", count=audit["audited"], **audit))
        if audit["skipped"]:
            said.append(say("audit.skipped", count=audit["skipped"]))
    said.append(say("methods.corrected" if is_corrected(summary) else "methods.uncorrected"))
    if _borrows(tables):
        said.append(say("audit.borrowed"))

    if "turning_points" in tables or (summary["trend"] and sought_turns(tables)):
        said.append(say("methods.turning_points"))
    done = [*["events"] * bool(summary["event"]), "aspects", "topics", "countries"]
    said += [say(f"methods.{name}") for name in done if name in tables]
    if tables["noise"]["posts"].sum():
        said.append(
            say("methods.noise_aside" if "set_aside" in summary["settings"] else "methods.noise")
        )
    if summary["text_sample"]:
        said.append(say("methods.text_sample", count=summary["text_sample"]))
    said += [
        say("methods.other_model", name=name, version=other["version"])
        for name, other in summary["other_models"].items()
    ]
    return " ".join(said)


def sought_turns(tables: dict[str, pl.DataFrame]) -> bool:
    """Whether dated posts fall on enough days for a turning point to be found."""
    return (
        tables["shares_by_day"].filter(pl.col("n") > 0)["day"].drop_nulls().n_unique() >= MIN_DAYS
    )


def _borrows(tables: dict[str, pl.DataFrame]) -> bool:
    """Whether any group's correction leans on the audit of the others."""
    return any(
        "correction" in table.columns and (table["correction"] == "borrowed").any()
        for table in tables.values()
    )
