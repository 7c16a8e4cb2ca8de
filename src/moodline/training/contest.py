"""Train several methods on one split. One's failure does not stop the rest."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from moodline.errors import MoodlineError, first_line
from moodline.evaluation.labels import matching
from moodline.models.loading import NAMES, load
from moodline.models.protocol import SENTIMENTS
from moodline.options import listing
from moodline.scoring.output import check_not_input
from moodline.training.experiment import Experiment, Outcome
from moodline.training.methods import DOWNLOADING, METHODS
from moodline.training.recipe import check_method, check_used, language_shares, recipe_for
from moodline.training.settings import Settings
from moodline.training.trained import Trained

log = logging.getLogger(__name__)

_LONGEST_FOLDER = 100


@dataclass(frozen=True)
class Entry:
    name: str
    method: str | None
    """None for a finished model, which `name` loads."""
    base: str | None = None


@dataclass
class Contest:
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)


def _names(methods: str | Sequence[str] | None) -> list[str]:
    """The commas in `owner/name:negative,positive` do not part two methods."""
    names: list[str] = []
    for part in listing(methods):
        is_own = part in (*METHODS, *NAMES, "all") or "/" in part or Path(part).is_dir()
        if names and re.search(r":[^/\\]+$", names[-1]) and not is_own:
            names[-1] += f",{part}"
        else:
            names.append(part)
    return names


def entries(methods: str | Sequence[str] | None, settings: Settings) -> list[Entry]:
    """With no list, every method that downloads nothing; and `bert`, if a base is named."""
    bases, names = listing(settings.base), _names(methods)
    if not names:
        names = [name for name in METHODS if name not in DOWNLOADING] + ["bert"] * bool(bases)
    found = []
    for name in (each for word in names for each in (METHODS if word == "all" else [word])):
        if name in NAMES or (name not in METHODS and ("/" in name or Path(name).is_dir())):
            found.append(Entry(name, None))
        elif "base" in METHODS[method := check_method(name)].values and bases:
            found += [Entry(f"{method} ({base})", method, base) for base in bases]
        else:
            found.append(Entry(method, method))
    check_used(list(dict.fromkeys(each.method for each in found if each.method)), settings)
    return list(dict.fromkeys(found))


def with_built_in(listed: list[Entry], experiment: Experiment) -> list[Entry]:
    fits = matching(SENTIMENTS, experiment.learner.corpus.classes)
    return [*listed, Entry("default", None)] if fits else listed


def _folders(trained: Iterable[Entry]) -> dict[Entry, str]:
    """Names that every file system takes, and tells apart even if it ignores case."""
    folders: dict[Entry, str] = {}
    for number, entry in enumerate(trained, 1):
        name = re.sub(r"[^\w.-]+", "-", entry.name)[:_LONGEST_FOLDER].strip("-.")
        while name.casefold() in map(str.casefold, folders.values()):
            name += f"-{number}"
        folders[entry] = name
    return folders


def run_contest(listed: list[Entry], experiment: Experiment, models: Path | None) -> Contest:
    """Each model is saved in `models` as soon as it is trained."""
    shares = language_shares(experiment.splits.main.train["text"])
    recipes = {
        entry: recipe_for(entry.method, shares, experiment.learner.settings, entry.base)
        for entry in listed
        if entry.method
    }
    folders = _folders(recipes)
    written = [models / name for name in folders.values()] if models else []
    for entry in listed:
        if entry not in recipes and entry.name not in NAMES:
            check_not_input(Path(entry.name), written)
    experiment.announce(list(recipes.values()))
    contest = Contest()
    for number, entry in enumerate(listed, 1):
        log.info("%s (%d of %d)", entry.name, number, len(listed))
        try:
            if entry in recipes:
                folder = models and models / folders[entry]
                outcome = experiment.run(recipes[entry], folder, curve=True)
                contest.folders[entry.name] = folders[entry]
                if folder and isinstance(outcome.model, Trained):
                    outcome.model.save(folder)
            else:
                outcome = experiment.test(load(entry.name))
            contest.outcomes[entry.name] = outcome
        except Exception as error:  # a method may fail in any way, as by running out of memory
            reason = str(error) if isinstance(error, MoodlineError) else first_line(error)
            contest.failures[entry.name] = reason
            log.warning("%s failed: %s", entry.name, reason)
    if not contest.outcomes:
        raise MoodlineError(f"No method succeeded. {next(iter(contest.failures.values()))}")
    return contest
