"""A method with the user's choices applied. Every mistake in them is found before training."""

from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import polars as pl

from moodline.errors import MoodlineError, optional
from moodline.models import language
from moodline.models.preparation import STEPS, prepare
from moodline.models.pretrained import fetch
from moodline.options import listing, pairs
from moodline.training.methods import BASES, METHODS, Method
from moodline.training.settings import CHOICES, Settings
from moodline.training.task import Params

_NEEDS = {"classical.sums": [], "classical.trees": ["onnx"], "networks.fitted": ["torch", "onnx"]}
_BERT_BASE, _OVERHEAD = 12 * 768**2, 0.015
_COVERED, _MANY_OTHERS = 0.01, 0.1
_WORDS = {"penalty": ("l1", "l2"), "features": CHOICES["features"][1:]}
_SHARES = ("coverage", "length", "dropout", "encoder_dropout", "split_share", "max_gap")
_MAY_BE_ZERO = ("layers", "sparsity", "decay", "word_rate", *_SHARES[2:])


@dataclass(frozen=True)
class Recipe:
    method: str
    steps: tuple[str, ...]
    fixed: Params
    """The values that the user chose, which neither a variant nor a search changes."""
    lang: str
    languages: list[str]
    """Those that the model will score. Empty for any."""

    @property
    def kind(self) -> Method:
        return METHODS[self.method]

    @property
    def variants(self) -> list[Params]:
        """The method's, less those that the user's choices rule out."""
        return [
            variant
            for variant in self.kind.variants
            if all(self.fixed.get(name, variant[name]) == variant[name] for name in [*variant][:1])
        ] or [{}]

    @property
    def cost(self) -> float:
        """The method's, scaled to the chosen variants, epochs, members and encoder."""
        values = self.values({})
        cost = self.kind.cost * values.get("epochs", 1) / self.kind.values.get("epochs", 1)
        cost *= values.get("members", 1) * len(self.variants) / len(self.kind.variants)
        if "base" in values:
            with suppress(MoodlineError, AttributeError):  # training will say what is wrong with it
                config = fetch("AutoConfig", values["base"])
                layers = values["layers"] or config.num_hidden_layers
                cost *= max(layers * config.hidden_size**2 / _BERT_BASE, _OVERHEAD)
        return float(cost)

    def values(self, changes: Params) -> Params:
        return self.kind.values | changes | self.fixed


def check_method(name: str) -> str:
    plain = name.strip().lower().replace("_", "-")
    if plain not in METHODS:
        close = get_close_matches(plain, METHODS, 1)
        hint = f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(METHODS)}."
        raise MoodlineError(f"No method {name!r}. {hint}")
    return plain


def chosen_values(settings: Settings) -> Params:
    named = {name: getattr(settings, name) for name in ("features", "epochs", "embeddings", "base")}
    given = {name: value for name, value in named.items() if value is not None}
    return given | pairs(settings.params, "--params", "rate=0.001,batch=64")


def check_used(methods: list[str], settings: Settings) -> None:
    if "base" in pairs(settings.params, "--params", "rate=0.001"):
        raise MoodlineError("Name the encoder with --base.")
    known = {name for method in methods for name in METHODS[method].values}
    if unused := [name for name in chosen_values(settings) if name not in known]:
        raise MoodlineError(
            f"The value {unused[0]!r} does not apply to {', '.join(methods) or 'these models'}. "
            f"These do: {', '.join(sorted(known)) or 'none'}."
        )


def language_shares(texts: pl.Series) -> dict[str, float]:
    found = language.detect(prepare(texts))
    return {code: float((found == code).sum()) / len(found) for code in language.LANGUAGES}


def recipe_for(
    method: str, shares: dict[str, float], settings: Settings, base: str | None
) -> Recipe:
    """`shares` are the `language_shares` of the training posts."""
    lang = "es" if shares["es"] > shares["en"] else "en"
    seen = [code for code in BASES if shares[code] >= _COVERED]
    is_open = settings.languages == "any" or shares["other"] >= _MANY_OTHERS

    for package in _NEEDS[METHODS[method].trainer]:
        optional(package, "train")
    usual = METHODS[method].values
    given = {"max_gap": settings.max_gap} | chosen_values(settings)
    if "base" in usual:
        given["base"] = base or usual["base"] or BASES["en" if shares["en"] > 0.9 else "es"]
    fixed = {
        name: _value(name, value, usual[name]) for name, value in given.items() if name in usual
    }
    if "epochs" in fixed:
        fixed["least_steps"] = 0
    vectors = fixed.get("embeddings", "none")
    if vectors not in ("builtin", "none") and not Path(vectors).is_file():
        raise MoodlineError(f"No file {vectors!r}. --embeddings is builtin, none or a file.")
    steps = _steps(METHODS[method].steps, listing(settings.steps), lang)
    prepare(pl.Series(["a"]), steps)  # names a package that a step lacks
    # The built-in encoder reads both languages, whichever its new labels were in.
    covered = list(BASES) if method == "small" else seen
    return Recipe(method, steps, fixed, lang, [] if is_open else covered)


def _value(name: str, given: Any, usual: Any) -> Any:
    """`given`, which may be text from a command line, as the kind of value that `usual` is."""
    wrong = f"{name} cannot be {given!r}."
    if isinstance(usual, bool):
        if str(given).lower() not in ("true", "false"):
            raise MoodlineError(f"{wrong} It is true or false.")
        return str(given).lower() == "true"
    if not isinstance(usual, int | float):
        if name in _WORDS and given not in _WORDS[name]:
            raise MoodlineError(f"{wrong} It is one of {', '.join(_WORDS[name])}.")
        return str(given)
    try:
        number = type(usual)(str(given))
    except ValueError:
        raise MoodlineError(f"{wrong} It is a number like {usual}.") from None
    if not (0 < number <= (1 if name in _SHARES else 1e9) or (not number and name in _MAY_BE_ZERO)):
        raise MoodlineError(f"{wrong} That is out of range; it is usually {usual}.")
    return number


def _steps(usual: tuple[str, ...], changes: list[str], lang: str) -> tuple[str, ...]:
    changes, steps = [each.lower().replace("_", "-") for each in changes], set[str]()
    wanted = [each for each in changes if each != "none"]
    for change in wanted if "none" in changes else [*usual, *wanted]:
        name = change.removeprefix("no-")
        step = name if name in STEPS else f"{name}:{lang}"
        if step not in STEPS:
            names = dict.fromkeys(each.split(":")[0] for each in STEPS)
            raise MoodlineError(f"No text step {name!r}. Use: {', '.join(names)}.")
        steps = {each for each in steps if each.split(":")[0] != step.split(":")[0]}
        steps |= {step} if name == change else set()
    return tuple(step for step in STEPS if step in steps)
