"""Write reference.md from the commands' help and the functions' docstrings."""

import inspect
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

import moodline
from moodline.cli import app

PAGE = Path(__file__).with_name("reference.md")
OPENING = """# Reference

Every command, option and Python name, written from the source by `python docs/make_reference.py`.
[Commands and Python](usage.md) explains how they are used.
"""


def commands(group: Any, name: str = "moodline") -> Iterator[tuple[str, Any]]:
    for word, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} {word}")
        else:
            yield f"{name} {word}", command


def row(option: Any) -> str:
    names = option.opts if option.param_type_name == "option" else [option.name.upper()]
    usual = "" if not option.default else f" Default: {option.default}."
    told = " ".join(f"{option.help or ''}{usual}".split()).replace("|", r"\|").replace("*", r"\*")
    return f"| {', '.join(f'`{name}`' for name in names)} | {told} |"


def table(rows: tuple[str, ...]) -> list[str]:
    return ["\n".join(["| Option | Meaning |", "| --- | --- |", *rows])] if rows else []


def panels(command: Any) -> list[tuple[str, tuple[str, ...]]]:
    found: dict[str, list[str]] = {}
    for option in (each for each in command.params if not each.hidden):
        found.setdefault((option.rich_help_panel or "").split(" (")[0], []).append(row(option))
    return [(title, tuple(rows)) for title, rows in found.items()]


def command_line() -> Iterator[str]:
    every = dict(commands(typer.main.get_command(app)))
    counts = Counter(panel for command in every.values() for panel in panels(command))
    shared = [panel for panel, count in counts.items() if panel[0] and count > 1]
    yield "## Commands"
    for name, command in every.items():
        yield from (f"### {name}", inspect.cleandoc(command.help))
        own = (rows for title, rows in panels(command) if (title, rows) not in shared)
        yield from table(sum(own, ()))
        titles = [title for title, rows in panels(command) if (title, rows) in shared]
        links = [f"[{title}](#{title.lower().replace(' ', '-')})" for title in titles]
        yield from [f"Also: {', '.join(links)}."] if links else []
    yield "## Shared options"
    yield "In Python, each is a keyword argument: `--date-order` is `date_order`."
    for title, rows in shared:
        yield from (f"### {title}", *table(rows))


def call(name: str, function: Any) -> str:
    given = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in given if each.name != "self"]
    return f"`{name}{inspect.Signature(bare)}`"


def members(kind: type) -> Iterator[str]:
    yield from (f"- `.{name}`" for name in inspect.get_annotations(kind) if name[0] != "_")
    for name, member in vars(kind).items():
        if name[0] != "_" and (inspect.isfunction(member) or isinstance(member, property)):
            shown = call(f".{name}", member) if callable(member) else f"`.{name}`"
            told = " ".join((member.__doc__ or "").split())
            yield f"- {shown}: {told}" if told else f"- {shown}"


def python() -> Iterator[str]:
    yield "## Python"
    for name in sorted(moodline.__all__, key=lambda name: (name[0].isupper(), name)):
        thing = getattr(moodline, name)
        if inspect.isfunction(thing):
            yield from (f"### moodline.{name}", call(name, thing), inspect.getdoc(thing))
        elif inspect.isclass(thing):
            own = (thing.__doc__ or "").partition(f"{name}(")[0]  # a dataclass writes its own
            yield from (f"### moodline.{name}", inspect.cleandoc(own), "\n".join(members(thing)))


def page() -> str:
    return "\n\n".join(filter(None, [OPENING.strip(), *command_line(), *python()])) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
