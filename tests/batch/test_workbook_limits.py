"""A workbook that is past a limit is refused before much of it is parsed or kept, whatever its shape."""

import tracemalloc
import zipfile

import pytest

from compositor import LimitExceeded, Unreadable
from tests.batch.sheets import SCENE, cell, ods, parts_of, rewritten, row, rows_of, written, xlsx, zipped

SHEET = "xl/worksheets/sheet1.xml"


def excel(part, before, addition):
    data = written(lambda _, sheet: sheet.write_column(0, 0, ["price", "a"]))
    return rewritten(data, part, before, addition + before)


def sheet_rows(rows):
    return excel(SHEET, "</sheetData>", rows)


def long_string():
    data = sheet_rows('<row><c t="s"><v>1</v></c></row>' * 1000)
    return rewritten(data, "xl/sharedStrings.xml", "<t>a", "<t>" + "a" * 10**6)


def merged_ranges():
    data = sheet_rows('<row r="9999"><c r="ZZ9999"><v>1</v></c></row>')
    return rewritten(data, SHEET, "<pageMargins", '<mergeCell ref="A1:XFD1048576"/>' * 100 + "<pageMargins")


SHAPES = {
    "paragraphs": lambda: ods(row(cell("<p/>" * 25_000_000))),
    "paragraphs in one row": lambda: ods(row(cell("<p/>" * 1_000_000))),
    "nesting": lambda: ods("<a>" * 1_000_000 + "</a>" * 1_000_000),
    "one long attribute": lambda: ods(row("a", more=f'a="{"a" * 2**25}"')),
    "repeated rows": lambda: ods(row("price", rows=10**7)),
    "repeated texts": lambda: ods(row("price") + row("a" * 10**6, rows=5000)),
    "repeated spaces": lambda: ods(row('a<text:s text:c="4000000000"/>b')),
    "cells": lambda: sheet_rows(f"<row>{'<c/>' * 1000}</row>" * 21_000),
    "far cells": lambda: sheet_rows('<row><c r="XFD1"><v>1</v></c></row>' * 1300),
    "shared strings": lambda: excel("xl/sharedStrings.xml", "</sst>", "<si/>" * 21_000_000),
    "one long string, shared": long_string,
    "styles": lambda: excel("xl/styles.xml", "</cellXfs>", "<xf/>" * 21_000_000),
    "merged ranges": merged_ranges,
    "one sheet under many names": lambda: rewritten(
        sheet_rows("<row/>" * 100_000),
        "xl/workbook.xml",
        "</sheets>",
        "".join(f'<sheet name="{n}" sheetId="1" r:id="rId1"/>' for n in range(300)) + "</sheets>",
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_refusal_takes_little_memory(shape):
    data = SHAPES[shape]()
    tracemalloc.start()
    try:
        with pytest.raises(LimitExceeded):
            rows_of(data)
        assert tracemalloc.get_traced_memory()[1] < 64 * 2**20
    finally:
        tracemalloc.stop()


def test_tags_are_counted_before_any_is_parsed():
    with pytest.raises(LimitExceeded, match="20,000,000 XML tags"):
        rows_of(ods("<not well formed>" + "<p/>" * 25_000_000))


def test_what_could_unfold_without_a_bound_is_refused():
    parts = parts_of(ods(row("price") + row("&a;")))
    entities = {"content.xml": b'<!DOCTYPE d [<!ENTITY a "b">]>' + parts["content.xml"]}
    for data in zipped(entities), zipped(parts_of(xlsx(["price"], ["a"])), zipfile.ZIP_BZIP2):
        with pytest.raises(Unreadable, match=r"DOCTYPE|deflate"):
            rows_of(data)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ods("<p/>" * 3_000_000), "2,000,000 XML tags"),
        # What follows the rows is damaged, so these are refused in other words if they are read to the end.
        (lambda: sheet_rows("<row><c><v>1</v></c></row>" * 20_000 + "<"), "10,000 rows"),
        (lambda: b"price\n" + b"a\n" * 20_000 + b'"', "10,000 rows"),
    ],
    ids=["tags", "rows", "CSV"],
)
def test_the_service_reads_no_more_than_its_rows_need(server, make, words):
    stored = server.http.post("/v1/scenes", json=SCENE).headers["location"]
    reply = server.http.post(f"{stored}/rows", content=make())
    assert reply.status_code == 422 and words in reply.text and "max_variants" in reply.text


def test_the_service_unpacks_only_so_many_pictures(server):
    frame = cell('<draw:frame><draw:image xlink:href="big"/></draw:frame>')
    data = ods(row("box.image") + row(frame) * 300, files={"big": bytes(33_000_000)})
    stored = server.http.post("/v1/scenes", json=SCENE).headers["location"]
    first, *others = server.http.post(f"{stored}/rows", content=data).json()["rows"]
    assert first["problem"] is None and all("bytes of pictures" in each["problem"] for each in others)
