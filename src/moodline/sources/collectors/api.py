"""JSON over HTTP to one server, with retries, and with credentials kept out of what comes back."""

import json
from collections.abc import Callable
from time import monotonic
from typing import Any
from urllib.parse import quote

import httpx

from moodline._version import __version__
from moodline.errors import MoodlineError
from moodline.sources.collectors.retries import Retries, asked_wait, is_passing

USER_AGENT = f"moodline/{__version__}"
TIMEOUT = 30
LARGEST_RESPONSE = 32 << 20
HIDDEN = "[hidden]"
_SLOWEST_RESPONSE = 300
_SHORTEST_TOKEN = 16  # anything shorter could be a word of a post


class Refusal(MoodlineError):
    """An answer that asking again would not change."""

    def __init__(self, problem: str, status: int, body: str) -> None:
        super().__init__(problem)
        self.status = status
        self.body = body


class Api:
    """Follows no redirect and no link, so a credential goes to `server` alone.

    `is_final` picks out, by their body, errors that only look as if they would pass.
    """

    def __init__(
        self, name: str, server: str, is_final: Callable[[str], bool] = lambda body: False
    ) -> None:
        self.name = name
        self.token = ""
        self._server = server
        self._is_final = is_final
        self._secrets: set[str] = set()
        self._client = httpx.Client(
            headers={"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"},
            timeout=TIMEOUT,
            follow_redirects=False,
        )

    def close(self) -> None:
        self._client.close()

    def hide(self, secret: str) -> None:
        """Keep a secret out of messages, however a server might spell it."""
        self._secrets |= {secret, quote(secret), json.dumps(secret)[1:-1]}

    def authorise(self, token: str) -> None:
        self.hide(token)
        self.token = token

    def get(self, path: str, params: dict[str, Any]) -> Any:
        """Parameters that are `None` are not sent."""
        given = {name: value for name, value in params.items() if value is not None}
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return self._request("GET", path, params=given, headers=headers)

    def post(self, path: str, body: dict[str, str]) -> Any:
        return self._request("POST", path, json=body)

    def _request(self, method: str, path: str, **parts: Any) -> Any:
        retries = Retries()
        while True:
            try:
                with self._client.stream(method, self._server + path, **parts) as response:
                    text = self._text(response)
            except httpx.InvalidURL as error:
                raise MoodlineError(f"{self.name} cannot be asked that: {error}") from None
            except httpx.RequestError as error:
                cause = self._clean(str(error) or type(error).__name__)
                problem, wait = f"No answer from {self.name}: {cause}", 0.0
            else:
                if response.is_success:
                    try:
                        return self._decode(text)
                    except (ValueError, RecursionError):
                        problem = f"{self.name} sent something that is not JSON"
                else:
                    problem = self._passing_problem(response, text)
                wait = asked_wait(response.headers)
            retries.failed(problem, wait)

    def _text(self, response: httpx.Response) -> str:
        """The body, within limits. One piece of gzip unpacks to little; other packings need not."""
        if response.headers.get("content-encoding", "gzip").lower() not in ("gzip", "identity", ""):
            raise MoodlineError(f"{self.name} packed its response in a way that was not asked for.")
        body, deadline = bytearray(), monotonic() + _SLOWEST_RESPONSE
        for piece in response.iter_bytes():
            if len(body) + len(piece) > LARGEST_RESPONSE:
                raise MoodlineError(
                    f"{self.name} sent a response over the limit of {LARGEST_RESPONSE >> 20} MiB."
                )
            if monotonic() > deadline:
                raise httpx.ReadTimeout("the response does not end")
            body += piece
        return body.decode("utf-8-sig", "replace")

    def _decode(self, text: str) -> Any:
        if len(self.token) >= _SHORTEST_TOKEN:
            text = text.replace(self.token, HIDDEN)
        return json.loads(text)

    def _passing_problem(self, response: httpx.Response, text: str) -> str:
        """Describe an error that is worth another try. Raise any other."""
        status = response.status_code
        reason = _reason(text) or response.reason_phrase
        if response.has_redirect_location:
            reason = f"a redirect to {response.headers['location']}, which is not followed"
        problem = f"{self.name} answered {status}: {self._clean(reason)[:400]}"
        if is_passing(status) and not self._is_final(text):
            return problem
        raise Refusal(f"{problem}.", status, self._clean(text))

    def _clean(self, text: str) -> str:
        for secret in sorted(self._secrets, key=len, reverse=True):
            text = text.replace(secret, HIDDEN)
        return " ".join(text.split()).rstrip(".")


def _reason(text: str) -> str:
    """The words of an error body, in X's, Bluesky's or Mastodon's layout."""
    try:
        body = json.loads(text)
        parts = [*body.get("errors", []), body]
        said = (part.get(key) for part in parts for key in ("error", "message", "detail"))
        return "; ".join(dict.fromkeys(str(words).rstrip(".") for words in said if words))
    except (ValueError, AttributeError, TypeError, RecursionError):
        return ""
