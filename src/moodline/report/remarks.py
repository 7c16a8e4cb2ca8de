"""What the readers said of each input, in the report's language.

They write English, so their sentences are known by the English texts of `[remarks]`.
"""

import re
from typing import Any

from moodline.report.wording import Wording

_BLANKS = {"count": r"[0-9,]*[0-9]", "line": r"[0-9,]*[0-9]", "word": r"[^\s,]+", "text": ".+"}


class Remarks:
    def __init__(self, say: Wording) -> None:
        self._say = say
        self._patterns = {
            key: re.sub(r"\\\{(\w+)\\\}", _blank, re.escape(text))
            for key, text in Wording("en").text["remarks"].items()
        }

    def of(self, source: dict[str, Any]) -> list[tuple[str, str]]:
        """Each sentence, after its language."""
        said = []
        for what, count in source["skipped"].items():
            lang, what = self.translated(what)
            said.append((lang, self._say("method.passed_over", what=what, count=count)))
        for lang, remark in map(self.translated, source["notes"] + source["problems"]):
            said.append((lang, f"{remark[0].upper()}{remark[1:]}."))
        return said

    def format(self, name: str) -> str:
        """A format's own name stays as it is."""
        return re.sub(r"[^ ()][^()]*?(?= \(|\)|$)", lambda part: self.translated(part[0])[1], name)

    def translated(self, remark: str) -> tuple[str, str]:
        for key, pattern in self._patterns.items():
            if found := re.fullmatch(pattern, remark, re.DOTALL):
                blanks = {
                    name: int(value.replace(",", "")) if name in ("count", "line") else value
                    for name, value in found.groupdict().items()
                }
                return self._say.lang, self._say(f"remarks.{key}", **blanks)
        return "en", remark


def _blank(found: re.Match[str]) -> str:
    return f"(?P<{found[1]}>{_BLANKS[found[1]]})"
