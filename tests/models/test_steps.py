import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodline.models.preparation import STEPS, prepare


@pytest.mark.parametrize(
    ("step", "text", "expected"),
    [
        ("accents", "qué año más difícil", "que año mas dificil"),
        ("html", '<a href="x">good</a> news<br/> 1 < 2 > 0', "good news 1 < 2 > 0"),
        ("link-placeholders", "see https://example.org/1", "see [link]"),
        ("number-placeholders", "1,200 cases of covid-19 <3", "[number] cases of covid-19 <3"),
        ("hashtag-words", "please #StayHome now", "please # Stay # Home now"),
        ("shouting", "it is AWFUL in the UK", "it is [caps] AWFUL in the UK"),
        ("emoji-names:en", "wear it😷", "wear it face with medical mask"),
        ("emoji-names:es", "úsala😷", "úsala cara con mascarilla médica"),
        ("stop-words:en", "it is not the end, and i don't care", "not end, don't care"),
        ("stop-words:es", "no es el fin y nunca estuvo bien", "no fin nunca estuvo bien"),
        ("stop-words:en", "it is", "it is"),
        ("content-words:en", "although 12 nurses never zxqv rested", "nurses never rested"),
        ("content-words:es", "porque las 3 vacunas no llegan", "vacunas no llegan"),
        ("stems:en", "nothing worried the nurses", "nothing worri the nurs"),
        ("stems:es", "nunca vacunaron", "nunca vacun"),
        ("lemmas:en", "children were crying", "child be cry"),
        ("lemmas:es", "tuvimos hospitales", "tener hospital"),
        ("spelling:en", "the covid vacine #vacine", "the covid vaccine #vacine"),
        ("spelling:es", "la pruebaa de covid", "la prueba de covid"),
        ("negation:en", "not very good, but fine", "not not_very not_good, but fine"),
        ("negation:es", "no me gusta nada pero sirve", "no not_me not_gusta nada pero sirve"),
        ("senses:en", "tested positive", "tested positive_test"),
        ("senses:en", "a cold corona with lime", "a cold corona_beer with lime"),
        ("senses:en", "positive", "positive"),
        ("senses:es", "una actitud positiva", "una actitud positiva_ánimo"),
    ],
)
def test_a_step(step, text, expected):
    assert prepare(pl.Series([text]), [step]).item() == expected


PIECES = [
    "not ",
    "no ",
    "tested ",
    "positive ",
    "the ",
    "#",
    "@a ",
    "😷",
    "Ñ",
    ", ",
    "[",
    "7",
    "\n",
]


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), min_size=1, max_size=3))
def test_a_post_is_prepared_the_same_beside_any_other(texts):
    steps = [step for step in STEPS if not step.endswith(":es")]
    together = prepare(pl.Series(texts), steps).to_list()
    assert together == [prepare(pl.Series([text]), steps).item() for text in texts]
