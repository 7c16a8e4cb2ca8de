import json
from datetime import UTC, datetime

import pytest

import moodline
from tests.sources.test_tables import zipped

ANA = "https://social.example/users/ana"
PUBLIC, FOLLOWERS = "https://www.w3.org/ns/activitystreams#Public", f"{ANA}/followers"


def activity(number, kind, subject, to, cc=()):
    address, audience = f"{ANA}/statuses/11000000000000000{number}", {"to": to, "cc": list(cc)}
    if kind == "Create":
        subject = audience | {
            "id": address,
            "type": "Note",
            "content": subject,
            "contentMap": {"es": subject},
            "likes": {"type": "Collection", "totalItems": 7},
            "shares": {"type": "Collection", "totalItems": 2},
        }
    return audience | {
        "id": f"{address}/activity",
        "type": kind,
        "actor": ANA,
        "published": f"2023-03-0{number}T10:00:00Z",
        "object": subject,
    }


SECRET = activity(3, "Create", "<p>secret</p>", [FOLLOWERS])
OUTBOX = {
    "@context": ["https://www.w3.org/ns/activitystreams", {"toot": "http://joinmastodon.org/ns#"}],
    "id": "outbox.json",
    "type": "OrderedCollection",
    "totalItems": 6,
    "orderedItems": [
        activity(1, "Create", "<p>Té &amp; pan</p><p>Qué bien</p>", [PUBLIC], [FOLLOWERS]),
        activity(2, "Create", "<p>Sin listar</p>", [FOLLOWERS], [PUBLIC]),
        SECRET,
        activity(4, "Create", "<p>secret</p>", ["https://social.example/users/luis"]),
        activity(
            5, "Announce", "https://other.example/users/luis/statuses/109000000000000009", [PUBLIC]
        ),
        activity(6, "Announce", SECRET["object"], [FOLLOWERS]),
    ],
}
LIKES = {"type": "OrderedCollection", "orderedItems": ["https://other.example/1"]}
FORMS = {
    "outbox.json": json.dumps(OUTBOX),
    "pretty.json": json.dumps(OUTBOX, indent=2),
    "archive.zip": zipped(
        {"outbox.json": json.dumps(OUTBOX), "actor.json": "{}", "likes.json": json.dumps(LIKES)}
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_public_posts_are_read_and_messages_are_not(file, name):
    path = file(FORMS[name], name)
    posts = moodline.read(path)
    assert posts["text", "lang", "likes", "reposts", "repost_of"].rows() == [
        ("Té & pan\n\nQué bien", "es", 7, 2, None),
        ("Sin listar", "es", 7, 2, None),
        (None, None, None, None, "109000000000000009"),
    ]
    assert posts["id", "time", "author"].row(0) == (
        "110000000000000001",
        datetime(2023, 3, 1, 10, tzinfo=UTC),
        "ana@social.example",
    )
    assert "secret" not in posts.write_csv()
    assert moodline.inspect(path)["inputs"][0]["skipped"] == {"events that are not posts": 3}


def test_a_list_of_likes_is_not_posts(file):
    with pytest.raises(moodline.MoodlineError):
        moodline.read(file(json.dumps(LIKES | {"id": "likes.json"}), "likes.json"))
