"""Score with a Hugging Face sentiment checkpoint."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from moodline.errors import MoodlineError
from moodline.models.classes import neutral_of, ranks
from moodline.models.distrust import Checked, or_damaged
from moodline.models.overlap import Overlapped
from moodline.models.pipeline import Matrix, Pipeline
from moodline.models.pretrained import fetch, version_of, window_of
from moodline.models.runtime import cores
from moodline.models.tokens import Encoder, Tokens
from moodline.models.windows import Frame, Windows

SAMPLE = Path(__file__).parent / "on_torch" / "sample.txt"
"""Model-written posts that set the scales for int8. The user's own must not, or they would
affect each other's scores."""
_NAMES = {-2: "very negative", -1: "negative", 0: "neutral", 1: "positive", 2: "very positive"}


def open_checkpoint(
    name: str, labels: Sequence[str], threads: int | None, device: str, precision: str | None
) -> Pipeline:
    """`labels` names the outputs in order, for a checkpoint that does not."""
    config = fetch("AutoConfig", name)
    with or_damaged(name):
        classes = _outputs(name, config, labels)
    order = list(range(len(classes)))
    if found := ranks(classes):
        order.sort(key=found.__getitem__)
        classes = [_NAMES[found[index]] for index in order]

    from moodline.models.on_torch.classifier import Classifier, fastest_float

    with or_damaged(name):
        encode, frame = _tokenizer(name, window_of(config))
        sample, _ = frame.cut(encode(pl.Series(SAMPLE.read_text("utf-8").splitlines())))
        model = _model(name)
        precision = precision or fastest_float(model, device)
        network = Classifier(model, device, precision, threads or cores(), sample)

    def logits(windows: Tokens) -> Matrix:
        return network(windows)[:, order]

    classify = Checked(name, Windows(encode, frame, logits, neutral_of(classes)), len(classes))
    version = version_of(name) + ("" if precision == "float32" else f"-{precision}")
    if labels:
        version += f":{','.join(labels)}"
    kind = Pipeline if device == "cpu" else Overlapped
    return kind(name, version, tuple(classes), (), classify, ordered=bool(found))


def _outputs(name: str, config: Any, labels: Sequence[str]) -> list[str]:
    if not any(each.endswith("SequenceClassification") for each in config.architectures or []):
        raise MoodlineError(f"{name} does not classify texts. To train on it, use --base.")
    own = [config.id2label[index] for index in range(config.num_labels)]
    if len(own) < 2 or config.problem_type in ("regression", "multi_label_classification"):
        raise MoodlineError(f"{name} does not choose one of several classes.")
    if len(set(labels or own)) != len(own) or len(labels or own) != len(own):
        raise MoodlineError(f"{name} has {len(own)} outputs. Give each a different name.")
    if not labels and any(re.fullmatch(r"(?i)(label|class)?_?\d+", each) for each in own):
        raise MoodlineError(
            f"{name} calls its outputs {', '.join(own[:5])}, which could mean anything. Look them "
            f"up in its model card and list them in order: '{name}:negative,neutral,positive'."
        )
    return list(labels or own)


def _model(name: str) -> Any:
    model, report = fetch(
        "AutoModelForSequenceClassification", name, dtype="float32", output_loading_info=True
    )
    if missing := report["missing_keys"]:  # transformers fills those at random
        raise ValueError(f"it has no weights for {min(missing)}")
    return model


def _tokenizer(name: str, window: int) -> tuple[Callable[[pl.Series], Tokens], Frame]:
    tokenizer = fetch("AutoTokenizer", name, split_special_tokens=True)
    word = tokenizer("a", return_special_tokens_mask=True)
    frame = Frame.around(word["input_ids"], word["special_tokens_mask"], window)
    if compiled := getattr(tokenizer, "backend_tokenizer", None):
        return Encoder(compiled), frame

    def encode(texts: pl.Series) -> Tokens:  # BERTweet's, for one, is written in Python
        found = tokenizer(texts.to_list(), add_special_tokens=False, verbose=False)
        return Tokens.of(found["input_ids"])

    return encode, frame
