import itertools

import polars as pl
import pytest

from moodline.evaluation.rules import Origin

WORDS = {
    "very negative": ["horrific", "unbearable", "disastrous"],
    "negative": ["bad", "slow", "annoying"],
    "neutral": ["scheduled", "listed", "located"],
    "positive": ["good", "helpful", "pleasant"],
    "very positive": ["wonderful", "superb", "magnificent"],
}
THINGS = ["clinic", "queue", "bus", "nurse", "website", "pharmacy"]
FRAMES = ["the {} was {}", "this {} is {} for you and me", "they say that the {} has been {} today"]


def invented(classes=("negative", "neutral", "positive"), names=None):
    """54 posts for each class, which one word gives away."""
    rows = [
        {"text": frame.format(thing, word), "label": name}
        for own, name in zip(classes, names or classes, strict=True)
        for word, thing, frame in itertools.product(WORDS[own], THINGS, FRAMES)
    ]
    return pl.DataFrame(rows)


@pytest.fixture(scope="module", autouse=True)
def no_search_for_a_lexicon():
    """It takes a second for each corpus, and has its own tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("moodline.training.corpus.label_origin", lambda *_: Origin())
        yield


@pytest.fixture(scope="session")
def labelled():
    return invented


def _tokenizer(template, specials):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    words = sorted({word for text in invented(list(WORDS))["text"] for word in text.split()})
    numbers = {word: n for n, word in enumerate(["<s>", "<pad>", "</s>", "<unk>", *words])}
    tokenizer = Tokenizer(models.WordLevel(numbers, unk_token="<unk>"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = (
        normalizers.Lowercase(),
        pre_tokenizers.Whitespace(),
    )
    tokenizer.post_processor = processors.TemplateProcessing(template, special_tokens=specials)
    tokenizer.enable_padding(length=40)  # as sentence-transformers save theirs
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", unk_token="<unk>")


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """Makes the folder of a tiny Hugging Face model with random weights."""

    def make(kind="bert", labels=None):
        import torch
        import transformers

        template = "$A </s> <s>" if kind == "xlnet" else "<s> $A </s>"
        tokenizer = _tokenizer(template, [("<s>", 0), ("</s>", 2)])
        shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
        shape |= {"intermediate_size": 64, "max_position_embeddings": 42}
        if kind == "xlnet":
            shape = {"d_model": 32, "n_layer": 2, "n_head": 2, "d_inner": 64}
        if labels:
            shape |= {"id2label": dict(enumerate(labels)), "initializer_range": 0.5}
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=len(tokenizer), pad_token_id=1, **shape
        )
        torch.manual_seed(0)
        auto = transformers.AutoModelForSequenceClassification if labels else transformers.AutoModel
        folder = tmp_path_factory.mktemp(kind)
        auto.from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return make
