"""Take the posts out of the pages, envelopes and stream events that services put them in."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from moodline.errors import MoodlineError
from moodline.sources.activities import as_status, is_activity
from moodline.sources.jetstream_events import read_event

COLLECTION_FORMAT = 1
REFERENCES = ("referenced_posts", "referenced_tweets")

Record = dict[str, Any]

LISTS = (
    "data",
    "posts",
    "statuses",
    "tweets",
    "feed",
    "results",
    "items",
    "records",
    "rows",
    "orderedItems",
)
_NOTICES = {"limit", "warning", "disconnect", "scrub_geo", "status_withheld", "errors", "meta"}


@dataclass(frozen=True)
class Event:
    """Not a post. It may say that a post or account was deleted, or hold a post's whole text."""

    deleted: str | None = None
    long_text: str | None = None


def posts_in(value: Any) -> Iterator[Record | Event]:
    """Raises LookupError, TypeError or AttributeError where the value has an impossible shape."""
    if isinstance(value, list):
        for item in value:
            yield from posts_in(item)
    elif isinstance(value, str):
        yield {"text": value}
    elif "moodline_collection" in value:
        yield from _collected(value)
    elif "time_us" in value or value.get("$type") in ("message", "error"):
        yield _jetstream(value)
    elif value.get("type") == "mock_tweet":  # an Apify actor's filler for an empty search
        yield Event()
    elif "actor" in value and is_activity(value):
        yield as_status(value) or Event()
    elif "noteTweet" in value:
        yield Event(long_text=value["noteTweet"]["core"]["text"])
    elif "uri" in value and isinstance(value.get("value"), dict):  # Bluesky's listRecords
        yield {"uri": value["uri"], "record": value["value"]}
    elif isinstance(value.get("text") or value.get("full_text") or value.get("content"), str):
        yield with_original(value, {})
    elif _is_x_page(value):
        yield from _x_page(value)
    elif inner := next(
        (key for key in ("tweet", "post") if isinstance(value.get(key), dict)), None
    ):
        yield value[inner]
    elif listed := next((key for key in LISTS if _holds_records(value.get(key))), None):
        yield from posts_in(value[listed])
    elif isinstance(value.get("delete"), dict):
        yield Event(value["delete"].get("status", {}).get("id_str"))
    elif value and all(key in _NOTICES or key.startswith("__") for key in value):
        yield Event()
    elif (rows := _pandas_rows(value)) is not None:
        yield from rows
    elif value and all(isinstance(column, list) for column in value.values()):
        if len(value) == 1 and _holds_records(only := next(iter(value.values()))):
            yield from posts_in(only)
        else:
            yield from (
                dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)
            )
    else:
        yield value


def _holds_records(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value[:1])


def _collected(line: Record) -> Iterator[Record | Event]:
    if line["moodline_collection"] != COLLECTION_FORMAT:
        raise MoodlineError("A newer moodline collected this file. Upgrade to read it.")
    for item in posts_in(line["response"] or []):
        yield item if isinstance(item, Event) else item | {"retrieved_at": line["retrieved_at"]}


def _is_x_page(value: Record) -> bool:
    data = value.get("data")
    return isinstance(data, dict) or (
        isinstance(data, list) and ("includes" in value or "meta" in value)
    )


def _x_page(page: Record) -> Iterator[Record | Event]:
    """Join each post to what the page includes about it, as twarc's flat form has it."""
    includes = page.get("includes", {})
    users, places, originals = (
        {item["id"]: item for name in names for item in includes.get(name, ())}
        for names in (["users"], ["places"], ["tweets", "posts"])
    )
    data = page["data"]
    for post in data if isinstance(data, list) else [data]:
        if "text" not in post:
            yield from posts_in(post)
            continue
        if author := users.get(post.get("author_id")):
            post["author"] = author
        if place := places.get((post.get("geo") or {}).get("place_id")):
            post["geo"] = place
        if "__twarc" in page:
            post["__twarc"] = page["__twarc"]
        yield with_original(post, originals)


def with_original(post: Record, originals: dict[str, Record]) -> Record:
    references = next(filter(None, map(post.get, REFERENCES)), None)
    for reference in references if isinstance(references, list) else ():
        if isinstance(reference, dict) and reference.get("type") == "retweeted":
            post["reposted"] = originals.get(reference.get("id", ""), reference)
    return post


def _jetstream(frame: Record) -> Record | Event:
    """A new post takes the shape that Bluesky's search gives it."""
    event = read_event(frame)
    if event and event.kind == "create":
        return {"uri": event.subject, "author": {"did": event.author}, "record": event.record}
    return Event(event.subject if event and event.kind == "delete" else None)


def _pandas_rows(value: Record) -> Iterator[Record] | None:
    """The rows of a table that pandas wrote split, by row or, as it does by default, by column."""
    if {"columns", "data"} <= value.keys():
        return (dict(zip(value["columns"], row, strict=True)) for row in value["data"])
    if not value or not all(isinstance(part, dict) for part in value.values()):
        return None
    first = next(iter(value.values()))
    if all(map(str.isdigit, value)):
        return iter(value.values())
    if first and all(map(str.isdigit, first)):
        return ({name: column.get(row) for name, column in value.items()} for row in first)
    return None
