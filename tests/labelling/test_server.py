import pytest

from moodline.labelling.server import application, wording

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


def test_both_languages_have_every_word():
    english, spanish = wording()["en"], wording()["es"]
    assert (english.keys(), english["classes"].keys()) == (
        spanish.keys(),
        spanish["classes"].keys(),
    )
