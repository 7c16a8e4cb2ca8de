import csv
import io
import json
import os
import re
import shutil
from pathlib import Path

import polars as pl
import pytest

import moodline
from moodline import MoodlineError, results

FORMAT_1 = Path(__file__).parent / "results_format_1"
"""Written by moodline 0.1.0."""


@pytest.fixture(scope="module")
def study(example):
    return moodline.analyze(example, "fast")


def contents(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes()
        for file in folder.rglob("*")
        if file.is_file()
    }


def test_the_folder_holds_the_study(study, tmp_path):
    assert study.save(tmp_path) == tmp_path / "report.html"
    tables = sorted(study.tables)
    assert {"engagement", "ledger", "shares", "shares_by_day", "typical_posts", "words"} < {*tables}
    assert sorted(contents(tmp_path)) == [
        "posts.parquet",
        "report.html",
        "summary.json",
        *(f"tables/{name}.csv" for name in tables),
    ]
    assert json.loads((tmp_path / "summary.json").read_bytes()) == study.summary
    assert pl.read_parquet(tmp_path / "posts.parquet").equals(study.posts)


def test_a_new_study_replaces_only_the_earlier_ones_files(study, tmp_path):
    study.save(tmp_path)
    (tmp_path / "tables" / "mine.csv").write_text("keep")
    moodline.analyze(pl.DataFrame({"text": ["Lovely"]}), "fast").save(tmp_path)
    assert (tmp_path / "tables" / "mine.csv").read_text() == "keep"
    assert not (tmp_path / "tables" / "shares_by_day.csv").exists()


def test_a_study_in_format_1_is_read_and_replaced(study, tmp_path):
    folder = shutil.copytree(FORMAT_1 / "study", tmp_path / "study")
    stored = json.loads((folder / "summary.json").read_bytes())
    for source in (folder / "posts.parquet", FORMAT_1 / "posts.csv"):
        again = moodline.analyze(source, "fast")
        assert again.summary["ledger"] == stored["ledger"]
        assert again.summary["totals"] == stored["totals"]
    assert stored.keys() <= again.summary.keys()
    assert pl.read_parquet_schema(folder / "posts.parquet").items() <= again.posts.schema.items()
    for name in set(stored["tables"]) & set(again.tables):
        assert pl.read_csv(folder / f"tables/{name}.csv").columns == again.tables[name].columns

    study.save(folder)
    study.save(tmp_path / "fresh")
    assert contents(folder) == contents(tmp_path / "fresh")


@pytest.mark.parametrize("moves", [1, 2, 6, -2, -1])
def test_a_save_that_stops_among_the_moves_leaves_no_report(study, tmp_path, monkeypatch, moves):
    folder = shutil.copytree(FORMAT_1 / "study", tmp_path / "study")
    left, replace = [moves % (len(study.tables) + 4)], Path.replace

    def until_killed(source, target):
        if "moodline-work" not in str(target):
            left[0] -= 1
        if left[0] < 0:
            raise KeyboardInterrupt
        return replace(source, target)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Path, "replace", until_killed)
        study.save(folder)
    assert not (folder / "report.html").exists()
    assert (folder / "summary.json").exists() == (moves == -1)
    study.save(folder)
    study.save(tmp_path / "fresh")
    assert contents(folder) == contents(tmp_path / "fresh")


def test_a_second_run_on_one_folder_is_refused(study, tmp_path):
    with results.claimed(tmp_path), pytest.raises(MoodlineError, match="Another moodline analyze"):
        study.save(tmp_path)
    assert study.save(tmp_path).exists()


def test_a_file_put_beside_an_unfinished_first_run_stays(study, tmp_path):
    (tmp_path / results.OWN).mkdir()
    (tmp_path / "log.txt").write_text("mine")
    study.save(tmp_path)
    assert (tmp_path / "log.txt").read_text() == "mine"


def test_a_refused_run_leaves_no_folder(example, tmp_path):
    with pytest.raises(MoodlineError, match="No column"):
        moodline.analyze(example, "fast", output=tmp_path / "study", by="nothing")
    assert not list(tmp_path.iterdir())


def test_what_users_wrote_stays_text_in_every_file(tmp_path, file):
    bad = "=1+1 <img src=x onerror=alert(1)> \x1b]0;a\x07 \x9b2J \u202e {0} {{7*7}}"
    posts = pl.DataFrame(
        {
            "text": [f"{bad} I love it {n}" for n in range(60)],
            "time": [f"2021-03-{1 + n % 20:02}" for n in range(60)],
            "author": [f"{bad}{n}" for n in range(60)],
            bad: [f"{bad}{n % 2}" for n in range(60)],
        }
    )
    source = file(posts.write_ndjson(), "=<b>\x9b.jsonl" if os.name == "posix" else "=b.jsonl")
    folder, dated = tmp_path / "study", {"day": ["2021-03-05"]}
    study = moodline.analyze(
        source,
        "fast",
        output=folder,
        title=bad,
        by=bad,
        also={bad: "fast"},
        aspects={bad: ["love"]},
        events=pl.DataFrame(dated | {"event": [bad]}),
        series=pl.DataFrame(dated | {bad: [1]}),
        show_handles=True,
    )
    assert json.loads((folder / "summary.json").read_bytes()) == study.summary
    written = {
        name: data.decode("utf-8-sig")
        for name, data in contents(folder).items()
        if not name.endswith(".parquet")
    }
    for name, text in written.items():
        assert not re.search("[\x07\x1b\x9b\u202e]", text), name
        if name.endswith(".csv"):
            assert not [
                cell for row in csv.reader(io.StringIO(text)) for cell in row if cell[:1] == "="
            ]
    assert "=1+1 &lt;img" in written["report.html"]
    assert not re.search("<img|<b>.?\\.jsonl", written["report.html"])
    assert "'=1+1" in written["tables/shares_by_group.csv"]


def test_a_newer_releases_folder_is_refused(study, tmp_path, file):
    file(json.dumps({"format": 2, "moodline": "9.0", "tables": []}), "summary.json")
    with pytest.raises(MoodlineError, match="newer moodline"):
        study.save(tmp_path)


def test_a_file_that_the_user_added_is_never_overwritten(example, tmp_path, file):
    moodline.analyze(example, "fast").save(tmp_path)
    events = file("date,event\n2021-03-04,Mine\n", "tables/events.csv")
    before = contents(tmp_path)
    for source in (events, pl.read_csv(events)):
        with pytest.raises(MoodlineError, match=r"events\.csv"):
            moodline.analyze(example, "fast", events=source).save(tmp_path)
    assert contents(tmp_path) == before


def test_a_failed_save_leaves_the_earlier_study_whole(study, tmp_path, monkeypatch):
    study.save(tmp_path)
    before, write = contents(tmp_path), results.write_table

    def until_the_disk_is_full(table, path):
        if path.name == "ledger.csv":
            raise OSError("No space left on device")
        write(table, path)

    monkeypatch.setattr(results, "write_table", until_the_disk_is_full)
    with pytest.raises(OSError, match="No space"):
        moodline.analyze(pl.DataFrame({"text": ["Lovely"]}), "fast").save(tmp_path)
    assert contents(tmp_path) == before


def test_someone_elses_folder_is_refused(study, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(MoodlineError, match="not empty"):
        study.save(tmp_path)
    assert contents(tmp_path) == {"report.html": b"mine"}


def test_saved_posts_can_be_analysed_again_but_not_overwritten(study, tmp_path):
    study.save(tmp_path)
    again = moodline.analyze(tmp_path / "posts.parquet", "fast")
    assert again.summary["shares"] == study.summary["shares"]
    assert again.summary["ledger"] == study.summary["ledger"]
    with pytest.raises(MoodlineError, match="is an input"):
        again.save(tmp_path)
