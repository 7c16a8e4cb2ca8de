"""Take out of a text whatever names an account."""

import polars as pl

from moodline.posts.patterns import EMAIL, LINK

# Wider than a handle as models see it: here it is safer to hide too much.
_MENTION = r"[@＠]\w+(?:[.@-]\w+)*"
_PROFILE = r"(?i)(?:[a-z0-9-]+\.)+[a-z]{2,}/\S+"


def without_handles(text: pl.Expr) -> pl.Expr:
    """Handles and e-mail addresses become @…, and links [link]: a link can name an account too."""
    return text.str.replace_all(f"{LINK}|{_PROFILE}", "[link]").str.replace_all(
        rf"(?-u:\B){_MENTION}|{EMAIL}|{_MENTION}", "@…"
    )
