"""Fill the report's template."""

import base64
import hashlib
import html
import re
from importlib.resources import files
from typing import Any

import polars as pl
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from moodline.report import timeline
from moodline.report.answer import Summary, answer, is_corrected
from moodline.report.methods import methods
from moodline.report.remarks import Remarks
from moodline.report.sections import Sections
from moodline.study.findings import MIN_POSTS

_SCRIPTS = ("download.js", "report.js")
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader(__package__, each) for each in ("templates", "comparison")]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    optimized=False,  # compiling takes longer than filling
)


def render(summary: Summary, tables: dict[str, pl.DataFrame]) -> str:
    sections = Sections(summary, tables)
    legend, folder = sections.material.legend, files(__package__) / "templates"
    script = "\n".join((folder / name).read_text("utf-8") for name in _SCRIPTS)
    return fill(
        "report.html",
        say=legend.say,
        t=legend.say.text,
        summary=summary,
        tables=tables,
        main=legend,
        answer=answer(summary),
        corrected=is_corrected(summary),
        sections=sections,
        rows_of=sections.material.rows,
        methods=methods(summary, tables),
        remarks=Remarks(legend.say),
        least_drawn=timeline.LEAST_POSTS,
        least_compared=MIN_POSTS,
        script=script,
        # The page allows this one script and no other, whatever a post may hold.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def fill(template: str, **context: Any) -> str:
    return CONTROLS.sub("", _TEMPLATES.get_template(template).render(**context))


def framed(page: str) -> str:
    """A page as a notebook shows it, kept apart from the notebook itself."""
    return (
        f'<iframe sandbox="allow-scripts allow-downloads" srcdoc="{html.escape(page)}" '
        'style="width:100%;height:720px;border:0"></iframe>'
    )
