"""A Jetstream connection that comes back after a break without missing an event."""

import json
import logging
from collections.abc import Generator, Iterator
from typing import Any
from urllib.parse import urlencode

from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import connect
from websockets.typing import Subprotocol

from moodline.errors import MoodlineError
from moodline.sources.collectors.api import LARGEST_RESPONSE, USER_AGENT
from moodline.sources.collectors.retries import Retries, asked_wait, is_passing
from moodline.sources.jetstream_events import POSTS, Event, read_event

log = logging.getLogger("moodline")

V1_PATH = "/subscribe"
V2_PATH = "/xrpc/network.bsky.jetstream.subscribeEvents"
OVERLAP_US = 5_000_000  # events arrive slightly out of order, and servers' clocks differ
SILENCE = 60.0
_GAP_US = 60_000_000
_SMALLEST_TIME_CURSOR = 10**15  # anything less is read as a sequence number


def subscribe(url: str, time_us: int | None) -> Generator[tuple[Any, Event]]:
    """Yield frames and their events from a little before `time_us`, or from now.

    Every reconnection repeats a few seconds. The cursor is a time, which unlike a sequence
    number means the same on both wire versions and on every server.
    """
    retries = Retries()
    while True:
        first = True
        wait = 0.0
        try:
            for frame, event in _events(url, time_us):
                if first and time_us and event.time_us - time_us > _GAP_US:
                    log.warning(
                        "Jetstream does not reach that far back: %.1f hours are missing.",
                        (event.time_us - time_us) / 3.6e9,
                    )
                first = False
                if time_us is None or event.time_us > time_us:
                    time_us = event.time_us
                    retries.succeeded()
                yield frame, event
        except InvalidStatus as error:
            response = error.response
            problem = f"Jetstream answered {response.status_code} {response.reason_phrase}"
            if not is_passing(response.status_code):
                raise MoodlineError(f"{problem}. Check JETSTREAM_URL.") from None
            wait = asked_wait({name.lower(): value for name, value in response.headers.raw_items()})
        except (WebSocketException, OSError, EOFError) as error:
            problem = f"No stream from Jetstream: {str(error) or type(error).__name__}"
        retries.failed(problem, wait)


def _events(url: str, time_us: int | None) -> Iterator[tuple[Any, Event]]:
    """One connection's events. It only ends by raising."""
    is_v1 = url.endswith(V1_PATH)
    params = {"wantedCollections" if is_v1 else "collections": POSTS}
    if time_us:
        params["cursor"] = str(max(time_us - OVERLAP_US, _SMALLEST_TIME_CURSOR))
    with connect(
        f"{url if is_v1 else url.removesuffix(V2_PATH) + V2_PATH}?{urlencode(params)}",
        subprotocols=None if is_v1 else [Subprotocol("xrpc.v1.json")],
        user_agent_header=USER_AGENT,
        max_size=LARGEST_RESPONSE,
        close_timeout=1,
    ) as socket:
        while True:
            try:
                frame = json.loads(socket.recv(SILENCE))
            except (ValueError, RecursionError):
                log.warning("Skipped a frame from Jetstream that is not JSON.")
                continue
            if isinstance(frame, dict) and frame.get("$type") == "error":
                raise ConnectionError(frame.get("error"))
            if event := read_event(frame):
                yield frame, event
