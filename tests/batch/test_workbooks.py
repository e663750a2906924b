"""Rows from .xlsx and .ods files. LibreOffice, where it is installed, says what a sheet shows."""

import csv
import io
import random
import shutil
import subprocess
import zipfile
from datetime import date, datetime, time, timedelta

import pytest
from openpyxl import Workbook

from compositor import InvalidInput, LimitExceeded, Settings, Unreadable
from compositor.batch.columns import Columns
from compositor.batch.rows import TableOptions, table_rows
from compositor.batch.workbooks import read_sheets
from compositor.scene.parse import parse_scene

SCENE = {"width": 64, "height": 32, "layers": [{"id": "price", "text": "?"}, {"id": "box", "fill": "blue"}]}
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


def xlsx(*rows, **other_sheets):
    """A cell is a value, or a value and its format code."""
    book, file = Workbook(), io.BytesIO()
    for title, lines in (other_sheets | {"Main": rows}).items():
        sheet = book.create_sheet(title)
        for number, line in enumerate(lines, 1):
            for column, cell in enumerate(line, 1):
                value, code = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(number, column, value)
                written.number_format = code or written.number_format
    book.save(file)
    return file.getvalue()


def ods(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><table:table>{rows}</table:table></office:document-content>",
        )
    return file.getvalue()


def rows_of(data, **options):
    return table_rows(data, "t", Columns(parse_scene(SCENE, Settings()), None, None), TableOptions(**options))


def shown(data, locale="en-US"):
    return [cells[0] for _, cells in read_sheets(data, "t", locale)["Main"]]


@pytest.mark.parametrize(
    ("cell", "text"),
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
    ],
)
def test_a_cell_reads_as_it_is_shown(cell, text):
    assert shown(xlsx([cell])) == [text]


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
    (tmp_path / "t.xlsx").write_bytes(data := xlsx(*([cell] for cell in cells)))
    for kind in "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true,false,false,2", "ods":
        command = [
            "soffice",
            f"-env:UserInstallation={tmp_path.as_uri()}/profile",
            "--convert-to",
            kind,
            "t.xlsx",
        ]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    expected = [cell for (cell,) in csv.reader((tmp_path / "t-Main.csv").read_text().splitlines())]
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
    (row,) = rows.rows
    assert (row.number, row.name(), rows.ignored) == (4, "007", ["sheet Notes", "note"])
    assert row.overrides() == {
        "price": {"text": "5.00 €"},
        "box": {"x": 1234.56, "opacity": 0.125, "visible": "FALSE"},
    }
    assert [each.overrides() for each in rows_of(data, sheet="Notes").rows] == [{"price": {"text": "x"}}]


@pytest.mark.parametrize(("cell", "words"), [("#DIV/0!", "shows #DIV/0!"), ("=1+1", "no result yet")])
def test_a_cell_with_no_value_fails_its_row(cell, words):
    bad, good = rows_of(xlsx(["price", "box.x"], [cell, 1], [(None, "0.00"), 1])).rows
    with pytest.raises(InvalidInput, match=words):
        bad.overrides()
    assert good.overrides()["price"] == {"text": ""}


def test_repeats_blanks_and_comments_in_ods():
    def row(content, rows=1, columns=1):
        cell = f'<table:table-cell table:number-columns-repeated="{columns}">{content}</table:table-cell>'
        return f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'

    text = "<office:annotation><text:p>no</text:p></office:annotation>"
    text += '<text:p>a<text:s text:c="2"/><text:span>b</text:span></text:p><text:p>c</text:p>'
    data = ods(row("<text:p>price</text:p>") + row("", 5, 16384) + row(text, 2) + row("", 10**6, 16384))
    assert [(each.number, each.overrides()["price"]["text"]) for each in rows_of(data).rows] == [
        (7, "a  b\nc"),
        (8, "a  b\nc"),
    ]
    with pytest.raises(LimitExceeded, match="cells"):
        rows_of(ods(row(text, 10**6, 16384)))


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
        "row": 2,
        "name": "a",
        "overrides": {"price": {"text": "2.00"}, "box": {"x": 3}},
        "problem": None,
    }
    assert (bad["name"], "#N/A" in bad["problem"]) == ("b", True)
