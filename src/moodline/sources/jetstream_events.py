"""Jetstream's two wire versions, read as one kind of event."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

POSTS = "app.bsky.feed.post"

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Event:
    """`time_us` is when Jetstream saw it. `subject` is a post's URI, or else the author."""

    kind: Literal["create", "delete", "other"]
    time_us: int
    author: str
    subject: str
    record: dict[str, Any] = field(default_factory=dict)


def read_event(frame: Any) -> Event | None:
    """The event in a frame, or `None` if it holds none."""
    try:
        if frame.get("$type") == "message":
            body = commit = frame["payload"]
            time_us = microseconds(datetime.fromisoformat(body.get("witnessedAt") or body["time"]))
        else:
            body, commit = frame, frame.get("commit") or {}
            time_us = int(frame["time_us"])
        author = str(body["did"])
        if commit.get("collection") == POSTS:
            uri = f"at://{author}/{POSTS}/{commit['rkey']}"
            if commit["operation"] == "create":
                return Event("create", time_us, author, uri, dict(commit["record"]))
            if commit["operation"] == "delete":
                return Event("delete", time_us, author, uri)
        deleted = (body.get("account") or {}).get("status") == "deleted"
        return Event("delete" if deleted else "other", time_us, author, author)
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        return None


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)
