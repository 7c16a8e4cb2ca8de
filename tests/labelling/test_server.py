import json
import mimetypes
import socket

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moodline import MoodlineError
from moodline.labelling.server import LARGEST_REQUEST, application, listen, wording
from tests.strategies import JSON

ANSWER = {"purpose": "audit", "person": "Ana", "pile": "new", "post": 1, "label": "neutral"}


@pytest.fixture
def client(labels):
    return application(labels._store, "secret", {}, show_handles=False).test_client()


def test_an_audits_post_comes_with_no_guess(client):
    view = client.post("/secret/view", json=ANSWER).json
    assert (set(view["post"]), view["by"]) == ({"number", "text", "votes"}, None)
    review = ANSWER | {"purpose": "review"}
    assert client.post("/secret/view", json=review).json["post"]["suggestion"]
    assert client.post("/secret/answer", json=review).status_code == 400


@pytest.mark.parametrize(
    ("path", "request_", "status"),
    [
        ("/answer", {}, 404),
        ("/guess/answer", {}, 404),
        ("/secret/answer", {"headers": {"Origin": "https://other.example"}}, 403),
        ("/secret/answer", {"headers": {"Origin": "null"}}, 403),
        ("/secret/answer", {"headers": {"Host": "other.example"}}, 400),
        ("/secret/answer", {"content_type": "text/plain"}, 415),
    ],
)
def test_only_the_page_itself_may_write(client, labels, path, request_, status):
    assert client.post(path, json=ANSWER, **request_).status_code == status
    assert labels.status()["audit"]["labelled"] == 0
    assert client.post("/secret/answer", json=ANSWER).json["done"] == 1


@pytest.mark.parametrize(
    "fault",
    [
        {"label": "hapy"},
        {"label": []},
        {"post": 41},
        {"post": 10**30},
        {"post": "1"},
        {"person": " "},
        {"person": "a\x1b[2J"},
        {"purpose": {}},
        {"pile": "other"},
    ],
)
def test_a_bad_answer_is_refused(client, labels, fault):
    assert client.post("/secret/answer", json=ANSWER | fault).json["error"]
    assert labels.status()["audit"]["pending"] == 40


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["view", "answer", "undo", "team"]), st.sampled_from([*ANSWER]), JSON)
def test_no_request_breaks_the_server(client, path, key, value):
    assert client.post(f"/secret/{path}", json=ANSWER | {key: value}).status_code in (200, 400)


@pytest.mark.parametrize(
    ("body", "status"),
    [("[" * 9000, 400), (json.dumps(ANSWER) + " " * LARGEST_REQUEST, 413)],
    ids=["deep", "long"],
)
def test_a_request_past_the_limits_is_refused(client, body, status):
    response = client.post("/secret/answer", data=body, content_type="application/json")
    assert response.status_code == status


def test_the_pages_files_do_not_depend_on_the_systems_types(client, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_: ("text/plain", None))
    assert client.get("/secret/page.js").mimetype == "text/javascript"
    assert client.get("/secret/wording.toml").status_code == 404


def test_listening_looks_up_no_name_and_shares_no_port(labels, monkeypatch):
    monkeypatch.setattr(socket, "getfqdn", None)
    server, _ = listen(labels._store, {}, 0, show_handles=False)
    with server, pytest.raises(MoodlineError, match=f"Port {server.port} is in use"):
        listen(labels._store, {}, server.port, show_handles=False)


def test_both_languages_have_every_word():
    english, spanish = wording()["en"], wording()["es"]
    assert (english.keys(), english["classes"].keys()) == (
        spanish.keys(),
        spanish["classes"].keys(),
    )
