"""Score with a Hugging Face sentiment checkpoint."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from moodline.errors import MoodlineError, optional
from moodline.models.classes import neutral_of, ranks
from moodline.models.pipeline import Matrix, Pipeline
from moodline.models.pretrained import device, fetch, window_of
from moodline.models.windows import Windows

_NAMES = {-2: "very negative", -1: "negative", 0: "neutral", 1: "positive", 2: "very positive"}


def open_checkpoint(name: str, labels: Sequence[str] = ()) -> Pipeline:
    """`labels` names the outputs in order, for a checkpoint that does not."""
    config = fetch("AutoConfig", name)
    if not any(each.endswith("SequenceClassification") for each in config.architectures or []):
        raise MoodlineError(f"{name} does not classify texts. To train on it, use --base.")
    own = [config.id2label[index] for index in range(config.num_labels)]
    if len(own) < 2 or config.problem_type in ("regression", "multi_label_classification"):
        raise MoodlineError(f"{name} does not choose one of several classes.")
    if labels and len(set(labels)) != len(own):
        raise MoodlineError(f"{name} has {len(own)} outputs. Give each a different name.")
    if not labels and any(re.fullmatch(r"(?i)(label|class)?_?\d+", each) for each in own):
        raise MoodlineError(
            f"{name} calls its outputs {', '.join(own[:5])}, which could mean anything. Look them "
            f"up in its model card and list them in order: '{name}:negative,neutral,positive'."
        )
    classes, order = list(labels or own), list(range(len(own)))
    if found := ranks(classes):
        order.sort(key=found.__getitem__)
        classes = [_NAMES[found[index]] for index in order]

    torch = optional("torch", "train")
    tokenizer = fetch("AutoTokenizer", name, split_special_tokens=True)
    model = fetch("AutoModelForSequenceClassification", name, dtype=torch.float32).to(device())

    def run(ids: NDArray[np.int64]) -> Matrix:
        with torch.inference_mode():
            return np.asarray(model(torch.from_numpy(ids).to(device())).logits[:, order].cpu())

    def encode(texts: list[str]) -> list[list[int]]:
        return list(tokenizer(texts, verbose=False)["input_ids"])

    added = tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"]
    classify = Windows(encode, added, window_of(config), run, 1, neutral_of(classes))
    version = str(getattr(config, "_commit_hash", None) or "local")[:8]
    return Pipeline(name, version, tuple(classes), (), classify, ordered=bool(found))
