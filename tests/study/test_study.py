import html
from datetime import date

import polars as pl

import moodline
from moodline.study import samples
from moodline.study.population import Population

ANGRY = [f"I hate the awful queue, never again #Caos @nurse_{n} {n}" for n in range(30)]
HAPPY = [
    f"I love the wonderful médico again #Gracias https://x.com/secret{n}/1 {n}" for n in range(30)
]


def test_the_words_of_each_class_and_no_handle_among_them():
    words = moodline.analyze(pl.DataFrame({"text": ANGRY + HAPPY}), "fast").tables["words"]
    words = words.filter(pl.col("kind") != "phrase")
    assert dict(words.group_by("label").agg(pl.col("term").sort()).rows()) == {
        "negative": ["#caos", "awful", "hate", "never", "queue"],
        "positive": ["#gracias", "love", "médico", "wonderful"],
    }


def test_engagement_by_sentiment():
    posts = pl.DataFrame(
        {"text": [*ANGRY[:3], HAPPY[0], HAPPY[1], ""], "likes": [1, 2, 90, 5, None, 7]}
    )
    study = moodline.analyze(posts, "fast")
    assert study.tables["engagement"].select(
        "label", "posts", "total", "min", "median", "max"
    ).rows() == [
        ("negative", 3, 93, 1, 2, 90),
        ("positive", 1, 5, 5, 5, 5),
    ]
    assert study.summary["totals"] == {"likes": 105, "reposts": None, "replies": None}


def test_inspect_finds_the_gap_and_the_languages(example):
    found = moodline.inspect(example)
    assert found["span"]["gaps"] == [{"first": "2021-03-07", "last": "2021-03-07", "length": 1}]
    assert found["set_aside"] == {"duplicate": 2, "empty": 1}
    assert list(found["languages"]) == ["en", "es", "other"]


def test_flagged_posts_are_set_aside_through_the_ledger(example):
    kept = moodline.analyze(example, "fast", off_topic="booking")
    aside = moodline.analyze(example, "fast", off_topic="booking", set_aside=True)
    flagged = (kept.posts["noise"] == "off_topic").sum()
    rows = aside.summary["ledger"]
    assert rows["set_aside"]["off_topic"] == flagged > 0
    assert rows["read"] == rows["scored"] + sum(rows["set_aside"].values())
    assert aside.tables["shares"]["n"][0] == 236 - kept.posts["noise"].count()
    assert not aside.tables["sample_posts"]["text"].str.contains("(?i) booking ").any()


def test_the_users_own_columns_keep_their_names(example):
    posts = pl.read_csv(example).with_columns(country=pl.lit("mine"), location=pl.lit("Peru"))
    found = moodline.analyze(posts, "fast").posts
    assert found.select("country", "country_found").row(0) == ("mine", "PE")


def test_spellings_of_a_group_are_one_and_no_post_is_lost():
    values = ["Pfizer", "pfizer ", "Pfizer", "Sputnik  V", " ", None] * 10
    posts = pl.DataFrame({"text": ANGRY + HAPPY, "Vacuna": values})
    table = moodline.analyze(posts, "fast", by="vacuna").tables["shares_by_group"]
    assert table.filter(label="negative").select("group", "n").rows() == [
        ("Pfizer", 30),
        ("Sputnik V", 10),
        (None, 20),
    ]


def test_two_countries_are_compared_by_the_places_found():
    posts = pl.DataFrame({"text": ANGRY + HAPPY, "location": ["Lima, Peru"] * 30 + ["CDMX"] * 30})
    table = moodline.analyze(posts, "fast", by="country").tables["group_differences"]
    assert table.select("first_group", "group", "label", "difference").row(0) == (
        "MX",
        "PE",
        "negative",
        1,
    )


def test_no_kind_of_handle_is_among_the_words():
    texts = [f"{text} ＠quillwide @ana.quilldot thanks@quillglued" for text in ANGRY] + HAPPY
    assert "quill" not in moodline.analyze(pl.DataFrame({"text": texts}), "fast").html()


def groups_by(column, values, author, **options):
    posts = pl.DataFrame({"text": ANGRY + HAPPY, "author": author}).with_columns(
        pl.Series(column, values)
    )
    table = moodline.analyze(posts, "fast", by=column, **options).tables["shares_by_group"]
    return table.filter(label="negative").select("group", "n").rows()


def test_groups_that_give_an_account_away_are_numbered():
    author, names = ["ana", "bo"] * 30, ["Ana Quill", "Bo Quill"] * 30
    numbered = [("#1", 30), ("#2", 30)]
    assert groups_by("shown as", names, author) == numbered
    assert groups_by("author", author, author, author_column="none") == numbered
    assert groups_by("shown as", names, author, show_handles=True)[0] == ("Ana Quill", 30)
    assert groups_by("vaccine", ["A", "B"] * 30, ["ana"] * 60) == [("A", 30), ("B", 30)]


def test_grouping_by_place_shows_no_place_that_is_hidden_for_its_size():
    author = [f"user{n}" for n in range(48)] + ["ana"] * 12
    places = ["Lima, Peru"] * 36 + ["CDMX"] * 12 + ["Tromsø, Norway"] * 12
    assert groups_by("location", places, author) == [("Lima, Peru", 36), ("CDMX", 12), (None, 12)]
    posts = pl.DataFrame({"text": ANGRY + HAPPY, "author": author, "location": places})
    for part, shown in [(posts, {"PE", None}), (posts.tail(24), {None})]:
        table = moodline.analyze(part, "fast", by="country").tables["shares_by_group"]
        assert set(table["group"]) == shown


def test_a_further_model_adds_its_columns_and_shares(example):
    study = moodline.analyze(example, "fast", also={"twin": "fast"})
    assert study.posts["twin_label"].equals(study.posts["label"])
    assert study.tables["other_models"].drop("model").equals(study.tables["shares"])


def test_drawn_posts_stay_within_their_bytes_and_every_day_has_some():
    days = pl.date_range(date(2000, 1, 1), date(2001, 12, 31), eager=True)
    posts = pl.DataFrame({"time": pl.concat([days] * 5)}).with_columns(
        pl.lit(None).alias("id"),
        pl.lit(None).alias("author"),
        text=pl.format("{}" + "<😷" * 400, pl.int_range(pl.len())),
        label=pl.lit("neutral"),
        status=pl.lit("scored"),
    )
    drawn = samples.draw(Population.of(posts), {"period": posts["time"]}, show_handles=False)
    assert sum(len(html.escape(text).encode()) for text in drawn["text"]) < samples.MOST_BYTES
    assert drawn["group"].n_unique() == len(days)
