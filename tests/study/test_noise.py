import polars as pl
import pytest

import moodline
from moodline.posts.table import ledger

COLLECTION = [f"day {n} of quarantine, the virus worries me #COVID19" for n in range(4)] + [
    f"{word} {n} #COVID19" for n in range(20) for word in ("lockdown", "cuarentena")
]
LETTER = "Tell the harbour board to reopen every ferry route before winter comes"


def reasons(texts, **columns):
    posts = pl.DataFrame({"text": [*texts, *COLLECTION], "label": "neutral"})
    posts = posts.with_columns(time=pl.int_range(pl.len()).cast(pl.Datetime)).with_columns(
        pl.Series(name, [*values, *["neutral"] * len(COLLECTION)])
        for name, values in columns.items()
    )
    return moodline.noise(posts, per_post=True)["noise"].to_list()[: len(texts)]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Silk masks, 30% off! Shop now https://example.org/a", "advert"),
        ("Use code CALM20 for free shipping on all candles", "advert"),
        ("Cubrebocas al mejor precio. Pedidos por WhatsApp", "advert"),
        ("Gana dinero desde casa, escríbenos hoy", "advert"),
        ("An ice cold Corona with lime, perfect evening", "off_topic"),
        ("Una Corona bien fría y a descansar", "off_topic"),
        ("La reina lució su corona de diamantes", "off_topic"),
        ("What a goal, Arsenal are flying #COVID19", "off_topic"),
    ],
)
def test_noise_is_flagged(text, reason):
    assert reasons([text]) == [reason]


@pytest.mark.parametrize(
    "text",
    [
        "Second dose done. Get yours when you can! https://example.org/me",
        "Masks at 30% off, shop now? Shameful profiteering https://example.org/b",
        "He signed the order today at noon https://example.org/c",
        "El gobierno compra hoy más vacunas https://example.org/d",
        "Vaccine slots are open. Book now https://example.org/e",
        "People think Corona beer carries the virus",
        "No more beer for me, thanks to the corona outbreak",
        "Corona beer is suffering for its name, says a coronavirus… https://t.co/a",
        "Arsenal match cancelled, no football for weeks #COVID19",
        "Hoy 31 coronas más en el barrio",
        "Mi tía tiene el corona y sigue tomando cerveza",
    ],
)
def test_real_opinion_is_not(text):
    assert reasons([text]) == [None]


def test_a_collection_about_the_beer_keeps_its_posts():
    posts = pl.DataFrame({"text": [f"Corona and lime {n}" for n in range(30)], "label": "neutral"})
    assert moodline.noise(posts)["posts"].to_list() == [0, 0, 0, 0]


def test_copies_with_small_changes_are_flagged_but_for_one():
    endings = ["", " #Ferries", " https://t.co/a", " please", "!!", " 2021"]
    found = reasons([f"@mp{n} {LETTER}{ending}" for n, ending in enumerate(endings)])
    assert found == [None, *["copy_paste"] * 5]


def test_a_copy_with_a_comment_of_its_own_is_an_opinion():
    texts = [*[LETTER] * 5, f"{LETTER}, my elderly mother depends on it", f"Nonsense: {LETTER}"]
    assert reasons(texts, label=[*["neutral"] * 6, "negative"])[-3:] == ["copy_paste", None, None]


def test_short_texts_are_copies_only_within_one_account():
    assert reasons(["Stay safe everyone"] * 6, author=list("abcdef")) == [None] * 6
    assert reasons(["Stay safe everyone"] * 6, author=["a"] * 6).count("copy_paste") == 5


def test_reposts_that_the_user_counts_are_no_campaign():
    texts = [LETTER, *[f"RT @ola: {LETTER}"] * 8]
    posts = pl.DataFrame({"text": texts, "author": ["ola", *"abcdefgh"]})
    scored = moodline.score(posts, "fast", count_reposts=True)
    assert ledger(scored)["scored"] == 9
    assert moodline.noise(scored)["posts"].sum() == 0


def test_evidence_gives_no_phone_number():
    posts = pl.DataFrame({"text": ["Masks for sale, 20% off, WhatsApp 5550100123"], "label": "a"})
    assert moodline.noise(posts, "noise_posts")["evidence"][0] == "20% off, for sale, whatsapp …"


def test_the_users_own_terms():
    posts = pl.DataFrame({"text": ["a jaguar cub was born", "my Jaguar broke"], "label": "neutral"})
    found = moodline.noise(posts, off_topic=["cub*", " "], per_post=True)
    assert found["noise", "noise_evidence"].rows() == [("off_topic", "cub"), (None, None)]


def test_the_effect_is_what_setting_aside_gives():
    advert = "Wonderful, lovely masks! Shop now https://example.org/kit"
    posts = pl.DataFrame({"text": [*COLLECTION, advert, *[LETTER] * 6, ""]})
    scored = moodline.score(posts, "fast")
    study = moodline.analyze(posts, "fast", set_aside=True)
    tables, kept = study.tables, study.posts
    assert ledger(kept)["set_aside"] == {"advert": 1, "copy_paste": 5, "empty": 1}
    assert kept["label"].count() == ledger(kept)["scored"]
    assert tables["noise"]["posts"].to_list() == [1, 5, 0, 6]
    effect = tables["noise_effect"].filter(posts="kept")
    assert effect["share"].equals(moodline.shares(kept)["share"])
    assert effect["change"].equals(effect["share"] - moodline.shares(scored)["share"])
    assert tables["noise_posts"]["reason", "copies", "text"].rows() == [
        ("advert", 1, "Wonderful, lovely masks! Shop now [link]"),
        ("copy_paste", 6, LETTER),
    ]
