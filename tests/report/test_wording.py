import re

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
