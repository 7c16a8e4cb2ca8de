"""Which words drove a label, found by asking the model about the text with words left out."""

import html
import re
from dataclasses import dataclass
from math import comb

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodline.errors import MoodlineError
from moodline.models.loading import ModelChoice, load
from moodline.posts.repair import repair
from moodline.posts.table import Status
from moodline.study.fragments import for_fragments

MOST_WORDS = 300
VARIANTS = 1024
"""How many shortened texts the model is asked about. Up to ten words, that is all of them."""
_NOTABLE, _NOTABLE_SHARE = 0.02, 0.15
_NO_WORDS = "."
_WORD = re.compile(
    r"https?://\S+|[:;=]['-]?[()DPp](?!\w)|<3|[@#]?\w[\w\u0300-\u036f]*(?:['’.@-]\w+)*|[!?.…]+"
    r"|[^\w\s](?:[\ufe0f\U0001f3fb-\U0001f3ff\U0001f1e6-\U0001f1ff]|\u200d.)*"
)
_DECLINED = {
    Status.EMPTY.value: "Nothing to explain: the text is empty, or only links and handles.",
    Status.LANGUAGE.value: "The model gives no label to this text: it is in another language.",
}


@dataclass(frozen=True, repr=False)
class Explanation:
    text: str
    label: str
    probabilities: dict[str, float]
    baseline: float
    """The label's probability for a text with no words."""
    words: pl.DataFrame
    """`word`, its `start` and `end` in the text, its `weight`, and whether it is `marked`.

    A weight is what the word adds to the label's probability. With the baseline, they add up
    to it.
    """
    attention: pl.DataFrame | None = None
    """`word` and `weight`, from a model that has attention weights."""

    def parts(self) -> list[tuple[str, float]]:
        """The whole text in order: each marked word with its weight, and the rest with 0."""
        parts, done = [], 0
        for start, end, weight in self.words.filter("marked")["start", "end", "weight"].rows():
            parts += [(self.text[done:start], 0.0), (self.text[start:end], weight)]
            done = end
        return [part for part in [*parts, (self.text[done:], 0.0)] if part[0]]

    def marked(self) -> str:
        """The text, with [+words] that speak for the label and [-words] that speak against it."""
        return "".join(
            f"[{'+' if weight > 0 else '-'}{part}]" if weight else part
            for part, weight in self.parts()
        )

    def __repr__(self) -> str:
        return f"<Explanation: {self.label}: {self.marked()!r}>"

    def _repr_html_(self) -> str:
        tags = {1: "<mark>{}</mark>", 0: "{}", -1: "<s>{}</s>"}
        parts = (tags[np.sign(weight)].format(html.escape(part)) for part, weight in self.parts())
        return f"<p><b>{html.escape(self.label)}</b>: {''.join(parts)}</p>"


def explain(text: str, model: ModelChoice = "default") -> Explanation:
    """The label of one text, and each word's part in it: its Shapley value."""
    if not isinstance(text, str):
        raise MoodlineError(f"Explain one text at a time, not a {type(text).__name__}.")
    text = repair(pl.Series([text.encode(errors="replace").decode()]))[0]
    spans = [found.span() for found in _WORD.finditer(text)]
    if len(spans) > MOST_WORDS:
        raise MoodlineError(
            f"The text has {len(spans):,} words and signs; the limit is {MOST_WORDS}."
        )
    loaded = load(model)
    whole = loaded.predict([text]).row(0, named=True)
    if whole["label"] is None or not spans:
        raise MoodlineError(_DECLINED.get(whole["status"], _DECLINED[Status.EMPTY.value]))

    label = whole["label"]
    kept, importance = _variants(len(spans))
    asked = for_fragments(loaded).predict([_NO_WORDS, *_shortened(text, spans, kept)])
    chances = asked[f"p_{label}"].cast(pl.Float64)
    baseline = 1 / len(loaded.classes) if chances[0] is None else chances[0]
    gains = (chances[1:] - baseline).fill_null(0).to_numpy()
    weights = _shapley(kept, importance, gains, whole[f"p_{label}"] - baseline)
    notable = max(_NOTABLE, _NOTABLE_SHARE * np.abs(weights).max())
    words = pl.DataFrame(spans, ["start", "end"], orient="row").select(
        pl.Series("word", [text[start:end] for start, end in spans]),
        *("start", "end"),
        weight=weights,
        marked=np.abs(weights) >= notable,
    )
    attention = getattr(loaded, "attention", None)
    probabilities = {name: whole[f"p_{name}"] for name in loaded.classes}
    return Explanation(
        text, label, probabilities, baseline, words, attention(text) if attention else None
    )


def _variants(words: int) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Which words each variant keeps, and how much it counts in the fit (Kernel SHAP)."""
    if 2**words <= VARIANTS:
        kept = (np.arange(1, 2**words - 1)[:, None] >> np.arange(words) & 1).astype(np.bool_)
        return kept, np.array([1 / (comb(words, n) * n * (words - n)) for n in kept.sum(axis=1)])
    random, sizes = np.random.default_rng(0), np.arange(1, words)
    odds = 1 / (sizes * (words - sizes))
    drawn = random.choice(sizes, VARIANTS // 2, p=odds / odds.sum())
    kept = random.random((len(drawn), words)).argsort(axis=1) < drawn[:, None]
    return np.concatenate([kept, ~kept]), np.ones(VARIANTS)


def _shortened(text: str, spans: list[tuple[int, int]], kept: NDArray[np.bool_]) -> list[str]:
    ends = [start for start, _ in spans[1:]] + [len(text)]
    forms = [
        (" " * (stop > end or text[start].isalnum()), text[start:stop])
        for (start, end), stop in zip(spans, ends, strict=True)
    ]
    return [
        "".join(form[keep] for form, keep in zip(forms, row, strict=True)) for row in kept.tolist()
    ]


def _shapley(
    kept: NDArray[np.bool_],
    importance: NDArray[np.float64],
    gains: NDArray[np.floating],
    total: float,
) -> NDArray[np.float64]:
    """Weighted least squares, with the weights made to add up to the total."""
    words, root = kept.shape[1], np.sqrt(importance)
    part = kept.mean(axis=1)
    centred = (kept - part[:, None]) * root[:, None]
    spread = np.linalg.lstsq(centred, (gains - part * total) * root)[0]
    return np.asarray((spread + total / words).round(4) + 0.0)  # adding 0 turns -0.0 into 0.0
