import subprocess
import sys

import pytest

from moodline.errors import MoodlineError
from moodline.sources.collectors.environment import address
from moodline.sources.collectors.keywords import Keywords
from moodline.sources.collectors.query import Query


def test_both_days_are_included_across_a_change_of_clocks():
    query = Query.parse("tram", "2021-03-28", "2021-03-28", "Europe/Madrid", ["ES,en", "es"])
    assert query.describe() == {
        "text": "tram",
        "start": "2021-03-27T23:00:00Z",
        "end": "2021-03-28T22:00:00Z",
        "lang": ["en", "es"],
    }
    assert query.covers("2021-03-27T23:00:00Z")
    assert not query.covers("2021-03-28T22:00:00Z")
    assert not query.covers("yesterday")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" "], "empty"),
        (["tram", "--since", "1/2/2021"], "YYYY-MM-DD"),
        (["tram", "--since", "2021-02-02", "--until", "2021-02-01"], "is after"),
        (["tram", "--tz", "Europe"], "time zone"),
        (["tram", "--lang", "Spanish"], "language code"),
        (["tram", "--place", "Lima"], "only for X"),
    ],
)
def test_a_bad_option_is_named(bluesky, collect, arguments, cause):
    with pytest.raises(MoodlineError, match=cause):
        collect("bluesky", *arguments)


def test_an_address_has_one_spelling():
    assert address("Social.Example/", "--server") == "https://social.example"


@pytest.mark.parametrize(
    "given",
    ["http://a.example", "ftp://a.example", "https://me:secret@a.example", "a.example:x", "a..b"],
)
def test_an_unsafe_or_broken_address_is_refused(given):
    with pytest.raises(MoodlineError, match="--server must") as raised:
        address(given, "--server")
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("query", "text", "matches"),
    [
        ("tram", "The TRAM!", True),
        ("tram", "#tram", True),
        ("tram", "a trampoline", False),
        ("#tram", "a tram", False),
        ("tranvia", "el Tranvía", True),
        ("tram late", "late, that tram", True),
        ("tram late", "a tram", False),
        ('"new tram"', "a new\ntram", True),
        ('"new tram"', "tram, new", False),
        ("tram -late", "late tram", False),
        ("tram late OR bus", "bus", True),
        ("電車", "新しい電車が好き", True),
        ("tram", "新しいtramが好き", True),
        ("🚋", "so good🚋", True),
        ("vacuna*", "Vacunación", True),
        ("don't", "DON’T \ud83d", True),
        ("c++ a-b&c~", "a-b&c~ in C++", True),
    ],
)
def test_keywords(query, text, matches):
    assert Keywords(query).match(text) == matches


@pytest.mark.parametrize("query", ["-tram", "tram OR", "(a OR b) c", "from:ana", '"tram', '""'])
def test_search_syntax_that_a_stream_lacks_is_refused(query):
    with pytest.raises(MoodlineError):
        Keywords(query)


def test_the_command_imports_no_client_until_it_runs():
    check = "import sys, moodline.cli.collect; assert not {'httpx', 'websockets'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", check], check=True)
