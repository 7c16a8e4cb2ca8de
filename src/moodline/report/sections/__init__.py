"""The page's sections. Each knows what it draws, what it says, and why it may be left out."""

import polars as pl

from moodline.report.answer import Summary
from moodline.report.sections.aspects import Aspects
from moodline.report.sections.audit import Audit
from moodline.report.sections.breakdown import Breakdown
from moodline.report.sections.engagement import Engagement
from moodline.report.sections.models import Models
from moodline.report.sections.places import Places
from moodline.report.sections.section import Material, Section
from moodline.report.sections.time import Time
from moodline.report.sections.topics import Topics
from moodline.report.sections.voices import Accounts, Noise
from moodline.report.sections.words import Words


class Sections:
    def __init__(self, summary: Summary, tables: dict[str, pl.DataFrame]) -> None:
        self.material = material = Material(summary, tables)
        # In the order of their findings: what qualifies all the others comes first.
        self.accounts = Accounts(material)
        self.audit = Audit(material)
        self.time = Time(material)
        self.aspects = Aspects(material)
        self.groups = Breakdown(material)
        self.topics = Topics(material)
        self.places = Places(material)
        self.models = Models(material)
        self.engagement = Engagement(material)
        self.words = Words(material)
        self.noise = Noise(material)

    def findings(self) -> list[tuple[str, str]]:
        """What is worth a busy reader's time, each after the id of the part that backs it."""
        found = (each for section in self._all() for each in section.findings())
        return [(anchor, " ".join(sentences)) for anchor, sentences in found if sentences]

    def left_out(self) -> list[str]:
        return [reason for section in self._all() for reason in section.left_out()]

    def _all(self) -> list[Section]:
        return [each for each in vars(self).values() if isinstance(each, Section)]
