"""How long to wait after a failure, and when to give up."""

import logging
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from time import sleep

from moodline.errors import MoodlineError
from moodline.sources.collectors.query import read_stamp

log = logging.getLogger("moodline")

RETRIES = 8
LONGEST_BACKOFF = 60
LONGEST_WAIT = 3600
RESUME = "Run the same command later to resume."

_RATE_LIMIT_PREFIXES = ("x-rate-limit", "ratelimit", "x-ratelimit")  # X, Bluesky, Mastodon


class Retries:
    """Counts failures in a row."""

    def __init__(self) -> None:
        self._failures = 0

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self, problem: str, asked_wait: float = 0) -> None:
        """Wait for the next try, or raise when there is to be none."""
        if self._failures == RETRIES:
            raise MoodlineError(f"{problem}. Gave up after {RETRIES + 1} tries. {RESUME}")
        if asked_wait > LONGEST_WAIT:
            raise MoodlineError(f"{problem}. The wait is {asked_wait / 3600:.1f} hours. {RESUME}")
        seconds = max(asked_wait, min(2**self._failures, LONGEST_BACKOFF))
        self._failures += 1
        log.info("%s. Trying again in %.0f s.", problem, seconds)
        sleep(seconds)


def is_passing(status: int) -> bool:
    """Whether the same request may well work later."""
    return status in (408, 429) or status >= 500


def asked_wait(headers: Mapping[str, str]) -> float:
    """The seconds that a response asks for, by the server's clock, since ours may be wrong."""
    now = _epoch(headers.get("date", "")) or time.time()
    after = headers.get("retry-after", "")
    if after.isdecimal():
        return float(after)
    moments = [_epoch(after)] + [
        _epoch(headers.get(f"{prefix}-reset", ""))
        for prefix in _RATE_LIMIT_PREFIXES
        if headers.get(f"{prefix}-remaining", "0") == "0"
    ]
    return max((moment - now + 1 for moment in moments if moment), default=0)


def _epoch(written: str) -> float | None:
    if written.isdecimal():
        return float(written)
    try:
        return (read_stamp(written) or parsedate_to_datetime(written)).timestamp()
    except (ValueError, OverflowError):
        return None
