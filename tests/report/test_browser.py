"""The report in Chromium."""

import re
import struct
from xml.etree import ElementTree

import polars as pl
import pytest

import moodline

MARKUP = "<script>document.title='ran'</script><img src=x onerror=alert(1)> {{ 7*7 }} {posts}"


@pytest.fixture
def show(browser, tmp_path):
    def open_report(source, width=1000, model="fast", **options):
        report = moodline.analyze(source, model, **options).save(tmp_path / "study")
        page = browser.new_page(viewport={"width": width, "height": 800})
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.goto(report.as_uri())
        assert requests == [report.as_uri()]
        return page

    faults = []
    yield open_report
    assert not faults


def test_the_page_opens_with_the_answer_and_has_every_section(show, example):
    page = show(example)
    summary = moodline.analyze(example, "fast").summary
    assert re.fullmatch(
        rf"Of {summary['ledger']['scored']} posts, [^.]+\. [^.]+\.", page.inner_text(".answer")
    )
    sections = page.eval_on_selector_all("section", "all => all.map(each => each.id)")
    assert sections == [
        "shares",
        "time",
        "topics",
        "engagement",
        "words",
        "typical",
        "voices",
        "ledger",
        "method",
    ]
    assert page.locator("#shares .figure").all_inner_texts() == [
        f"{row['share']:.1%}" for row in summary["shares"].values()
    ]
    assert "do not cover the model’s mistakes" in page.inner_text("#shares")
    assert summary["inputs"][0]["sha256"] in page.inner_text("#method")


def test_an_empty_day_breaks_the_lines(show, example):
    page = show(example)
    assert page.locator(".moods .gap").count() == 1
    assert page.get_attribute(".moods .line.negative", "d").count("M") == 2
    assert page.locator(".volume rect").count() == 10


@pytest.mark.parametrize("lang", ["en", "es"])
def test_nothing_overflows_a_phone(show, example, lang):
    page = show(example, width=340, report_lang=lang)
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    assert page.get_attribute("html", "lang") == lang
    assert page.inner_text(".answer").startswith({"en": "Of ", "es": "De "}[lang])


def test_markup_stays_text(show):
    page = show(
        pl.DataFrame({MARKUP: [f"I love this, it is so good {MARKUP}"]}),
        text_column=MARKUP,
        title=MARKUP,
        show_handles=True,
    )
    assert page.title() == MARKUP
    assert MARKUP in page.inner_text("blockquote")
    assert page.locator("script, img").count() == 1


def test_markup_stays_text_in_names_and_in_the_posts_behind_a_click(show, collection, reader):
    posts = collection(200).with_columns(pl.col("text", "paper") + f" </template>{MARKUP}")
    dated = pl.DataFrame({"date": ["2021-03-11"], "event": [MARKUP], MARKUP: [1]})
    page = show(
        posts.rename({"paper": MARKUP}),
        model=reader([MARKUP, "b", "c"]),
        by=MARKUP,
        events=dated,
        series=dated,
        aspects={MARKUP: ["ferry"]},
        also={MARKUP: reader()},
    )
    page.click("#groups .open >> nth=0")
    assert all(MARKUP in page.inner_text(part) for part in ("dialog p", "#events", "#aspects"))
    assert (page.title(), page.locator("script, img").count()) == ("What the posts say", 1)


def test_handles_are_hidden_unless_asked_for(show, tmp_path):
    text = "Thanks @quill_a.bsky.social and.@quill_b, see x.com/quill_c/1 or quill_d@example.org"
    posts = pl.DataFrame({"text": [text], "author": ["quill_e"]})
    assert "quill" not in show(posts).content()
    assert not any(
        "quill" in file.read_text("utf-8") for file in (tmp_path / "study").rglob("*.csv")
    )
    assert show(posts, show_handles=True).inner_text("blockquote").count("quill") == 5


def test_no_handle_is_anywhere_in_a_full_study(collection, reader, tmp_path):
    posts = collection().with_columns(author=pl.format("quill{}", pl.int_range(pl.len()) % 20))
    moodline.analyze(posts, reader(), by="author", aspects={"boats": ["ferry"]}).save(tmp_path)
    shared = [file for file in tmp_path.rglob("*.*") if file.name != "posts.parquet"]
    assert [file.name for file in shared if "quill" in file.read_text("utf-8")] == []


def test_a_section_with_no_data_is_left_out_with_its_reason(show):
    page = show(pl.DataFrame({"text": ["I love it", "I hate it"]}))
    assert page.locator("#time, #engagement, #words").count() == 0
    reasons = page.inner_text("#ledger")
    assert "have no dates" in reasons
    assert "Likes: the posts carry no such count" in reasons
    assert "not enough to say" in page.inner_text(".answer")


def test_a_click_on_a_day_a_topic_or_a_place_shows_its_posts(show, collection, reader):
    posts = collection()
    page = show(posts, model=reader(), show_handles=True)

    def shown():
        numbers = re.findall(r"@quill_(\d+)", page.inner_text("dialog"))
        assert len(numbers) >= 15
        return posts[[int(number) for number in numbers]]

    page.click("#time .moods .slots span >> nth=3")
    assert set(shown()["time"].dt.day()) == {4}
    page.click("text=Next")
    assert page.inner_text("dialog h2") == "5 March 2021"
    assert set(shown()["time"].dt.day()) == {5}
    page.keyboard.press("Escape")
    page.press("#topics .open >> nth=0", "Enter")
    assert shown()["paper"].n_unique() == 1
    page.click("text=Close")
    page.click("circle:has-text('Nigeria')")
    assert set(shown()["place"]) == {"Lagos, Nigeria"}


def test_every_chart_downloads_with_its_text_and_marks(show, collection, reader):
    page = show(collection(), width=340, model=reader(), by="paper")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 340

    def download(name, kind):
        with page.expect_download() as started:
            page.click(f"[data-name={name}] [data-save={kind}]")
        assert started.value.suggested_filename == f"{name}.{kind}"
        return started.value.path().read_bytes()

    charts = page.eval_on_selector_all(
        "figure", "all => all.map(each => [each.querySelector('h3').textContent, trace(each)])"
    )
    assert len(charts) >= 12
    for title, source in charts:
        assert ElementTree.fromstring(source).findtext("{*}text") == title
    svg = ElementTree.fromstring(download("shares", "svg"))
    assert set(page.locator("#shares .figure").all_inner_texts()) <= set(svg.itertext())
    png = download("mood-over-time", "png")
    assert (png[1:4], struct.unpack(">I", png[16:20])[0]) == (b"PNG", 2400)


def test_the_methods_paragraph_is_copied(show, example):
    page = show(example)
    page.click("text=Copy this paragraph")
    assert page.evaluate("getSelection().toString()").startswith("We analysed 240 records")
    assert page.inner_text("[data-copy]") == "Copied"


def test_the_page_works_in_a_notebook_and_reads_without_its_script(browser, example):
    study = moodline.analyze(example, "fast")
    page = browser.new_page()
    page.set_content(study._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator(".moods .slots span").first.click()
    assert frame.locator("dialog h2").inner_text() == "1 March 2021"
    still = browser.new_page(java_script_enabled=False)
    still.set_content(study.html())
    assert still.inner_text(".answer") == study.answer
    assert not still.locator("[data-save]:visible, :text('Select a day'):visible").count()


def test_a_phone_cuts_off_no_count(show, collection, reader):
    posts = collection(200).with_columns(pl.col("likes") * 1000, reposts=pl.col("likes"))
    page = show(posts, width=390, model=reader(), report_lang="es")
    assert page.locator("#engagement > .scroll").evaluate("e => e.scrollWidth <= e.clientWidth")
