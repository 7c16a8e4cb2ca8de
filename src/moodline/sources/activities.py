"""The activities of Mastodon's outbox.json, in the shape that its API gives a status."""

import re
from typing import Any

_PUBLIC = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}


def is_activity(value: dict[str, Any]) -> bool:
    """A table's own row may have such columns too, but no web address for an actor."""
    return {"object", "type"} <= value.keys() and str(value.get("actor")).startswith("http")


def as_status(activity: dict[str, Any]) -> dict[str, Any] | None:
    """None for anything but a public or unlisted post or boost: an outbox has messages too."""
    subject, kind = activity["object"], activity["type"]
    if kind not in ("Create", "Announce") or _PUBLIC.isdisjoint(_audience(activity)):
        return None
    note = subject if isinstance(subject, dict) else {"id": subject}
    address = note["id"] if kind == "Create" else activity["id"]
    status = {
        "id": _last_part(address),
        "uri": address,
        "created_at": activity.get("published") or note.get("published"),
        "account": {"acct": re.sub(r"^https?://([^/]+)/.*?([^/@]+)$", r"\2@\1", activity["actor"])},
    }
    said = {
        "content": note.get("content"),
        "language": next(iter(note.get("contentMap") or ()), None),
    }
    if kind == "Announce":
        # A boost has only the address of its original, unless that is the author's own.
        original = {"id": _last_part(note["id"])}
        own = {
            "content": None,
            "reblog": original if _PUBLIC.isdisjoint(_audience(note)) else original | said,
        }
        return status | own | {"favourites_count": None, "reblogs_count": None}
    counts = {
        name: (note.get(key) or {}).get("totalItems")
        for name, key in (("favourites_count", "likes"), ("reblogs_count", "shares"))
    }
    return status | said | counts


def _audience(item: dict[str, Any]) -> list[str]:
    given = (item.get(key) or [] for key in ("to", "cc"))
    return [name for each in given for name in (each if isinstance(each, list) else [each])]


def _last_part(address: str) -> str:
    return address.removesuffix("/activity").rpartition("/")[2]
