"""Serve the review page on loopback, to the one browser tab that was given its address."""

import secrets
import socket
import tomllib
from importlib.resources import files
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from moodline.errors import MoodlineError
from moodline.labelling.desk import Desk, checked_name
from moodline.labelling.store import Store

HOST = "127.0.0.1"
LARGEST_REQUEST = 10_000

# Windows' registry can give these other types, under which a browser refuses them.
_TYPES = {"index.html": "text/html", "page.css": "text/css", "page.js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def wording() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("wording.toml").read_text("utf-8"))


def application(store: Store, secret: str, start: dict[str, Any], show_handles: bool) -> Flask:
    """Everything lies under the secret, which other sites and other users cannot know."""
    app = Flask(__name__, static_folder=None)
    # Naming the hosts stops a site that points its own name at this computer.
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=LARGEST_REQUEST)

    def desk() -> Desk:
        try:
            asked = request.get_json()
        except RecursionError:
            abort(400)
        if not isinstance(asked, dict):
            abort(400)
        person = checked_name(asked.get("person"))
        return Desk(store, asked.get("purpose", ""), person, asked.get("pile", ""), show_handles)

    @app.before_request
    def refuse_other_sites() -> None:
        if request.origin not in (None, request.host_url.rstrip("/")):
            abort(403)

    @app.after_request
    def seal(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(MoodlineError)
    def explain(error: MoodlineError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 400

    @app.get(f"/{secret}/")
    @app.get(f"/{secret}/<name>")
    def page(name: str = "index.html") -> Response:
        if name not in _TYPES:
            abort(404)
        return Response((files(__package__) / "page" / name).read_bytes(), mimetype=_TYPES[name])

    @app.get(f"/{secret}/start")
    def begin() -> dict[str, Any]:
        return start | {"wording": wording()}

    @app.post(f"/{secret}/view")
    def view() -> dict[str, Any]:
        return desk().view()

    @app.post(f"/{secret}/answer")
    def answer() -> dict[str, Any]:
        at = desk()
        at.answer(request.get_json().get("post"), request.get_json().get("label", ""))
        return at.view()

    @app.post(f"/{secret}/undo")
    def undo() -> dict[str, Any]:
        at = desk()
        return at.view(at.undo())

    @app.post(f"/{secret}/team")
    def team() -> dict[str, Any]:
        return desk().team()

    return app


class _Quiet(WSGIRequestHandler):
    timeout = 60

    def log(self, type: str, message: str, *args: Any) -> None:
        """A line for each key would bury the address."""


def listen(
    store: Store, start: dict[str, Any], port: int, show_handles: bool
) -> tuple[BaseWSGIServer, str]:
    """A server that is ready to run, and the page's address."""
    secret = secrets.token_urlsafe(18)
    app = application(store, secret, start, show_handles)
    # Werkzeug's own socket would ask DNS for this computer's name, and on Windows share its port.
    try:
        with socket.create_server((HOST, port)) as ours:
            server = make_server(HOST, port, app, True, request_handler=_Quiet, fd=ours.fileno())
    except OSError:
        raise MoodlineError(f"Port {port} is in use or not allowed. Choose another.") from None
    return server, f"http://{HOST}:{server.port}/{secret}/"
