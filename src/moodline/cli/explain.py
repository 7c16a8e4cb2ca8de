"""moodline explain"""

import math
import sys
from typing import Annotated

import typer

import moodline
from moodline.cli import terminal
from moodline.cli.shared import AsJson, ModelName

_LISTED, _BAR = 10, 20


def explain(
    text: Annotated[str, typer.Argument(help="One post, in quotes; - is standard input.")],
    model: ModelName = "default",
    as_json: AsJson = False,
) -> None:
    """Label one text, and mark the words that drove the label."""
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace").strip()
    found = moodline.explain(text, model)
    if as_json:
        result = {
            "text": found.text,
            "label": found.label,
            "probabilities": found.probabilities,
            "baseline": found.baseline,
            "words": found.words.to_dicts(),
            "attention": None if found.attention is None else found.attention.to_dicts(),
        }
        terminal.as_json(result)
        return

    chances = ", ".join(f"{name} {chance:.0%}" for name, chance in found.probabilities.items())
    terminal.say(f"Label: {found.label} ({chances})")
    terminal.say()
    for line in found.marked().splitlines():
        terminal.say(line)
    terminal.say()
    terminal.say(f"[+word] speaks for {found.label}, and [-word] against it.")
    terminal.say(
        f"With no words, {found.label} has {found.baseline:.0%}. Each word adds, in points:"
    )
    _bars(found.words["word", "weight"].rows(), "+.0f")
    if found.attention is not None:
        terminal.say()
        terminal.say("Where the model's attention went, in per cent. This has no direction:")
        _bars(found.attention["word", "weight"].rows(), ".0f")


def _bars(weights: list[tuple[str, float]], style: str) -> None:
    ranked = sorted(weights, key=lambda pair: -abs(pair[1]))[:_LISTED]
    for word, weight in ranked:
        if round(100 * weight):
            bar = ("+" if weight > 0 else "-") * math.ceil(_BAR * abs(weight / ranked[0][1]))
            terminal.say(f"  {100 * weight:{style}}".rjust(6) + f"  {bar:<{_BAR}}  {word}")
