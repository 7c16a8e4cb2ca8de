"""First labels in Spanish, the checks of `moodline audit`, and the time that a key takes."""

import logging
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright
from sklearn.metrics import f1_score

import moodline
from benchmarks.timing import arguments, print_table
from moodline.evaluation.labelled import read_labelled
from moodline.evaluation.rules import label_origin
from moodline.labelling.first_labels import SCHEMES, first_labels, labeller
from moodline.labelling.server import application
from moodline.labelling.store import AUDIT, REVIEW, Store
from moodline.options import Options

KEYS, EARLIER_LABELS = 300, 5_000
_TIMED_KEY = """() => new Promise((done) => {
  const start = performance.now();
  new MutationObserver((_, watcher) => { watcher.disconnect(); done(performance.now() - start); })
    .observe(document.getElementById("post"), {attributeFilter: ["data-number"]});
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "1", bubbles: true}));
})"""


def labelled(data_dir: Path, name: str) -> pl.DataFrame:
    return pl.read_parquet(data_dir / "labelled" / f"{name}.parquet")


def spanish(data_dir: Path) -> list[list[str]]:
    sets = [
        labelled(data_dir, name).filter(split="test", lang="es")
        for name in ("umsab", "sent_covid_mx")
    ]
    rows = [["Macro-F1", "UMSAB Spanish", "SENT-COVID"]]
    for name in ("spanish", "vader", "textblob"):
        said = [first_labels(each["text"], labeller(name), SCHEMES[3])["label"] for each in sets]
        scores = [
            f1_score(each["label"], own, average="macro")
            for each, own in zip(sets, said, strict=True)
        ]
        rows.append([f"`{name}`", *(f"{100 * score:.1f}" for score in scores)])
    return rows


def origins(data_dir: Path) -> list[list[str]]:
    rows = [["File", "VADER gives", "TextBlob gives", "Verdict"]]
    for path in sorted([*data_dir.glob("papers/*.*"), *data_dir.glob("labelled/*.parquet")]):
        posts, _ = read_labelled(path, Options())
        origin = label_origin(posts["text"], posts["label"])
        shares = [f"{origin.agreement[name]:.0%}" for name in ("vader", "textblob")]
        rows.append([path.stem, *shares, origin.name or "none"])
    return rows


def suspects(data_dir: Path) -> list[list[str]]:
    """One label in ten is changed at random. The sets have mistakes of their own, too."""
    rows = [["Set", "Posts", "Planted among the top 50", "Among all suspects", "Planted found"]]
    for name, split in [
        ("tweeteval_sentiment", "val"),
        ("sent_covid_mx", "test"),
        ("vaccine_stance", "train"),
    ]:
        posts, random = labelled(data_dir, name).filter(split=split), np.random.default_rng(0)
        names = posts["label"].unique().sort()
        planted = random.random(posts.height) < 0.1
        steps = planted * random.integers(1, len(names), posts.height)
        labels = names.gather((names.search_sorted(posts["label"]).to_numpy() + steps) % len(names))
        top = moodline.audit(posts.select("text", label=labels), top=posts.height)["suspects"][
            "top"
        ]
        hits = planted[[each["row"] - 1 for each in top]]
        shares = (hits[:50].mean(), hits.mean(), hits.sum() / planted.sum())
        rows.append([f"{name}, {split}", f"{posts.height:,}", *(f"{each:.0%}" for each in shares)])
    return rows


def processor_time(store: Store, purpose: str) -> float:
    """The server's milliseconds for a key, which other work on the machine does not inflate."""
    client = application(store, "page", {}, show_handles=False).test_client()
    asked = {"purpose": purpose, "person": "Ana", "pile": "new", "label": "neutral"}
    view, start = client.post("/page/view", json=asked).json, time.process_time()
    for _ in range(KEYS):
        view = client.post("/page/answer", json=asked | {"post": view["post"]["number"]}).json
    return 1000 * (time.process_time() - start) / KEYS


def keys(data_dir: Path) -> list[list[str]]:
    rows = [
        ["Milliseconds from key to next post", "Median", "99th percentile", "Slowest", "Server CPU"]
    ]
    posts = labelled(data_dir, "tweeteval_sentiment").select("text")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        store = moodline.label(posts, folder, "fast", audit=2 * KEYS + 1)._store
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        command = [sys.executable, "-m", "moodline", "label", "-o", folder, "--no-browser"]
        with subprocess.Popen([*command, "--name", "Ana"], stdout=subprocess.PIPE) as server:
            try:
                page = browser.new_page(locale="en")
                page.goto(server.stdout.readline().decode().split()[-1])
                page.wait_for_selector("#post")
                times = {"Audit": [page.evaluate(_TIMED_KEY) for _ in range(KEYS)]}
                earlier = store.queue(REVIEW)["post"].head(EARLIER_LABELS)
                store.add_answers(
                    [(REVIEW, post, "Ana", "neutral", False, "page") for post in earlier]
                )
                page.click("nav >> text=Review")
                page.wait_for_selector(".suggested")
                name = f"Review, after {EARLIER_LABELS:,} labels"
                times[name] = [page.evaluate(_TIMED_KEY) for _ in range(KEYS)]
            finally:
                server.terminate()
        for (name, taken), purpose in zip(times.items(), (AUDIT, REVIEW), strict=True):
            figures = [*np.percentile(taken, [50, 99, 100]), processor_time(store, purpose)]
            rows.append([name, *(f"{each:.0f}" for each in figures)])
    return rows


def main() -> None:
    parts = {part.__name__: part for part in (spanish, origins, suspects, keys)}
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=list(parts))
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    for name in [options.only] if options.only else parts:
        print_table(parts[name](options.data_dir))


if __name__ == "__main__":
    main()
