"""Whatever a server puts in a page or a frame, it is saved, passed over, or refused in one line."""

from contextlib import suppress
from types import SimpleNamespace

from hypothesis import example, given
from hypothesis import strategies as st

from moodline.errors import MoodlineError
from moodline.sources.collectors.bluesky import BlueskySearch
from moodline.sources.collectors.mastodon import mastodon_search
from moodline.sources.collectors.paging import collect
from moodline.sources.collectors.query import Query
from moodline.sources.collectors.x import XSearch
from moodline.sources.jetstream_events import read_event
from tests.sources.collectors.servers import invent
from tests.sources.collectors.stream import as_v2, event
from tests.strategies import JSON, with_value

PLACES = st.integers(0, 1000)
VALUES = JSON | st.sampled_from(
    ["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "9" * 5000]
)


def test_any_value_anywhere_in_a_page(x, bluesky, mastodon, out, monkeypatch):
    posts, query = invent(2), Query.parse("#tram", since="2020-01-01", lang=["en,es"])
    client = SimpleNamespace(close=lambda: None)
    monkeypatch.setattr("moodline.sources.collectors.x.sleep", lambda _: None)
    monkeypatch.setattr("httpx.Client", lambda **_: client)
    pages = {
        lambda: XSearch(query, archive=True): lambda: {"data": [*map(x.render, posts)], "meta": {}},
        lambda: BlueskySearch(query): lambda: {
            "posts": [*map(bluesky.render, posts)],
            "cursor": "2",
        },
        lambda: mastodon_search(query): lambda: [*map(mastodon.render, posts)],
    }

    @given(st.sampled_from(list(pages)), PLACES, VALUES)
    def saved_or_refused(kind, place, value):
        out.unlink(missing_ok=True)
        search = kind()
        search.api.token = "given"
        search.api.get = lambda *_: with_value(pages[kind](), place, value)
        with suppress(MoodlineError):
            outcome = collect(search, out, 1)
            assert outcome.posts == 1 or outcome.complete

    saved_or_refused()


@given(st.booleans(), PLACES, VALUES)
@example(False, 1, float("inf"))
def test_any_value_anywhere_in_a_frame(is_v2, place, value):
    frame = event(invent(1)[0])
    found = read_event(with_value(as_v2(frame, 1) if is_v2 else frame, place, value))
    assert found is None or isinstance(found.time_us, int)
