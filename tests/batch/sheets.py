"""Workbooks for the tests: .xlsx by openpyxl and XlsxWriter, and .ods in LibreOffice's words."""

import io
import zipfile

import xlsxwriter
from openpyxl import Workbook

from compositor import InvalidInput, Settings
from compositor.batch.columns import Columns
from compositor.batch.rows import TableOptions, table_rows
from compositor.scene.parse import parse_scene
from compositor.templates.template import Template

SCENE = {"width": 64, "height": 32, "layers": [{"id": "price", "text": "?"}, {"id": "box", "fill": "blue"}]}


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


def written(fill, **options):
    """By XlsxWriter. `fill` gets the workbook and its first sheet."""
    with xlsxwriter.Workbook(file := io.BytesIO(), options) as book:
        fill(book, book.add_worksheet("Main"))
    return file.getvalue()


def zipped(parts, packing=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", packing, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(data, name, old, new):
    parts = parts_of(data)
    assert old.encode() in parts[name]
    return zipped(parts | {name: parts[name].replace(old.encode(), new.encode(), 1)})


def ods(rows, styles="", files=None, **other_sheets):
    """The first sheet has the style ta1."""
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style", "draw", "svg", "fo", "xlink")
    )
    sheets = "".join(
        f'<table:table table:name="{name}" table:style-name="ta{number}">{content}</table:table>'
        for number, (name, content) in enumerate(({"Main": rows} | other_sheets).items(), 1)
    )
    content = f"<office:document-content {spaces}>{styles}{sheets}</office:document-content>"
    return zipped({"content.xml": content} | (files or {}))


def cell(content, more="", columns=1):
    return f'<table:table-cell table:number-columns-repeated="{columns}" {more}>{content}</table:table-cell>'


def row(*cells, rows=1, more=""):
    """A cell is its XML, or what its one paragraph holds."""
    cells = (each if each.startswith("<table:") else cell(f"<text:p>{each}</text:p>") for each in cells)
    return f'<table:table-row table:number-rows-repeated="{rows}" {more}>{"".join(cells)}</table:table-row>'


def rows_of(data, name=None, **options):
    return table_rows(
        data,
        "t",
        Columns(Template(parse_scene(SCENE, Settings()), Settings()), None, name),
        TableOptions(**options),
    )


def results(data, field="price.text", **options):
    """That field of each row, or why the row fails."""
    layer, name = field.split(".")

    def result(row):
        try:
            return row.values().overrides[layer].get(name)
        except InvalidInput as error:
            return f"fails: {error}"

    return list(map(result, rows_of(data, **options).rows))
