import re

import moodline
from moodline.report.wording import Wording


def blanks(texts, path=()):
    if isinstance(texts, dict):
        return {
            key: names
            for name, inner in texts.items()
            for key, names in blanks(inner, (*path, name)).items()
        }
    return {path: set(re.findall(r"{\w*}", str(texts)))}


def test_both_languages_have_every_sentence_with_the_same_blanks():
    assert blanks(Wording("en").text) == blanks(Wording("es").text)


def test_some_is_never_rounded_to_none_nor_most_to_all():
    shares = [0.0, 0.00004, 0.004, 0.006, 0.996, 1.0]
    assert " ".join(map(Wording("en").percent, shares)) == "0% 0.004% 0.4% 1% 99.6% 100%"


def test_numbers_and_dates_follow_the_language():
    english, spanish = Wording("en"), Wording("es")
    assert (english.number(12345.5), english.when("2021-03-07")) == ("12,345.5", "7 March 2021")
    assert (spanish.number(12345.5), spanish.when("2021-03-07")) == (
        "12\u202f345,5",
        "7 de marzo de 2021",
    )


def test_the_readers_notes_are_in_spanish_too(file):
    lines = [
        "Título",
        "text;date;likes",
        "Bien;25/03/2021 10:00;muchos",
        ";;",
        "Mal \ufffd;26/03/2021 10:00;2",
    ]
    study = moodline.analyze(
        file("\n".join([*lines, "Ya;26/03/2021 11:00;3", "Corto"])), "fast", report_lang="es"
    )
    [source], page = study.summary["inputs"], study.html()
    assert len(source["notes"] + source["problems"]) + len(source["skipped"]) >= 5
    assert 'lang="en"' not in page
    assert "CSV (punto y coma)" in page
    assert "Las fechas siguen el orden dmy; las horas no indican zona y se toman como UTC." in page
