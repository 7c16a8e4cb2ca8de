import gzip
import logging
from contextlib import closing

import pytest

from moodline.errors import MoodlineError
from tests.sources.collectors.files import passengers
from tests.sources.collectors.servers import PASSWORD, TOKEN, Mastodon, Reply, invent

DATE = {"Date": "Mon, 01 Mar 2021 12:00:00 GMT"}
EPOCH = 1614600000


def test_passing_faults_lose_nothing(x, collect, out, waits):
    x.posts = invent(150)
    x.faults = {
        1: Reply(503, b"<html>Over capacity</html>"),
        2: Reply(body={"data": []}, cut_short=True),
        3: Reply(body=b"<html>Hotel login</html>"),
        5: Reply(500, {}),
    }
    collect("x", "tram")
    assert passengers(out) == list(range(150))
    assert waits == [1, 2, 4, 1]


def test_retries_end_and_the_next_run_goes_on(x, collect, out, waits):
    x.posts = invent(150)
    x.faults = dict.fromkeys(range(2, 11), Reply(502, {}))
    with pytest.raises(MoodlineError, match=r"502.*Gave up after 9 tries"):
        collect("x", "tram")
    assert waits == [1, 2, 4, 8, 16, 32, 60, 60]
    collect("x", "tram")
    assert passengers(out) == list(range(150))


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"x-rate-limit-remaining": 0, "x-rate-limit-reset": EPOCH + 600}, 601),
        ({"x-rate-limit-remaining": 250, "x-rate-limit-reset": EPOCH + 600}, 1),
        ({"RateLimit-Remaining": 0, "RateLimit-Reset": EPOCH + 30}, 31),
        ({"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": "2021-03-01T12:05:00.000000Z"}, 301),
        ({"Retry-After": 17}, 17),
        ({"Retry-After": "Mon, 01 Mar 2021 12:01:00 GMT"}, 61),
        ({"Retry-After": "soon", "x-rate-limit-reset": EPOCH - 50}, 1),
    ],
)
def test_a_rate_limit_is_waited_out_by_the_servers_clock(x, collect, waits, headers, seconds):
    x.faults = {1: Reply(429, {"title": "Too Many Requests"}, DATE | headers)}
    collect("x", "tram")
    assert waits == [seconds]


def test_a_very_long_wait_stops_the_run(x, collect, waits):
    x.faults = {1: Reply(429, {}, {"Retry-After": 86400})}
    with pytest.raises(MoodlineError, match=r"24\.0 hours"):
        collect("x", "tram")
    assert not waits


@pytest.mark.parametrize("body", [[], None, {"errors": [{"title": "?"}]}, {"data": [{"x": 1}]}])
def test_a_strange_page_is_not_taken_for_the_end(x, collect, out, body):
    x.faults = {1: Reply(body=body)}
    with pytest.raises(MoodlineError, match="not a page of posts"):
        collect("x", "tram")
    assert not out.exists()


@pytest.mark.parametrize(
    ("packing", "cause"), [("gzip", "limit of 32 MiB"), ("gzip, gzip", "not asked for")]
)
def test_a_response_past_the_limit_stops_the_run(x, collect, out, packing, cause):
    x.faults = {
        1: Reply(body=gzip.compress(b" " * (33 << 20), 1), headers={"Content-Encoding": packing})
    }
    with pytest.raises(MoodlineError, match=cause):
        collect("x", "tram")
    assert not out.exists()


def test_a_packed_response_is_read_and_one_nested_too_deep_is_tried_again(x, collect, out):
    page = b'{"data": [{"id": "1", "text": "says passenger 7"}], "meta": {}}'
    x.faults = {
        1: Reply(body=b"[" * 100_000),
        2: Reply(500, b"[" * 100_000, {"Retry-After": "1 Mar 99999999999999999999 12:00 GMT"}),
        3: Reply(body=gzip.compress(page), headers={"Content-Encoding": "gzip"}),
    }
    collect("x", "tram")
    assert passengers(out) == [7]


def test_a_token_that_a_server_repeats_is_hidden(x, collect, out, caplog):
    caplog.set_level(logging.DEBUG)
    x.faults = {
        1: Reply(500, {"detail": f"Failed on Bearer {TOKEN}"}),
        2: Reply(body={"meta": {"next_token": "9", "echo": TOKEN}}),
        3: Reply(403, {"detail": "." * 390 + TOKEN}),
    }
    with pytest.raises(MoodlineError) as raised:
        collect("x", "tram")
    assert "[hidden]" in caplog.text
    assert TOKEN[:9] not in f"{raised.value}{caplog.text}{out.read_text()}"


def test_a_password_that_a_server_repeats_is_hidden(bluesky, collect):
    bluesky.faults = {1: Reply(401, {"message": f"{PASSWORD} is wrong"})}
    with pytest.raises(MoodlineError, match=r"\[hidden\] is wrong. Check BLUESKY_HANDLE"):
        collect("bluesky", "tram")


def test_no_credential_follows_a_redirect_a_link_or_the_server_option(bluesky, mastodon, collect):
    with closing(Mastodon()) as other:
        bluesky.faults = {1: Reply(307, {}, {"Location": other.url})}
        with pytest.raises(MoodlineError, match="redirect"):
            collect("bluesky", "tram")
        with pytest.raises(MoodlineError, match="without a login"):
            collect("mastodon", "tram", "--server", other.url)
        page = [mastodon.render(post) for post in invent(2)]
        mastodon.faults = {1: Reply(body=page, headers={"Link": f'<{other.url}>; rel="next"'})}
        collect("mastodon", "#tranvía")
        assert not other.requests


@pytest.mark.parametrize(("value", "cause"), [("", "Set the"), (f"{TOKEN}\nx", "no token has")])
def test_a_missing_or_mangled_token_is_named(x, collect, monkeypatch, value, cause):
    monkeypatch.setenv("X_BEARER_TOKEN", value)
    with pytest.raises(MoodlineError, match=cause) as raised:
        collect("x", "tram")
    assert TOKEN not in str(raised.value)
