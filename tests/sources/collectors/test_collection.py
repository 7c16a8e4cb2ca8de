import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import moodline
from moodline.errors import MoodlineError
from moodline.sources.collectors.collection import open_collection
from moodline.sources.collectors.query import read_stamp
from tests.sources.collectors.files import lines, passengers
from tests.sources.collectors.servers import invent
from tests.sources.collectors.stream import event

FORMAT_1 = Path(__file__).parent / "format_1"
"""The first two of four invented posts, as format 1 stored them from each service."""


@pytest.mark.parametrize(
    ("service", "arguments"),
    [
        ("x", ["x", "tram", "--archive"]),
        ("bluesky", ["bluesky", "tram"]),
        ("mastodon", ["mastodon", "#tranvía"]),
        ("jetstream", ["bluesky", "tram", "--follow"]),
    ],
)
def test_format_1_is_read_and_resumed(request, collect, out, service, arguments):
    server, start = request.getfixturevalue(service), datetime(2026, 3, 2, tzinfo=UTC)
    posts = invent(4, start, timedelta(seconds=-10 if service == "jetstream" else 10))
    server.posts, server.events = posts, [event(post) for post in posts]
    stored = FORMAT_1 / f"{service}.jsonl"
    assert moodline.read(stored)["text", "time"].rows() == [(p.text, p.time) for p in posts[:2]]

    out.write_bytes(re.sub(rb"http://127[.\d:]+", server.url.encode(), stored.read_bytes()))
    collect(*arguments, "--limit", 4)
    assert passengers(out) == [0, 1, 2, 3]


def test_a_newer_format_is_refused_by_name(x, collect, out):
    out.write_bytes((FORMAT_1 / "x.jsonl").read_bytes().replace(b'collection":1', b'collection":2'))
    for use in (lambda: collect("x", "tram", "--archive"), lambda: moodline.read(out)):
        with pytest.raises(MoodlineError, match="newer moodline"):
            use()


def test_a_line_holds_the_query_the_time_and_the_whole_response(x, collect, out):
    x.posts = invent(3)
    assert "3 (3 new)" in collect("x", "tranvía", "--lang", "es")
    [line] = lines(out)
    assert read_stamp(line.pop("retrieved_at"))
    assert line == {
        "moodline_collection": 1,
        "service": "x",
        "query": {"text": "tranvía", "lang": ["es"]},
        "next": None,
        "response": x.answer(x.requests[0]).body,
    }


def test_a_file_cut_at_any_byte_resumes_from_its_last_whole_line(out):
    def write_the_rest():
        saved = []
        with open_collection(out, "x", {"text": "ñ"}, saved.append) as collection:
            for page in range(collection.position.get("page", 0), 3):
                collection.append([page], {"page": page + 1})
                saved.append([page])
        return saved

    write_the_rest()
    whole = out.read_bytes()
    for size in range(len(whole)):
        out.write_bytes(whole[:size])
        assert write_the_rest() == [line["response"] for line in lines(out)] == [[0], [1], [2]]


def test_a_complete_collection_makes_no_request(x, collect, out):
    x.posts = invent(5)
    collect("x", "tram")
    assert "complete" in collect("x", "tram")
    assert len(x.requests) == 1
    assert passengers(out) == list(range(5))


@pytest.mark.parametrize(
    "content", [b"id,text\n1,hello\n", b"my notes", b'{"id": 1}', b"[1]\n", b"\xff\xfe\x00", b"\n"]
)
def test_someone_elses_file_is_left_alone(x, collect, out, content):
    out.write_bytes(content)
    with pytest.raises(MoodlineError, match="not a moodline collection"):
        collect("x", "tram")
    assert out.read_bytes() == content
    assert not x.requests


@pytest.mark.parametrize(
    "other",
    [("x", "bus"), ("x", "tram", "--lang", "es"), ("x", "tram", "--archive"), ("bluesky", "tram")],
)
def test_another_query_is_refused(x, bluesky, collect, out, other):
    collect("x", "tram")
    out.write_bytes(before := out.read_bytes() + b'{"moodline_coll')
    with pytest.raises(MoodlineError, match=r"another query.*tram"):
        collect(*other)
    assert out.read_bytes() == before


def test_damage_in_the_middle_is_located(x, collect, out):
    x.posts = invent(250)
    collect("x", "tram")
    first, second, third = out.read_bytes().splitlines(keepends=True)
    out.write_bytes(first + second[:50] + b"\n" + third)
    with pytest.raises(MoodlineError, match="damaged at line 2"):
        collect("x", "tram")


def test_a_second_process_is_refused(x, out):
    command = [sys.executable, "-m", "moodline", "collect", "x", "tram", "-o", out]
    with open_collection(out, "x", {"text": "tram"}, print):
        second = subprocess.run(command, capture_output=True, text=True)
    assert second.returncode == 1
    assert "Another moodline collect" in second.stderr
    assert not x.requests


def test_the_file_must_be_jsonl(tmp_path):
    with (
        pytest.raises(MoodlineError, match=r"\.jsonl"),
        open_collection(tmp_path / "posts.csv", "x", {}, print),
    ):
        pass
