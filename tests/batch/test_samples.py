"""A table's columns as variables, read with no scene."""

import datetime

import pytest

from tests.batch.sheets import written


def fill(book, sheet):
    sheet.write(0, 0, "Spring sale")
    sheet.write_row(1, 0, ["Price", "Until"])
    sheet.write(2, 0, 19.9, book.add_format({"num_format": "$0.00"}))
    sheet.write(2, 1, datetime.date(2027, 3, 31), book.add_format({"num_format": "d mmm yyyy"}))


@pytest.mark.parametrize(
    ("table", "data"),
    [
        (
            b"Name,Old price,zip,perks,new,Size (cm),blank\nLamp,,007,a,true,1,\n9,2.5,1,b|c|d|e|f|g|h|i,false,2,\n",
            {"name": "Lamp", "old_price": 2.5, "zip": "007", "perks": ["a"], "new": True, "blank": ""},
        ),
        (b"price;until\n1,5;2027-03-31\n", {"price": 1.5, "until": "2027-03-31"}),
        (b"Spring sale\nname,stars\nLamp,4\n", {"name": "Lamp", "stars": 4}),
        (b"perks\na|b\nc\n", {"perks": ["a", "b"]}),
        (b'{"seller": {"name": "Jo"}, "n": null}\n{"n": 2}', {"seller": {"name": "Jo"}, "n": 2}),
        (written(fill), {"price": 19.9, "until": "2027-03-31T00:00:00"}),
    ],
    ids=["types", "semicolons", "title", "one column", "lines", "workbook"],
)
def test_each_column_has_the_type_of_all_its_cells_and_then_fills_its_variable(server, table, data):
    assert server.http.post("/v1/columns", content=table).json() == {"data": data}
    scene = server.http.post("/v1/scenes", json={"width": 9, "height": 9, "data": data}).json()
    rows = server.http.post(f"/v1/scenes/{scene['id']}/rows", content=table).json()["rows"]
    assert {row["problem"] for row in rows} == {None}
    assert rows[0]["data"].keys() == data.keys()


@pytest.mark.parametrize(
    "table", [b" ", b"caf\xe9\n1\n", b'a,b\n"open,1\n', b'{"a": 1}\n[', b"PK\x03\x04 cut"]
)
def test_what_is_no_table_is_refused(server, table):
    assert server.http.post("/v1/columns", content=table).is_client_error
