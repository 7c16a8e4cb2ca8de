import json
import re

import polars as pl
import pytest

from moodline.models.folder import BUILT_IN
from moodline.posts.hiding import without_handles


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("ask u/ana_b or @bo", "ask @… or @…"),
        ("call +1 (555) 010-0199 or 5550100199 or 555-010-0199", "call … or … or …"),
        ("1,000,000,000 doses by 2021-03-16, for you/them", None),
    ],
)
def test_what_is_hidden(text, shown):
    assert pl.select(without_handles(pl.lit(text))).item() == (shown or text)


def test_the_built_in_models_hold_no_phone_number():
    for file in BUILT_IN.glob("*/words.json"):
        assert not [word for word in json.loads(file.read_bytes()) if re.search(r"\d{7}", word)]
