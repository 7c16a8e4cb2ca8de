"""Every name that a location may hold, and the places that each could mean."""

from functools import cache

import polars as pl

from moodline.study.places.gazetteer import OWN, countries, country_names, subdivisions, towns

BESIDE: list[str] = OWN["beside"].split()
LARGE = 500_000
"""A place of this many people is recognised among other words."""

_OUTRANKING = 1e10
# Countries whose people write their state's code.
_CODED = ["US", "CA", "AU", "BR", "MX", "IN"]
# Codes of US states that are as often a word, a city or a country.
_CLASHING = ["AL", "AR", "CO", "DE", "HI", "ID", "IN", "LA", "ME", "OK", "OR"]
# Counties that people call by the rest of their name.
_TITLE = r"^(?:Partido|Departamento|Municipio|Provincia|Distrito) de (?:General )?"


def unadorned(text: pl.Expr) -> pl.Expr:
    """Without accents or full stops, and with one spelling of "saint". Case is kept."""
    plain = text.str.normalize("NFKD").str.replace_all(r"[\p{M}'’ʻ‘]", "")
    plain = plain.str.replace_all(
        r"(?-u:\b)([A-Za-z])\.([A-Za-z])(?:\.([A-Za-z]))?(?-u:\b)", "$1$2$3"
    )
    return plain.str.replace_all(r"(?i)(?-u:\b)saint(?-u:\b)", "St")


def key_of(name: pl.Expr) -> pl.Expr:
    return (
        unadorned(name).str.replace_all(r"[^A-Za-z0-9]+", " ").str.strip_chars().str.to_lowercase()
    )


@cache
def _keyed() -> pl.DataFrame:
    listed = pl.concat([_towns(), _subdivisions(), _countries(), _own()], how="diagonal_relaxed")
    flags = pl.col("short", "region", "rival").fill_null(False)
    keyed = listed.lazy().drop_nulls("name").with_columns(flags, key=key_of(pl.col("name")))
    return keyed.drop("name").collect()


def meanings(keys: pl.Series) -> pl.DataFrame:
    """For the keys that are names: `key`, `country`, `state`, `people`, and how to take each.

    A `region` is a state or more, a `short` name is an abbreviation, and a `sure` one needs no
    other name beside it.
    """
    people, key = pl.col("people"), pl.col("key")
    keyed = _keyed().lazy().filter(key.is_in(keys.implode()))
    # A rival casts doubt on its namesakes in other states, and never outranks them.
    largest = people.filter(~pl.col("rival")).max().over("key", "country")
    keyed = keyed.with_columns(largest=largest).drop_nulls("largest")
    keyed = keyed.with_columns(people.clip(upper_bound="largest"))
    # The shorter a word, the likelier that it spells a town somewhere by chance.
    letters = key.str.len_bytes()
    known = people >= pl.when(letters > 7).then(20e3).when(letters > 4).then(50e3).otherwise(250e3)
    beside = "|".join(BESIDE)
    return (
        keyed.filter(pl.col("short") | (letters > 2) | (people == _OUTRANKING))
        .filter(~key.is_in(OWN["never"].split()))
        .filter(pl.col("short") | ~key.str.contains(rf"^(?:(?:{beside}) )*(?:{beside})$"))
        .select(
            *("key", "country", "state", "people", "region", "short"),
            sure=pl.col("sure").fill_null(known & ~key.is_in(OWN["doubtful"].split())),
        )
        .collect()
    )


def _towns() -> pl.DataFrame:
    return towns().select("name", "country", "state", "people")


def _subdivisions() -> pl.DataFrame:
    inside = towns().select("people", id="within").explode("id", empty_as_null=False)
    table = subdivisions().join(inside.group_by("id").agg(pl.sum("people")), "id", "left")
    top = pl.col("level") == "1"
    # People name their town more readily than their county.
    people = pl.col("people").fill_null(0) / pl.when(top).then(1).otherwise(4)
    table = table.with_columns(people=people, region=top)
    aliases = pl.when(pl.col("iso").is_not_null()).then(pl.col("aliases").str.split("|"))
    kept = ["country", "state", "people", "region"]
    others = table.select(*kept, name=aliases).explode("name", empty_as_null=False)
    latin = pl.col("name").str.contains(r"^[\p{Latin} .'-]{5,}$")
    code = pl.col("iso").str.slice(3)
    codes = table.filter(top, pl.col("country").is_in(_CODED)).select(
        *kept, name=code, short=True, sure=(pl.col("country") == "US") & ~code.is_in(_CLASHING)
    )
    names = table.select(*kept, pl.col("name").str.replace(r"(?: \[|, ).*", ""))
    rivals = table.filter(~top, pl.col("name").str.contains(_TITLE)).select(
        *kept, pl.col("name").str.replace(_TITLE, ""), rival=True
    )
    return pl.concat([names, others.filter(latin), codes, rivals], how="diagonal")


def _countries() -> pl.DataFrame:
    table = countries().filter(pl.col("historic").is_null()).rename({"code": "country"})
    names = pl.concat_list(
        "name", "official", "common", pl.col("aliases").fill_null("").str.split("|")
    )
    spelled = [table.select("country", name=names).explode("name", empty_as_null=False)]
    spelled += [
        pl.DataFrame(list(country_names(lang).items()), ["country", "name"], orient="row")
        for lang in ("en", "es")
    ]
    codes = [
        table.select("country", name=code, short=True, sure=False) for code in ("country", "alpha3")
    ]
    named = pl.concat(spelled).filter(pl.col("name").str.len_chars() > 3)
    people = towns().group_by("country").agg(pl.sum("people").clip(LARGE))
    everything = pl.concat([named, *codes], how="diagonal")
    return everything.join(people, "country").with_columns(region=True)


def _own() -> pl.DataFrame:
    rows = [
        (code, name, _OUTRANKING, False, True)
        for code, names in OWN["names"].items()
        for name in names.split(", ")
    ] + [
        (code, name, float(LARGE), True, kind == "sure")
        for kind, codes in OWN["short"].items()
        for code, names in codes.items()
        for name in names.split()
    ]
    table = pl.DataFrame(rows, ["code", "name", "people", "short", "sure"], orient="row")
    code = pl.col("code")
    return table.with_columns(
        country=code.str.head(2), state=pl.when(code.str.contains("-")).then(code), region=True
    ).drop("code")
