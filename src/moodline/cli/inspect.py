"""moodline inspect"""

import logging
from typing import Any

import moodline
from moodline.cli import terminal
from moodline.cli.shared import AsJson, Files, with_options

_GAPS_SHOWN = 5


@with_options
def inspect(files: Files, as_json: AsJson = False, **options: Any) -> None:
    """Show what the files hold and how they would be read, without scoring."""
    logging.getLogger("moodline").setLevel(logging.ERROR)  # the result says all that notices would
    found = moodline.inspect(files, **options)
    if as_json:
        terminal.as_json(found)
        return
    for source in found["inputs"]:
        terminal.say(f"{source['name']}: {source['format']}, {source['rows']:,} rows")
        for role, names in source["columns"].items():
            _line(f"  {role}", ", else ".join(names))
        _line("  Passed over", terminal.counted(source["skipped"]))
        for note in source["notes"]:
            _line("  Note", note)
        for problem in source["problems"] or ["none"]:
            _line("  Problems", problem)
        terminal.say()
    _line("To score", f"{found['to_score']:,} of {found['rows']:,} rows")
    _line("Set aside", terminal.counted(found["set_aside"]))
    detected = found["languages_detected"]
    _line(
        "Languages",
        terminal.counted(found["languages"]) + f" ({detected:,} detected)" * bool(detected),
    )
    if not (span := found["span"]):
        _line("Span", "no dates")
        return
    undated = f"; {span['undated']:,} posts have no date" * bool(span["undated"])
    _line("Span", f"{span['first'][:16]} to {span['last'][:16]} ({span['tz']}){undated}")
    gaps, period = span["gaps"], span["period"]
    _line(
        "Gaps",
        f"{len(gaps):,}; {period}s with no post: {sum(gap['length'] for gap in gaps):,}"
        if gaps
        else "none",
    )
    for gap in sorted(gaps, key=lambda gap: -gap["length"])[:_GAPS_SHOWN]:
        _line(
            "",
            gap["first"] + f" to {gap['last']} ({gap['length']:,} {period}s)" * (gap["length"] > 1),
        )


def _line(name: str, value: str) -> None:
    if value:
        terminal.say(f"{name:<15}{value}")
