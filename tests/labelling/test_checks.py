import json

import polars as pl
import pytest

import moodline
from moodline import MoodlineError


@pytest.fixture(scope="module")
def labelled(posts):
    return posts.select("text", label="truth")


def test_a_clean_file_has_no_findings(labelled):
    result = moodline.audit(labelled, "fast")
    assert (result["n"], result["imbalance"], result["findings"]) == (360, 1, [])


def test_copies_conflicts_and_leaks_are_counted(tmp_path):
    rows = [
        ("The ferry is late", "negative", "train"),
        ("RT @wren: the ferry is LATE!", "Negative", "Test"),
        ("Soup at noon", "neutral", "train"),
        ("Soup at noon https://example.org", "negative", "train"),
        ("A fine day", "negative", "test"),
        ("Nobody labelled me", None, "test"),
        ("", "neutral", "test"),
    ]
    table = pl.DataFrame(rows, ["text", "label", "split"], orient="row")
    result = moodline.audit(table, "fast", output=tmp_path / "rows.csv")
    assert (result["n"], result["left_out"]) == (5, {"empty": 1, "no label": 1})
    assert (result["duplicates"], result["conflicts"]) == (2, {"texts": 1, "rows": 2})
    assert result["leaks"] == {"train": {"rows": 1, "of": 3}, "test": {"rows": 1, "of": 2}}
    assert (result["imbalance"], result["suspects"]["rows"]) == (4, None)
    flagged = pl.read_csv(tmp_path / "rows.csv")
    assert sorted(flagged["row"]) == [1, 2, 3, 4]
    assert "wren" not in flagged.write_csv()


def test_files_are_splits_and_a_shared_id_is_still_a_leak(file):
    row = "id,text,label\n1366000000000000123,The ferry is late,negative\n"
    result = moodline.audit([file(row, "train.csv"), file(row, "test.csv")], "fast")
    assert [leak["rows"] for leak in result["leaks"].values()] == [1, 1]


@pytest.mark.parametrize("by", ["mood", "subject"])
def test_planted_mistakes_are_the_suspects(labelled, by):
    if by == "subject":
        travel = pl.col("text").str.contains("bus|ferry|queue|park")
        labelled = labelled.with_columns(label=travel.replace_strict({True: "out", False: "in"}))
    wrong = {"negative": "positive", "positive": "negative", "neutral": "positive"}
    wrong |= {"in": "out", "out": "in"}
    rows = [7, 100, 200, 311]
    planted = labelled["label"].clone().scatter(rows, labelled["label"][rows].replace(wrong))
    suspects = moodline.audit(labelled.with_columns(planted), "fast")["suspects"]["top"]
    assert {each["row"] - 1: each["likely"] for each in suspects} == {
        row: labelled["label"][row] for row in rows
    }


def test_a_column_that_is_not_classes_is_refused(posts):
    with pytest.raises(MoodlineError, match="360 values"):
        moodline.audit(posts.with_columns(label="id"), "fast")


def test_the_command(command, labels, tmp_path):
    labels.export(tmp_path / "corpus.csv")
    code, output, _ = command("audit", tmp_path / "corpus.csv", "-m", "fast")
    assert code == 0
    assert "320 from a model" in output
    assert "No duplicates, no conflicts." in output
    result = json.loads(command("audit", tmp_path / "corpus.csv", "-m", "fast", "--json")[1])
    assert result["origin"]["kind"] == "model"
    assert (
        "is an input" in command("audit", tmp_path / "corpus.csv", "-o", tmp_path / "corpus.csv")[2]
    )


def test_a_label_map_means_what_it_does_elsewhere(command, file):
    source = file("text,label\nI love it,b\nI hate it,a\nSo awful,a\n")
    out = command("audit", source, "--label-map", "a=negative,b=positive", "--json")[1]
    assert json.loads(out)["classes"] == {"negative": 2, "positive": 1}
