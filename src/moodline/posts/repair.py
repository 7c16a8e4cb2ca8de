"""Undo the damage that exports do to text, and nothing else."""

import html
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

import numpy as np
import polars as pl

from moodline.posts import parts, strings
from moodline.posts.strings import Texts

_CONTINUATION = r"[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
# UTF-8 that was read as Windows-1252 or as Mac Roman.
_MOJIBAKE = rf"[Â-ßâãïð]{_CONTINUATION}|[√¬][^\x00-\x7f]|‚[Äúòù]|\uf8ffü"
_PLAINLY_MOJIBAKE = {
    "latin-1": re.compile(r"[\x80-\x9f]|Ã[¡©\xad±³º]"),
    "sloppy-windows-1252": re.compile(r"â€|ðŸ"),
    "macroman": re.compile(r"‚Ä[ìîôúùò¢¶]|√[±©≠≥]"),
}
_PIECE = 1000  # ftfy may pass over a text once for each of its characters
# Windows-1252 that was read as Latin-1.
_CONTROL = r"[\x80-\x9f]"
_ENTITY = r"&(?:amp;)*(?:[a-zA-Z]{2,8}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});"
_HEX = "[0-9A-Fa-f]"
_R_ESCAPES = rf"(?:<U\+{_HEX}{{4,8}}>)+|(?:<[c-fC-F]{_HEX}>(?:<(?:U\+00)?[89abAB]{_HEX}>)+)+"
_WINDOWS_PATH = r"(?-u:\b)[A-Z]:\\[A-Za-z]{2}"
_BREAKS = {r"\r\n": "\n", r"\n": "\n"}
_BREAKS_AND_MARKS = r"\\n|\r|^[ \t\n]|[ \t\n]$|[\x{300}-\x{36F}]"
_DAMAGE = "|".join([_MOJIBAKE, _CONTROL, _ENTITY, _R_ESCAPES, _BREAKS_AND_MARKS])
_SPACE = " \t\r\n"
_ROUNDS = 8


def repair(texts: pl.Series) -> pl.Series:
    """Texts as their authors typed them: no mojibake, HTML entities, R escapes or literal \\n."""
    return parts.rewritten(texts, lambda part: strings.having(part, _DAMAGE, _settled))


def _settled(texts: Texts) -> Texts:
    """One repair can uncover another, as when an entity was itself garbled.

    No export buries a text deeper than _ROUNDS. Such a text stays as it came, so that repairing
    twice is always the same as repairing once.
    """
    after, unsettled = texts, np.ones(len(texts), bool)
    for _ in range(_ROUNDS):
        before, after = after, strings.where(after, unsettled, _mended)
        unsettled = strings.differ(before, after) & strings.contains(after, _DAMAGE)
        if not unsettled.any():
            break
    return strings.where(after, unsettled, lambda _: strings.chosen(texts, unsettled))


def _mended(texts: Texts) -> Texts:
    texts = _replace_each(texts, _R_ESCAPES, _unescape_r)
    texts = strings.having(texts, _MOJIBAKE, _decode_again)
    texts = _replace_each(texts, _CONTROL, _as_windows_1252)
    texts = _replace_each(texts, _ENTITY, _unescape_html)
    texts = strings.having(texts, r"\\n", _unescape_breaks)
    texts = strings.replace(texts, r"\r+\n?", "\n")
    return strings.strip(strings.normalize(texts, "NFC"), _SPACE)


def _replace_each(texts: Texts, damage: str, fix: Callable[[str], str]) -> Texts:
    def fixed(found: re.Match[str]) -> str:
        return fix(found[0])

    change = partial(re.compile(damage).sub, fixed)
    return strings.having(texts, damage, partial(strings.each, change=change))


def _unescape_breaks(texts: Texts) -> Texts:
    is_escaped = ~strings.contains(texts, rf"\n|{_WINDOWS_PATH}")
    return strings.where(texts, is_escaped, lambda part: strings.swap(part, _BREAKS))


@lru_cache(1024)
def _unescape_html(entity: str) -> str:
    single = re.sub("^&(amp;)+(?=.)", "&", entity)
    plain = html.unescape(single)
    return plain if len(plain) <= 2 else single


def _unescape_r(escapes: str) -> str:
    """R writes a character as <U+1F389>, or its bytes as <f0><9f><8e><89>."""
    codes = [int(code, 16) for code in re.findall(r"([0-9A-Fa-f]+)>", escapes)]
    try:
        if escapes.startswith("<U+"):
            text = "".join(map(chr, codes))
        else:
            text = bytes(codes).decode("utf-8", "surrogatepass")
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except (ValueError, OverflowError):
        return escapes


@lru_cache(32)
def _as_windows_1252(control: str) -> str:
    return control.encode("latin-1").decode("windows-1252", "ignore") or control


def _decode_again(texts: Texts) -> Texts:
    """ftfy tells mojibake from honest accents, slowly. The plainest cases are spared it."""
    import ftfy  # also registers the sloppy codec

    def judged(text: str) -> str:
        return "".join(map(ftfy.fix_encoding, strings.pieces(text, _PIECE)))

    texts = strings.each(texts, _decode_whole)
    return strings.having(texts, _MOJIBAKE, partial(strings.each, change=judged))


def _decode_whole(text: str) -> str:
    if "\ufffd" in text:  # the sloppy codec would make a control character of it
        return text
    for encoding, signs in _PLAINLY_MOJIBAKE.items():
        if signs.search(text):
            with suppress(UnicodeError):
                return text.encode(encoding).decode()
    return text
