from datetime import date

import polars as pl
import pytest

import moodline
from moodline import MoodlineError
from moodline.options import Options
from moodline.study.outside import read_events, read_series, series_by

EVENTS = [(date(2021, 3, 4), "Vacunación"), (date(2021, 3, 15), "Cierre")]


@pytest.mark.parametrize(
    "content",
    [
        "date,event\n2021-03-15,Cierre\n2021-03-04,Vacunación\n",
        "Hitos de marzo\n\nFECHA;Evento\n04/03/2021;Vacunación\n\n15/03/2021;Cierre\n".encode(
            "cp1252"
        ),
        "What\tStart date\nVacunación\t4 de marzo de 2021\nCierre\tMarch 15, 2021\n",
        "2021-03-04,Vacunación\n2021-03-15,Cierre\n",
        "March 4 2021,Vacunación\nMarch 15 2021,Cierre\n",
        "Holiday,When\nVacunación,2021-03-04\nCierre,2021-03-15\n",
        "day,name\n2021-03-04T23:00:00-06:00,Vacunación\n2021-03-15T01:00:00+09:00,Cierre\n",
    ],
)
def test_events_as_people_save_them(file, content):
    assert read_events(file(content)).rows() == EVENTS


def test_a_workbook_and_a_table_give_the_same(tmp_path):
    table = pl.DataFrame({"Fecha": [day for day, _ in EVENTS], "rt": [1.052, 1.101]})
    table.write_excel(tmp_path / "rt.xlsx")
    assert read_series(tmp_path / "rt.xlsx").equals(read_series(table))
    assert read_series(read_series(table)).equals(read_series(table))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,5", "-0,25"], [1234.5, -0.25]),
        (["1,234.5", "(12)"], [1234.5, -12]),
        (["987", "1.234"], [987, 1234]),
        (["150", "142.857"], [150, 142.857]),
        (["12,5 %", "n/a", "1 200"], [12.5, 1200]),
    ],
)
def test_numbers_as_people_write_them(file, cells, values):
    rows = [f"2021-03-0{day};MX;{cell}\n" for day, cell in enumerate(cells, 1)]
    found = read_series(file("".join(["fecha;país;casos\n", *rows, "Total;MX;9\n"])))
    assert found.select("series", "value").rows() == [("casos", value) for value in values]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("date,cases\n03/04/2021,1\n05/04/2021,2\n", "--date-order"),
        ("date,cases\n2021-03-01,1\nsoon,2\n", "'soon, 2' has no date"),
        ("date;cases\n2021-03-01;1.234\n2021-03-02;2.345\n", "1.234 .* two ways"),
        ("date,cases\n2021-03-01,1\n2021-03-02,2\n2021-03-03,many\n", "'many' .* not a number"),
        ("date,cases\n2021-03-01,1\n2021-03-01,2\n", "2021-03-01 has several values"),
        ("date,note\n2021-03-01,hello\n", "No column of numbers"),
        ("region,cases\nnorth,1\n", "No column called date"),
    ],
)
def test_a_fault_is_named_with_its_file(file, content, message):
    with pytest.raises(MoodlineError, match=f"cases.csv: .*{message}"):
        read_series(file(content, "cases.csv"))


def test_thousands_beside_small_numbers_are_not_taken_for_decimals(file):
    rows = 'date,cases\n2021-03-01,44\n2021-03-02,"1,041"\n2021-03-03,"12,345"\n'
    assert read_series(file(rows))["value"].to_list() == [44, 1041, 12345]
    with pytest.raises(MoodlineError, match="two ways"):
        read_series(file(rows.replace("1,041", "1.041").replace("12,345", "12.345")))
    wave = "date,cases\n2021-03-01,987\n2021-03-02,1.041\n2021-03-03,150.000\n"
    assert read_series(file(wave))["value"].to_list() == [987, 1041, 150_000]


def test_a_value_with_no_series_is_kept(file):
    found = read_series(file("date,series,value\n2021-03-01,beds,1\n2021-03-01,,2\n"))
    assert found.select("series", "value").rows() == [("beds", 1), ("value", 2)]


def test_a_series_is_averaged_over_a_period(file):
    path = file("date,cases\n01/03/21,1\n02/03/21,3\n08/03/21,7\n")
    series = read_series(path, Options(date_order="dmy"))
    assert series_by(series, "week").rows() == [
        (date(2021, 3, 1), "cases", 2),
        (date(2021, 3, 8), "cases", 7),
    ]


@pytest.mark.parametrize("values", [[1e99, -1e99], [1e-15, 3e-15], [5e-324, 0]])
def test_a_series_of_any_size_is_drawn(example, values):
    series = pl.DataFrame({"day": ["2021-03-02", "2021-03-03"], "dose": values})
    assert "dose" in moodline.analyze(example, "fast", series=series).html()


def test_a_value_near_the_largest_float_is_refused():
    with pytest.raises(MoodlineError, match="beyond the limit"):
        read_series(pl.DataFrame({"day": ["2021-03-02", "2021-03-03"], "dose": [1e308, -1e308]}))


@pytest.mark.parametrize("saved_as", ["cp850", "utf-8", "utf-16"])
def test_the_encoding_reaches_events_that_need_it(file, saved_as):
    events = file("date,event\n2021-03-02,Año\n".encode(saved_as))
    assert read_events(events, Options(encoding="cp850"))["event"].to_list() == ["Año"]
