import json

import polars as pl
import pytest

import moodline
from moodline import MoodlineError, results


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


def test_a_folder_of_the_first_release_is_replaced(study, tmp_path, file):
    summary = {"format": 1, "moodline": "0.1.0", "tables": ["shares", "shares_by_week"]}
    file(json.dumps(summary), "summary.json")
    for name in ("report.html", "posts.parquet", "tables/shares.csv", "tables/shares_by_week.csv"):
        file("earlier", name)
    study.save(tmp_path)
    assert b"earlier" not in contents(tmp_path).values()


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
