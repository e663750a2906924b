"""Rows from .xlsx and .ods files. LibreOffice, where it is installed, says what a sheet shows."""

import csv
import random
import shutil
import subprocess
from datetime import date, datetime, time, timedelta

import pytest

from compositor import InvalidInput, LimitExceeded, Unreadable
from compositor.batch.workbooks import read_sheets
from tests.batch.sheets import SCENE, cell, ods, results, rewritten, row, rows_of, written, xlsx

NUMBER_CODES = [
    "0", "0.00", "#,##0", "#,##0.00", "00000", "0%", "0.0%", "0.00E+00", "##0.0E+0", "0.0#", "#.00", "000-00-0000",
    '"$"#,##0.00', '#,##0.00\\ "€"', "[$£-809]#,##0.00;[Red]\\-[$£-809]#,##0.00", "#,##0.00_);\\(#,##0.00\\)",
    '0.0;"minus "0.0;"free"', '#,##0,"k"', '0.0,,"M"', '[>=99]0.0,"k";[<0]-0;0.0',
    '0" kg"', "# ?/?", "# ??/??", "# ?/8",
    '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)',
]  # fmt: skip
DATE_CODES = [
    "yyyy-mm-dd", "dd.mm.yy", "d mmm yyyy", 'dddd", "mmmm d', "d/m/yyyy hh:mm", "h:mm:ss AM/PM", "mm:ss", "mmm-yy",
    "[$-407]d. mmmm yyyy", "mm-dd-yy", "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy",
]  # fmt: skip


def shown(data, locale="en-US"):
    return [cells[0] for _, cells in read_sheets(data, "t", locale)["Main"]]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ((19.9, '"$"0.00'), "$19.90"),
        ((1.005, "0.00"), "1.01"),
        ((123, "00000"), "00123"),
        (0.1 + 0.2, "0.3"),
        (12, "12"),
        (4006381333931, "4006381333931"),
        (1 / 3, "0.333333333"),
        (True, "TRUE"),
        (("A1", '"No. "@'), "No. A1"),
        ((date(2024, 3, 5), "d mmm yyyy"), "5 Mar 2024"),
        ((time(14, 5), "h:mm AM/PM"), "2:05 PM"),
        ((timedelta(hours=37, minutes=5), "[h]:mm"), "37:05"),
        ((1.25, "0.0 kg"), "1.3 kg"),
        ((9.5, "0.00 EUR"), "9.50 EUR"),
        ((5_000_000, "[h]:mm"), "120000000:00"),
        ((-0.0625, "[h]:mm"), "-1:30"),
        ((1.5, 'd" days "h:mm'), "1 days 12:00"),
        ((45498, "[$-de-DE]d. mmmm"), "25. Juli"),
        ((45498, "[$-x-sysdate]dddd, mmmm dd, yyyy"), "Thursday, July 25, 2024"),
        ((0.75, "[$-412]AM/PM h:mm"), "오후 6:00"),
        ((9.5, "#,##0.00 [$€-x-euro2]"), "9.50 €"),
    ],
)
def test_a_cell_reads_as_it_is_shown(value, text):
    assert shown(xlsx([value])) == [text]


def builtin(value, number):
    return written(lambda book, sheet: sheet.write(0, 0, value, book.add_format({"num_format": number})))


@pytest.mark.parametrize(
    ("value", "number", "locale", "text"),
    [
        (45498, 31, "en-US", "2024年7月25日"),
        (45498, 31, "ko-KR", "2024년 07월 25일"),
        (45498, 57, "zh-CN", "2024年7月"),
        (45498, 56, "ja-JP", "7月25日"),
        (0.75, 55, "zh-CN", "下午6时00分"),
        (1234.5, 44, "en-US", "$1,234.50"),
        (-1234.5, 44, "en-US", "$(1,234.50)"),
        (61 / 86_400, 47, "en-US", "01:01.0"),
        (61.25 / 86_400, 47, "de-DE", "01:01,3"),
    ],
)
def test_built_in_formats(value, number, locale, text):
    assert shown(builtin(value, number), locale) == [text]


@pytest.mark.parametrize(
    ("value", "code", "words"),
    [
        (45498, 57, "no. 57, is not known for the locale en-US"),
        (45498, 71, "no. 71"),
        (45498, '[$-411]ggge"年"', "not understood"),
        (45498, "m/d(aaa)", "not understood"),
        (45498, "[$-1070000]d/m/yyyy", "not understood"),
        (45498, "[$-7777]mmmm", "not understood"),
        (12, "[DBNum1]General", "not understood"),
        (12, "[$-2000000]0", "not understood"),
        (12, "0.00 USD", "not understood"),
        (12, '0 "open', "not understood"),
        (-1, "yyyy-mm-dd", "negative"),
        (5_000_000, "yyyy-mm-dd", "past the year 9999"),
    ],
)
def test_a_format_that_is_not_understood_fails_only_a_row_that_uses_it(value, code, words):
    def fill(book, sheet):
        sheet.write_row(0, 0, ["price", "note"])
        for place in "A2", "B3":
            sheet.write(place, value, book.add_format({"num_format": code}))

    bad, good = results(written(fill))
    assert words in bad and good == ""


def test_the_dollar_is_not_taken_for_another_countrys_currency():
    assert "not known for the locale de-DE" in shown(builtin(5, 44), "de-DE")[0]


def test_dates_count_from_1904_where_the_workbook_says_so():
    def fill(book, sheet):
        sheet.write(0, 0, date(2024, 7, 25), book.add_format({"num_format": "ddd d mmm yyyy"}))
        sheet.write(1, 0, 1.5, book.add_format({"num_format": "[h]:mm"}))

    assert shown(written(fill, date_1904=True)) == ["Thu 25 Jul 2024", "36:00"]


def test_texts_come_whole_from_either_way_to_store_them():
    def fill(book, sheet):
        sheet.write_rich_string(0, 0, "a ", book.add_format({"bold": True}), "bold", " one")
        sheet.write(1, 0, "_x0041_ \x07 <&>")

    for inline in False, True:
        assert shown(written(fill, constant_memory=inline)) == ["a bold one", "_x0041_ \x07 <&>"]


def test_a_number_that_its_format_hides_still_counts():
    assert results(xlsx(["box.x", "price"], [(0, "0;-0;"), "a"]), "box.x") == [0]


def test_a_locale_chooses_the_marks_and_the_short_date():
    data = xlsx([(1234.5, '#,##0.00\\ "€"')], [(date(2024, 3, 5), "mm-dd-yy")])
    assert (shown(data), shown(data, "de-DE")) == (["1,234.50 €", "3/5/2024"], ["1.234,50 €", "05.03.2024"])
    with pytest.raises(InvalidInput, match="de-DE"):
        shown(data, "German")


def test_seeded_cells_read_as_libreoffice_shows_them(tmp_path):
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    chance = random.Random(5)
    numbers = [
        0,
        1,
        -1,
        999.999,
        *(round(chance.uniform(-1, 3) * 10 ** chance.randrange(8), 3) for _ in range(20)),
    ]
    moments = [datetime(2000, 1, 1) + timedelta(seconds=chance.randrange(10**9)) for _ in range(12)]
    cells = [
        (value, code)
        for values, codes in ((numbers, NUMBER_CODES), (moments, DATE_CODES))
        for code in codes
        for value in values
    ]
    (tmp_path / "t.xlsx").write_bytes(data := xlsx(*([each] for each in cells)))
    for kind in "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true,false,false,2", "ods":
        command = [
            "soffice",
            f"-env:UserInstallation={tmp_path.as_uri()}/profile",
            "--convert-to",
            kind,
            "t.xlsx",
        ]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    expected = [text for (text,) in csv.reader((tmp_path / "t-Main.csv").read_text().splitlines())]
    for ours in shown(data), shown((tmp_path / "t.ods").read_bytes()):
        # Spaces that only align a column differ.
        wrong = [
            each for each in zip(cells, ours, expected, strict=True) if each[1].split() != each[2].split()
        ]
        assert not wrong, "\n".join(map(str, wrong))


def test_text_takes_what_is_shown_and_other_fields_the_number():
    header = ["file", "price", "box.x", "box.opacity", "box.visible", "note"]
    data = xlsx(
        ["Spring prices"],
        [],
        header,
        [(7, "000"), (5, '0.00" €"'), (1234.56, '#,##0" px"'), (0.125, "0%"), False, "#N/A"],
        Notes=[["price"], ["x"]],
    )
    rows = rows_of(data)
    (only,) = rows.rows
    assert (only.number, only.name(), rows.ignored) == (4, "007", ["sheet Notes", "note"])
    assert only.values().overrides == {
        "price": {"text": "5.00 €"},
        "box": {"x": 1234.56, "opacity": 0.125, "visible": "FALSE"},
    }
    assert [each.values().overrides for each in rows_of(data, sheet="Notes").rows] == [
        {"price": {"text": "x"}}
    ]


@pytest.mark.parametrize(("value", "words"), [("#DIV/0!", "shows #DIV/0!"), ("=1+1", "no result yet")])
def test_a_cell_with_no_value_fails_its_row(value, words):
    bad, good = rows_of(xlsx(["price", "box.x"], [value, 1], [(None, "0.00"), 1])).rows
    with pytest.raises(InvalidInput, match=words):
        bad.values()
    assert good.values().overrides["price"] == {"text": ""}


def test_the_zero_that_a_program_stores_for_a_formula_is_no_result():
    def fill(book, sheet):
        sheet.write_column(0, 0, ["price", "=2*3", 0])
        sheet.write_formula(3, 0, "=2*3", None, 6)
        sheet.write_array_formula("A5:A6", "{=B1:B2}")

    assert ["no result yet" in each or each for each in results(written(fill))] == [
        True,
        "0",
        "6",
        True,
        True,
    ]
    saved_by_excel = rewritten(written(fill), "xl/workbook.xml", ' fullCalcOnLoad="1"', "")
    assert results(saved_by_excel) == ["0", "0", "6", "0", "0"]


def test_an_ods_formula_with_no_result_fails_its_row():
    formulas = cell("", 'table:formula="of:=2*3"'), cell("<text:p/>", 'table:formula="of:=&quot;&quot;"')
    bad, empty = results(ods(row("price", "note") + "".join(row(each, "x") for each in formulas)))
    assert "no result yet" in bad and empty == ""


def test_an_ods_value_that_is_not_written_out_counts():
    values = 'office:string-value="a"', 'office:date-value="2024-07-25"', 'office:value="1.5"'
    data = ods(row("price") + "".join(row(cell("", each)) for each in values))
    assert results(data) == ["a", "2024-07-25", "1.5"]


def hidden_first_sheet():
    def fill(book, sheet):
        sheet.write_column(0, 0, ["price", "old"])
        (other := book.add_worksheet("New")).write_column(0, 0, ["price", "new"])
        other.activate()
        sheet.hide()

    yield written(fill)
    styles = '<style:style style:name="ta1"><style:table-properties table:display="false"/></style:style>'
    yield ods(row("price") + row("old"), styles, New=row("price") + row("new"))


@pytest.mark.parametrize("data", [*hidden_first_sheet()], ids=["xlsx", "ods"])
def test_a_hidden_sheet_is_read_only_if_it_is_named(data):
    assert (results(data), results(data, sheet="Main")) == (["new"], ["old"])


def covered_cell():
    def fill(book, sheet):
        sheet.merge_range("A2:A3", "")
        for number, line in enumerate([["price", "note"], ["top", "x"], ["covered", "x"]]):
            sheet.write_row(number, 0, line)

    yield written(fill)
    covered = cell("<text:p>covered</text:p>").replace("table-cell", "covered-table-cell")
    yield ods(row("price", "note") + row("top", "x") + row(covered, "x"))


@pytest.mark.parametrize("data", [*covered_cell()], ids=["xlsx", "ods"])
def test_what_a_merged_cell_covers_is_empty(data):
    assert results(data) == ["top", ""]


def filtered_rows():
    def fill(book, sheet):
        sheet.write_column(0, 0, ["May", "price", "a", "b", "b", "c"])
        sheet.autofilter("A2:A6")
        for number in 0, 3, 4, 9:
            sheet.set_row(number, options={"hidden": True})

    yield written(fill)
    hidden = 'table:visibility="filter"'
    yield ods(row("May", more=hidden) + row("price") + row("a") + row("b", rows=2, more=hidden) + row("c"))


@pytest.mark.parametrize("data", [*filtered_rows()], ids=["xlsx", "ods"])
def test_rows_that_a_filter_hides_are_read_and_counted(data, server):
    stored = server.http.post("/v1/scenes", json=SCENE).headers["location"]
    reply = server.http.post(f"{stored}/rows", content=data).json()
    assert (len(reply["rows"]), reply.get("hidden")) == (4, 2)
    assert (results(data), rows_of(data).hidden) == (["a", "b", "b", "c"], 2)


def test_a_sheets_first_header_is_its_header():
    assert results(xlsx(["price", "note"], ["a", "x"], ["price", "box"], ["b", "x"])) == ["a", "price", "b"]


def test_repeats_blanks_and_comments_in_ods():
    text = "<office:annotation><text:p>no</text:p></office:annotation>"
    text += '<text:p>a<text:s text:c="2"/><text:span>b</text:span></text:p><text:p>c</text:p>'
    blanks = cell("", columns=16384)
    data = ods(row("price") + row(blanks, rows=5) + row(cell(text), rows=2) + row(blanks, rows=10**6))
    assert [(each.number, each.values().overrides["price"]["text"]) for each in rows_of(data).rows] == [
        (7, "a  b\nc"),
        (8, "a  b\nc"),
    ]
    with pytest.raises(LimitExceeded, match="cells"):
        rows_of(ods(row(cell(text, columns=16384), rows=10**6)))


@pytest.mark.parametrize(
    "data", [xlsx(["price"], ["a"])[:900], ods("<open>"), b"\xd0\xcf\x11\xe0", b"PK\3\4"], ids=len
)
def test_other_files_are_explained(data):
    with pytest.raises(Unreadable, match="save it"):
        rows_of(data)


def test_a_workbook_in_a_batch_and_over_rest(compositor, server, tmp_path):
    (tmp_path / "t.xlsx").write_bytes(
        data := xlsx(["file", "price", "box.x"], ["a", (2, "0.00"), 3], ["b", "#N/A"])
    )
    report = compositor.batch(SCENE, tmp_path / "t.xlsx", tmp_path)
    assert (report.drawn, [failure.row for failure in report.failures]) == (1, [3])
    stored = server.http.post("/v1/scenes", json=SCENE).headers["location"]
    good, bad = server.http.post(f"{stored}/rows", files={"f": data}).json()["rows"]
    assert good == {
        "data": None,
        "files": [],
        "row": 2,
        "name": "a",
        "overrides": {"price": {"text": "2.00"}, "box": {"x": 3}},
        "problem": None,
    }
    assert (bad["name"], "#N/A" in bad["problem"]) == ("b", True)
