import ftfy
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodline.posts.repair import repair

DAMAGED = {
    "fish &amp; chips &gt; salad": "fish & chips > salad",
    "twice &amp;amp; over &amp;lt;3": "twice & over <3",
    "it&#39;s &#x1F600;": "it's 😀",
    "maÃ±ana serÃ¡ mejor": "mañana será mejor",
    "thatâ€™s lovely ðŸ˜€": "that’s lovely 😀",
    "ma√±ana ser√° mejor": "mañana será mejor",
    "thatâ€™s a lost \ufffd": "that’s a lost \ufffd",
    "can\x92t wait\x85": "can’t wait…",
    "cancio\u0301n": "canción",
    "party <U+0001F973><U+2764>": "party 🥳❤",
    "pair <U+D83D><U+DE00>": "pair 😀",
    "bytes <f0><U+009F><U+0098><U+0080>": "bytes 😀",
    "halves <ed><a0><bd><ed><b8><80>": "halves 😀",
    "one\\ntwo\\r\\nthree": "one\ntwo\nthree",
    "one\r\r\ntwo": "one\ntwo",
}
SOUND = [
    "“Curly” quotes, ﬁne ligatures and 𝐛𝐨𝐥𝐝 stay",
    "AT&T; R&D &notes; a < b > c",
    "see C:\\new\\notes",
    "a real\nbreak, so \\n is meant",
    "SÃO PAULO, ¿QUÉ? «AQUÍ» ASÍ… PERÚ¡",
    "<U+D83D> is half an emoji, <U+FFFFFFFF> is none",
]


@pytest.mark.parametrize(("damaged", "typed"), DAMAGED.items())
def test_damage_is_undone(damaged, typed):
    assert repair(pl.Series([damaged, None])).to_list() == [typed, None]


@pytest.mark.parametrize("text", SOUND)
def test_sound_text_is_left_alone(text):
    assert repair(pl.Series([text])).item() == text


@pytest.mark.parametrize("encoding", ["latin-1", "sloppy-windows-1252", "macroman"])
def test_the_short_cut_through_mojibake_ends_where_ftfy_does(encoding):
    garbled = [f"ok {mark} ok".encode().decode(encoding) for mark in "áéíñóú‘’“”–—•…"]
    assert repair(pl.Series(garbled)).to_list() == list(map(ftfy.fix_encoding, garbled))


def test_a_long_text_is_repaired_throughout():
    assert repair(pl.Series(["“maÃ±ana” " * 500 + "fin"])).item() == "“mañana” " * 500 + "fin"


@pytest.mark.parametrize("depth", range(12))
def test_buried_damage_is_undone_wholly_or_not_at_all(depth):
    buried = "&" + "#38;" * depth + "lt;"
    assert repair(pl.Series([buried])).item() == ("<" if depth < 8 else buried)


def test_the_callers_series_is_not_changed():
    texts = pl.Series(["a &amp; b"])
    repair(texts)
    assert texts.item() == "a &amp; b"


FRAGMENTS = [
    *("&", "amp;", "#38;", "#13;", "#92;", "#x80;", "lt;", "Acirc;", "<", "U+00", "26>", "<c3>"),
    *("<82>", "\\", "n", "r", "\r", "\n", " ", "Â", "Ã", "ƒ", "©", "â€", "\x83", "\u0303", "A"),
]
pieces = st.sampled_from(FRAGMENTS) | st.sampled_from([*DAMAGED, *SOUND]) | st.text(max_size=4)
posts = st.lists(pieces, max_size=12).map("".join)


@given(st.lists(posts, min_size=17, max_size=25))
@settings(max_examples=20)
def test_repair_is_idempotent_and_ignores_neighbours(texts):
    once = repair(pl.Series(texts))
    assert repair(once).to_list() == once.to_list()
    assert [repair(pl.Series([text])).item() for text in texts] == once.to_list()
