"""Fill the report's template."""

import base64
import hashlib
import re
from importlib.resources import files

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from moodline.report import cloud, timeline
from moodline.report.answer import Summary, answer, is_corrected
from moodline.report.legend import Legend
from moodline.report.methods import methods
from moodline.report.sections import Sections
from moodline.report.sentences import Sentences
from moodline.study.findings import MIN_POSTS

_SCRIPTS = ("download.js", "report.js")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(summary: Summary, tables: dict[str, pl.DataFrame]) -> str:
    legend, folder = Legend.of(summary), files(__package__) / "templates"
    script = "\n".join((folder / name).read_text("utf-8") for name in _SCRIPTS)
    page = _TEMPLATES.get_template("report.html").render(
        say=legend.say,
        t=legend.say.text,
        summary=summary,
        tables=tables,
        main=legend,
        legend_of=lambda name: Legend.of(summary, name),
        answer=answer(summary),
        corrected=is_corrected(summary),
        said=Sentences(summary, tables),
        draw=Sections(summary, tables),
        methods=methods(summary, tables),
        least_drawn=timeline.LEAST_POSTS,
        least_compared=MIN_POSTS,
        cloud_size=(cloud.WIDTH, cloud.HEIGHT),
        script=script,
        # The page allows this one script and no other, whatever a post may hold.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return _CONTROLS.sub("", page)
