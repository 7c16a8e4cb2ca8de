"""The review page in Chromium, served by the real command."""

import json
import subprocess
import sys
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import polars as pl
import pytest
from playwright.sync_api import expect

from moodline.labelling.session import Labels, label

MARKUP = "<script>document.title='ran'</script><img src=x onerror=alert(1)> {by} is so good"
OPINIONS = {
    "Qué maravilla, me encantó": "positive",
    "Qué vergüenza, fue un desastre": "negative",
    "Mañana a las nueve abre": "neutral",
    # Irony, which the model takes for praise, so that the audit has something to correct.
    "Genial, gracias, feliz de esperar otra vez": "negative",
}
PLACES = ["la clínica", "el mercado", "la escuela", "el parque", "la biblioteca", "el puerto"]
TOWNS = ["Villaclara", "Río Seco", "Monteazul", "Las Lomas", "San Telmo"]
KEYS = {"negative": "1", "neutral": "2", "positive": "3"}


@pytest.fixture
def serve(browser, folder):
    """Run `moodline label` with these arguments, and give its process and its page."""
    processes = []

    def start(*arguments, **settings):
        words = ["-m", "moodline", "label", "-o", folder, "--no-browser", *arguments]
        processes.append(subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE))
        page = browser.new_page(**settings)
        page.goto(processes[-1].stdout.readline().decode().split()[-1])
        page.wait_for_selector("#post")
        return processes[-1], page

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def press(page, key):
    """Press a key, and wait for the next post."""
    shown = page.get_attribute("#post", "data-number")
    page.keyboard.press(key)
    page.wait_for_selector(f'#post:visible:not([data-number="{shown}"]), #finished:visible')


def judge(page, count):
    for _ in range(count):
        text = page.inner_text("#post")
        press(page, next(KEYS[mood] for start, mood in OPINIONS.items() if text.startswith(start)))


def test_from_a_raw_spanish_file_to_a_corrected_report(serve, file, folder, command, tmp_path):
    rows = [
        f"1,36601E+18;{13 + day}/03/2021 10:00;{opinion} {place} de {town}"
        for day, town in enumerate(TOWNS)
        for place in PLACES
        for opinion in OPINIONS
    ]
    source = file("\r\n".join(["Tuits de marzo", "ID;Fecha;Texto", *rows]).encode("cp1252"))

    server, page = serve(source, "--model", "spanish", "--name", "Ana", locale="es-MX")
    assert page.locator("#choices b").all_inner_texts() == ["Negativo", "Neutro", "Positivo"]
    expect(page.locator(".suggested")).to_contain_text("según spanish")
    judge(page, 5)
    assert Labels(folder).status()["review"]["labelled"] == 5
    server.terminate()

    server, page = serve(source, "--audit", "40", locale="es-MX")
    assert page.locator(".suggested, #accept:visible").count() == 0
    judge(page, 15)
    waiting = page.inner_text("#post")
    server.kill()
    server.wait()
    page.keyboard.press("1")
    expect(page.locator("#problem")).to_contain_text("moodline se detuvo")
    assert page.inner_text("#post") == waiting

    _, page = serve(source, "--audit", "40", locale="es-MX")
    assert (page.inner_text("#count"), page.inner_text("#post")) == ("15 de 40", waiting)
    assert page.input_value("#person") == "Ana"
    press(page, "s")
    judge(page, 24)
    expect(page.locator("#finished")).to_contain_text("--audit")
    assert Labels(folder).export().height == 120 - 40

    study = tmp_path / "study"
    assert command("analyze", source, "-o", study, "--audit", folder, "--report-lang", "es")[0] == 0
    summary = json.loads((study / "summary.json").read_bytes())
    corrected, raw = summary["shares"]["negative"], summary["raw_shares"]["negative"]
    assert corrected["low"] < 0.5 < corrected["high"]
    assert abs(corrected["share"] - 0.5) < abs(raw["share"] - 0.5)
    assert (summary["audit"]["labelled"], summary["audit"]["skipped"]) == (39, 1)
    page.goto((study / "report.html").as_uri())
    shown = page.locator("#shares .share .figure").first.inner_text()
    assert shown.startswith(f"{100 * corrected['share']:.1f}".replace(".", ","))
    expect(page.locator("#audit")).to_contain_text("39")


def test_keys_people_and_disputes(serve, labels):
    _, page = serve("--name", "Ana", "--page-lang", "en", viewport={"width": 340, "height": 700})
    page.click("nav >> text=Review")
    expect(page.locator("#count")).to_have_text("0 of 320")
    first, suggested = page.inner_text("#post"), page.inner_text(".suggested b").lower()
    for key in ("s", "u"):
        press(page, key)
    assert (page.inner_text("#post"), page.inner_text("#count")) == (first, "0 of 320")
    press(page, "Enter")
    assert labels.export(reviewed_only=True).select("text", "label").rows() == [(first, suggested)]

    # A key that is held down labels one post.
    page.keyboard.down("2")
    expect(page.locator("#count")).to_have_text("2 of 320")
    page.keyboard.down("2")
    page.keyboard.up("2")

    page.fill("#person", "")
    page.keyboard.type("Luis 1\n")
    expect(page.locator("#post")).to_have_text(first)
    press(page, "3" if suggested == "negative" else "1")
    page.click("nav >> text=Disputes (1)")
    expect(page.locator("#choices")).to_contain_text("Luis 1")
    expect(page.locator("#agreement")).to_contain_text("Agreement: 0%")
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    press(page, "2")
    page.click("#lang")
    expect(page.locator("#finished")).to_contain_text("No queda ningún desacuerdo")
    status = labels.status()["review"]
    assert (status["people"], status["disputed"]) == ({"Ana": 2, "Luis 1": 1}, 0)


def test_markup_stays_text_and_other_sites_stay_out(serve, folder, tmp_path):
    labels = label(pl.DataFrame({"text": [f"@wren {MARKUP}"]}), folder, audit=1)
    _, page = serve()
    assert page.inner_text("#post") == f"@… {MARKUP}"
    assert page.locator("main img, main script").count() == 0

    # Even a site that has somehow learned the whole address.
    address = page.url
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "index.html").write_text(f'<iframe src="{address}"></iframe>')
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as site:
        Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        readable = page.evaluate(
            """async (address) => {
              const answer = {purpose: "audit", person: "x", pile: "new", post: 1, label: null};
              const post = {method: "POST", body: JSON.stringify(answer)};
              const tries = await Promise.allSettled([
                fetch(address + "start"),
                fetch(address + "answer", {...post, headers: {"Content-Type": "application/json"}}),
                fetch(address + "answer", {...post, mode: "no-cors"}),
              ]);
              return tries.filter((each) => each.value?.ok).length;
            }""",
            address,
        )
        assert (readable, page.frames[1].locator("#post").count()) == (0, 0)
        page.close()
        site.shutdown()
    assert labels.status()["audit"]["pending"] == 1
