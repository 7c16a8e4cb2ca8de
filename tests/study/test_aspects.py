import polars as pl
import pytest

import moodline
from moodline.study import aspect_list, aspects
from moodline.study.aspects.clauses import clauses


def posts(*texts, **columns):
    return pl.DataFrame({"text": texts, "label": "neutral", **columns})


def mentions(text, listed="covid"):
    return moodline.aspects(posts(text), listed, "fast", per_post=True)["aspect"].to_list()


@pytest.mark.parametrize(
    "text",
    [
        "the nurses were wonderful but the booking site is a disgrace",
        "Las enfermeras fueron maravillosas pero la vacunación es una vergüenza",
    ],
)
def test_one_post_can_praise_one_thing_and_blame_another(text):
    found = moodline.aspects(pl.DataFrame({"text": [text]}), per_post=True)
    assert dict(found["aspect", "label"].rows()) == {
        "health care": "positive",
        "vaccines": "negative",
    }


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("The jab was easy and the curfew is a joke", ["The jab was easy", "the curfew is a joke"]),
        ("Although I hate masks, the shop was lovely", ["I hate masks", "the shop was lovely"]),
        ("Brilliant doctors, useless ministers", ["Brilliant doctors", "useless ministers"]),
        ("Masks and curfews are useless", ["Masks and curfews are useless"] * 2),
        ("Got my jab. It was easy. My cat is ill.", ["Got my jab. It was easy."]),
        ("Hoy me vacunaron. ¡Qué alegría!", ["Hoy me vacunaron. ¡Qué alegría!"]),
        ("Lockdown. What a nightmare.", ["Lockdown. What a nightmare."]),
        ("The government tells nothing but lies", ["The government tells nothing but lies"]),
        ("I saw Dr. Oke at the clinic", ["I saw Dr Oke at the clinic"]),
    ],
)
def test_clauses(text, wanted):
    assert sorted(clauses(pl.Series([text]), aspect_list.load())["text"]) == sorted(wanted)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("LOS MÉDICOS", ["health care"]),
        ("la economia", ["economy"]),
        ("so glad #GotMyVaccine", ["vaccines"]),
        ("a face-mask", ["masks"]),
        ("they jabber on at the workshop", []),
        ("hello @nurse https://example.org/school", []),
        ("sube la carne vacuna", []),
    ],
)
def test_what_counts_as_a_mention(text, wanted):
    assert mentions(text) == wanted


def test_terms_are_text_and_may_be_handles():
    listed = {"them": ["@TownHall"], "odd": ["c++", "a.b"]}
    assert mentions("thanks @townhall, for c++", listed) == ["them", "odd"]
    assert mentions("the townhall axb", listed) == []


def test_the_table_lists_every_aspect_and_label():
    table = moodline.aspects(posts("I love my mask", "I hate masks", "hello there", "so fine"))
    assert table.height == 8 * 3
    assert table.row(0)[:5] == ("masks", 2, 0.5, "negative", 0.5)
    assert table.filter(aspect="schools")["n", "share"].rows() == [(0, None)] * 3


def test_by_a_column():
    both = posts("I love my mask", "I hate masks", "hello there", town=["a", "b", "c"])
    table = moodline.aspects(both, by="town").filter(aspect="masks", label="positive")
    assert table["town", "share"].rows() == [("a", 1), ("b", 0), ("c", None)]


def test_only_big_aspects_are_sampled_and_in_any_order_alike(monkeypatch):
    monkeypatch.setattr(aspects, "FEWEST_CLAUSES", 30)
    texts = [f"I {'love' if n % 3 else 'hate'} mask {n}" for n in range(90)]
    many = posts(*texts, *(f"school {n}" for n in range(10)))
    table = moodline.aspects(many, model="fast")
    assert table.filter(label="neutral").head(2)["mentions", "n"].rows() == [(90, 20), (10, 10)]
    assert table.equals(moodline.aspects(many.reverse(), model="fast"))


def test_quoted_clauses_name_nobody():
    scored = posts("The rain is vile but I love my mask from @kit_k")
    tables = moodline.analyze(scored.select("text"), "fast", aspects="covid").tables
    assert tables["aspect_posts"]["text"].to_list() == ["I love my mask from @…"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "content",
    [
        '"baño" = ["baño"]',
        'format = 1\n["baño"]\nterms = ["baño"]',
        '[aspects]\r\n"baño" = "aseo, baño"',
        '[aspects."baño"]\nen = ["toilet"]\nes = ["baño"]',
        '[[aspect]]\nname = "baño"\nterms = ["baño"]',
    ],
)
def test_a_file_as_people_write_it(file, content, encoding):
    assert mentions("los baños", file(content.encode(encoding), "aspects.toml")) == ["baño"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "from 1 to 100 aspects"),
        ("buses = [bus]", "not valid TOML"),
        ("buses = []", "'buses' needs"),
        ('buses = ["*"]', "'buses' needs"),
        ("buses = [1]", "list of texts"),
        ('[buses]\ntrems = ["bus"]', "'trems'"),
        ('format = 2\nbuses = ["bus"]', "format 2"),
    ],
)
def test_a_faulty_file_is_refused_by_name(file, content, cause):
    with pytest.raises(moodline.MoodlineError, match=rf"aspects\.toml.*{cause}"):
        aspect_list.load(file(content, "aspects.toml"))
