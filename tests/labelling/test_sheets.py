import polars as pl
import pytest

import moodline
from moodline import MoodlineError
from moodline.labelling.audits import match_audit
from moodline.labelling.session import label


@pytest.fixture
def sheet(labels, tmp_path):
    labels.to_sheet(tmp_path / "sheet.csv", name="Luis")
    return pl.read_csv(tmp_path / "sheet.csv", infer_schema=False)


def test_the_audits_rows_are_marked_and_blind(sheet):
    assert sheet["purpose"].unique_counts().to_list() == [40, 320]
    assert sheet.filter(purpose="audit")["suggestion"].count() == sheet["label"].count() == 0
    assert sheet.filter(purpose="review")["suggestion"].count() == 320


def test_labels_come_back_from_a_spreadsheet_that_ruined_the_ids(labels, sheet, posts, file):
    spanish = {"negative": "Negativo", "neutral": "neutro ", "positive": "POS"}
    truths = {text: spanish[truth] for text, truth in posts.select("text", "truth").rows()}
    filled = sheet.with_columns(id=pl.lit("1,366E+18"), label=pl.col("text").replace(truths))
    saved = "Etiquetas de Luis\r\n" + filled.sort("text").write_csv(separator=";")
    path = file(saved.encode("utf-16"), "back.csv")
    assert labels.from_sheet(path) == {"new": 360}
    assert labels.from_sheet(path) == {"unchanged": 360}
    corpus = labels.export().join(posts, ["id", "text"])
    assert corpus.filter(pl.col("label") == pl.col("truth"), label_source="person").height == 320
    assert labels.status()["audit"]["people"] == {"Luis": 40}


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
@pytest.mark.parametrize("with_ids", [True, False])
def test_a_sheet_keeps_ids_and_text_and_serves_as_an_audit(
    folder, work, tmp_path, suffix, with_ids
):
    texts = ['=HYPERLINK("a") is so good', "@wren the bus is late", "RT @tern: we love the park"]
    posts = pl.DataFrame({"text": texts, "id": [f"136600000000000012{n}" for n in (1, 2, 3)]})
    posts = posts if with_ids else posts.drop("id")
    labels, path = label(posts, folder, audit=3), tmp_path / f"sheet{suffix}"
    work(labels, "audit", 3, say=lambda text: "negative" if "late" in text else "positive")
    labels.to_sheet(path)
    cells = pl.read_excel(path) if suffix == ".xlsx" else pl.read_csv(path)
    assert not cells["text"].str.contains("wren|tern").any()
    assert {".xlsx": texts[0], ".csv": "'" + texts[0]}[suffix] in cells["text"]
    if with_ids:
        assert sorted(cells["id"].str.strip_prefix("x")) == posts["id"].to_list()
    audit = match_audit(path, moodline.score(posts, "fast"))
    assert audit.labels.to_list() == ["positive", "negative", "positive"]
    assert labels.from_sheet(path) == {"unchanged": 3}


def test_an_old_sheet_does_not_undo_later_work(labels, work, tmp_path):
    work(labels, "audit", 2, say=lambda _: "neutral")
    sheet = labels.to_sheet(tmp_path / "sheet.csv", "audit")
    edited = sheet.with_columns(sheet["label"].clone().scatter([0, 2], ["positive", "skip"]))
    assert labels.from_sheet(edited) == {"changed": 1, "new": 1, "unchanged": 1, "blank": 37}
    labels.from_sheet(sheet)
    assert labels.status()["audit"]["classes"] == {"negative": 0, "neutral": 1, "positive": 1}


def test_a_fault_names_its_row_and_nothing_is_stored(labels, sheet):
    good = sheet.with_columns(label=pl.lit("neutral"))
    faults = {
        f"'hapy' of {sheet['ref'][300]}": good.with_columns(
            good["label"].clone().scatter(300, "hapy")
        ),
        "is not one of": good.with_columns(pl.col("ref").str.replace("^m", "z")),
        "two different labels": good.vstack(good.head(1).with_columns(label=pl.lit("positive"))),
        "columns ref and label": good.drop("ref"),
        "whose labels": good.drop("person"),
    }
    for message, table in faults.items():
        with pytest.raises(MoodlineError, match=message):
            labels.from_sheet(table)
    assert labels.status()["audit"]["labelled"] == 0


def test_a_label_given_beside_a_suggestion_never_enters_the_audit(labels, sheet, folder):
    label(None, folder, audit=100)
    filled = sheet.filter(purpose="review").with_columns(label="suggestion")
    assert labels.from_sheet(filled) == {"new": 260, "now in the audit, and not stored": 60}
    assert labels.status()["audit"]["labelled"] == 0


def test_a_colleagues_labels_come_in_from_their_own_folder(labels, work, posts, tmp_path):
    theirs = label(posts, tmp_path / "theirs", "fast", audit=40)
    work(theirs, "audit", 6, person="-Luis")
    work(labels, "audit", 6)
    theirs.to_sheet(tmp_path / "luis.csv", "audit")
    assert labels.from_sheet(tmp_path / "luis.csv") == {"new": 6, "blank": 34}
    assert labels.status()["audit"]["people"] == {"-Luis": 6, "Ana": 6}


def test_the_labels_that_a_sheet_went_out_with_stay_their_owners(labels, work, tmp_path):
    work(labels, "audit", 6)
    sheet = labels.to_sheet(tmp_path / "ana.csv", "audit")
    assert labels.from_sheet(sheet, name="Luis") == {"unchanged": 6, "blank": 34}


def test_labels_beside_the_wrong_refs_are_refused(labels, sheet):
    with pytest.raises(MoodlineError, match="beside other texts"):
        labels.from_sheet(sheet.with_columns(pl.col("text").sort(), label=pl.lit("neutral")))


def test_none_is_an_answer_where_it_is_a_class(posts, folder, tmp_path):
    labels = label(posts, folder, audit=3, classes="against,none,favor")
    sheet = labels.to_sheet(tmp_path / "sheet.csv", name="Ana")
    filled = sheet.with_columns(label=pl.Series(["None", "Favor", "N/A"]))
    assert labels.from_sheet(filled) == {"new": 2, "blank": 1}
    assert labels.status()["audit"]["classes"] == {"against": 0, "none": 1, "favor": 1}


def test_a_sheet_saved_without_its_emoji_comes_back(folder, file, tmp_path):
    posts = pl.DataFrame({"text": ["qué alegría 😀", "@wren no puedo más 😡", "😡"]})
    labels = label(posts, folder, audit=3)
    sheet = labels.to_sheet(tmp_path / "sheet.csv", name="Ana").with_columns(label=pl.lit("neu"))
    assert labels.from_sheet(file(sheet.write_csv().encode("cp1252", "replace"))) == {"new": 3}


def test_a_name_is_one_person_however_its_accents_are_stored(labels, tmp_path):
    sheet = labels.to_sheet(tmp_path / "sheet.csv", "audit", name="Nu\u0301n\u0303ez")
    sheet = sheet.with_columns(label=pl.lit("neutral"))
    labels.from_sheet(sheet[:5])
    labels.from_sheet(sheet[5:].with_columns(pl.col("person").str.normalize("NFD")))
    assert labels.status()["audit"]["people"] == {"Núñez": 40}
