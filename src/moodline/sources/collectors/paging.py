"""Walk a search page by page into a collection, each post once."""

import logging
from abc import ABC, abstractmethod
from contextlib import closing
from pathlib import Path
from typing import Any

from moodline.errors import MoodlineError
from moodline.progress import progress
from moodline.sources.collectors.api import Api
from moodline.sources.collectors.collection import Collection, Outcome, Position, open_collection
from moodline.sources.collectors.retries import RESUME

log = logging.getLogger("moodline")

Post = dict[str, Any]

_MOST_IDENTICAL_PAGES = 5


class Search(ABC):
    """One service's way of paging, newest post first."""

    service: str
    described: dict[str, Any]
    api: Api
    id_field = "id"

    @abstractmethod
    def fetch(self, position: Position, wanted: int | None) -> Any:
        """The response at `position`. `wanted` is how many posts the limit still allows."""

    @abstractmethod
    def posts(self, page: Any) -> list[Post]:
        """The page's own list of posts, so that changing it changes the page."""

    @abstractmethod
    def following(self, position: Position, page: Any) -> Position | None:
        """The position after a whole page, or `None` at the end."""

    def within(self, position: Position, post: Post) -> Position:
        """A position that misses nothing after `post`, for a page that the limit cut short."""
        return position

    def wants(self, post: Post) -> bool:
        """The filters that the service does not apply itself."""
        return True


def collect(search: Search, path: Path, limit: int | None) -> Outcome:
    """Add pages to `path` until it holds `limit` posts or the search ends."""
    seen: set[str] = set()

    def remember(page: Any) -> None:
        seen.update(post[search.id_field] for post in search.posts(page))

    with (
        closing(search.api),
        open_collection(path, search.service, search.described, remember) as collection,
        progress("Collecting", limit) as advance,
    ):
        before = len(seen)
        advance(before)
        if collection.position:
            log.info("Resuming after %s posts.", f"{before:,}")
        walk = _Walk(search, collection, seen)
        while collection.position is not None and (limit is None or len(seen) < limit):
            advance(walk.step(collection.position, None if limit is None else limit - len(seen)))
        return Outcome(len(seen), len(seen) - before, complete=collection.position is None)


class _Walk:
    def __init__(self, search: Search, collection: Collection, seen: set[str]) -> None:
        self._search = search
        self._collection = collection
        self._seen = seen
        self._visited: set[str] = set()
        self._last_ids: list[str] = []
        self._identical_pages = 0

    def step(self, position: Position, wanted: int | None) -> int:
        """Save one page, and return how many posts it added."""
        search = self._search
        try:
            page = search.fetch(position, wanted)
            posts = search.posts(page)
            ids = [post[search.id_field] for post in posts]
            fresh = {
                key: post
                for key, post in zip(ids, posts, strict=True)
                if key not in self._seen and search.wants(post)
            }
            kept = list(fresh.values())[:wanted]
            if len(kept) < len(fresh):
                following: Position | None = search.within(position, kept[-1])
            else:
                following = search.following(position, page)
                self._check_progress(position, following, ids)
            posts[:] = kept
        except MoodlineError:
            raise
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
            raise MoodlineError(
                f"{search.api.name} sent a response that is not a page of posts. {RESUME}"
            ) from None
        self._collection.append(page, following, left_out=len(ids) - len(kept))
        self._seen.update(post[search.id_field] for post in kept)
        return len(kept)

    def _check_progress(
        self, position: Position, following: Position | None, ids: list[str]
    ) -> None:
        self._visited.add(repr(position))
        self._identical_pages = self._identical_pages + 1 if ids and ids == self._last_ids else 0
        self._last_ids = ids
        if repr(following) in self._visited or self._identical_pages == _MOST_IDENTICAL_PAGES:
            raise MoodlineError(f"{self._search.api.name} keeps sending the same page. {RESUME}")
