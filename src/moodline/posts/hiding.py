"""Take out of a text whatever names an account."""

import polars as pl

from moodline.posts.patterns import EMAIL, LINK

# Wider than a handle as models see it: here it is safer to hide too much.
_MENTION = r"[@＠]\w+(?:[.@-]\w+)*"
_REDDIT = r"(?-u:\b)u/[A-Za-z0-9_-]{3,}"
_PHONE = r"\+[0-9][0-9 ().-]{7,16}[0-9]|[0-9]{10,}|\(?[0-9]{2,4}\)?[ -][0-9]{3,4}[ -][0-9]{4}"
_PROFILE = r"(?i)(?:[a-z0-9-]+\.)+[a-z]{2,}/\S+"


def without_handles(text: pl.Expr, phone: str = "…") -> pl.Expr:
    """Handles and e-mail addresses become @…, phone numbers `phone` and links [link]."""
    unlinked = text.str.replace_all(f"{LINK}|{_PROFILE}", "[link]")
    unnamed = unlinked.str.replace_all(rf"(?-u:\B){_MENTION}|{EMAIL}|{_MENTION}|{_REDDIT}", "@…")
    return unnamed.str.replace_all(_PHONE, phone)
