"""However a table was saved, it gives the overrides of a clean one or a message that names the cause."""

import csv
import io
import json
import random

import numpy as np
import pytest

from compositor import CompositorError, InvalidInput, Scene, Settings
from compositor.batch.columns import Columns
from compositor.batch.rows import TableOptions, read_rows
from compositor.batch.sources import locator
from compositor.encode.filenames import FileNames
from compositor.templates.template import Template

SCENE = Scene(
    layers=[
        {"id": "photo", "image": "a.png"},
        {"id": "title", "text": "A title"},
        {"id": "logo.png", "image": "b.png"},
    ]
)
CLEAN = """file,title.text,photo.image,photo.opacity,photo.x
one,"Größe, €5",art/a.png,0.5,1200.5
two,"Say ""hi""; go",art/b.png,1,-3
"""
SEMICOLONS = """file;title.text;photo.image;photo.opacity;photo.x
one;Größe, €5;art/a.png;0,5;1200,5
two;"Say ""hi""; go";art/b.png;1;-3
"""
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def rows_of(tmp_path):
    def rows_of(table, name=None, encoding=None):
        (tmp_path / "table").write_bytes(table if isinstance(table, bytes) else table.encode())
        columns = Columns(Template(SCENE, Settings()), locator(tmp_path / "table"), name)
        return read_rows(tmp_path / "table", columns, TableOptions(encoding=encoding))

    return rows_of


@pytest.fixture
def read(rows_of):
    return lambda table, **options: [
        (row.name(), row.values().overrides) for row in rows_of(table, **options).rows
    ]


@pytest.fixture
def expected(tmp_path):
    photos = (
        {"image": tmp_path / "art/a.png", "opacity": 0.5, "x": 1200.5},
        {"image": tmp_path / "art/b.png", "opacity": 1, "x": -3},
    )
    return [
        ("one", {"title": {"text": "Größe, €5"}, "photo": photos[0]}),
        ("two", {"title": {"text": 'Say "hi"; go'}, "photo": photos[1]}),
    ]


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "thousands": SEMICOLONS.replace("1200,5", "1.200,50"),
    "thousands by spaces": SEMICOLONS.replace("1200,5", "1\xa0200,5").replace("-3", "−3"),
    "English thousands": CLEAN.replace("1200.5", '"1,200.50"'),
    "percentages": CLEAN.replace(",0.5,", ",50%,").replace(",1,", ",100 %,"),
    "a sep line": "sep=;\n" + SEMICOLONS,
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r"),
    "Unicode text": SEMICOLONS.replace(";", "\t").replace('"\t go', '"; go').encode("utf-16"),
    "empty rows": f"\n,,,,\n{HEADER}\n\n , ,,,\n{BODY},,,,\n\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "a title": 'Cards for May;;;;\n"Made on 3.5., by the shop"\n\n' + SEMICOLONS,
    "a title that is a layer's id": "Title,,,,\n" + CLEAN,
    "a title with a stray quote": '"Best" of May\n' + CLEAN,
    "other letter case": f"{HEADER.upper()}\n{BODY}",
    "spaces": CLEAN.replace(HEADER, HEADER.title().replace(",", " , ")).replace(",art", ",  art"),
    "backslashes": CLEAN.replace("art/", "art\\"),
    "ids alone": CLEAN.replace("title.text", "Title").replace("photo.image", "photo"),
    "two joined tables": f"{HEADER}\n".join(["", *BODY.splitlines(keepends=True)]),
    "a Markdown fence": f"```csv\n{CLEAN}```\n",
    "full-width digits": CLEAN.replace("0.5", "０．５"),
    "no last line end": CLEAN.strip(),
}


@pytest.mark.parametrize("how", SAVED)
def test_every_way_to_save_a_table_reads_the_same(read, expected, how):
    assert read(SAVED[how]) == expected


def test_a_windows_code_page_has_to_be_named(read, expected):
    with pytest.raises(CompositorError, match=r"line 2 .* not UTF-8.*--encoding cp1252"):
        read(SEMICOLONS.encode("cp1252"))
    assert read(SEMICOLONS.encode("cp1252"), encoding="cp1252") == expected


def test_json_lines_may_be_flat_or_nested(read, expected):
    flat = {
        "file": "one",
        "title": "Größe, €5",
        "photo.image": "art/a.png",
        "photo.opacity": "0.5",
        "photo.x": 1200.5,
    }
    nested = {
        "file": "two",
        "title": {"text": 'Say "hi"; go'},
        "photo": {"image": "art/b.png", "opacity": 1, "x": -3},
    }
    assert read(f"{json.dumps(flat)}\r\n\r\n{json.dumps(nested)}".encode("utf-8-sig")) == expected


def test_any_text_comes_through_any_dialect(read):
    dice = random.Random(1)
    for _ in range(100):
        texts = ["a" + "".join(dice.choices(",;\t|\"\n '{}<b>=é日\u2028", k=6)) + "z" for _ in range(3)]
        table, extra = io.StringIO(), ["note"] * dice.randrange(2)
        writer = csv.writer(table, delimiter=dice.choice(",;\t|"), quoting=dice.choice([0, 1]))
        writer.writerows([text, *extra] for text in ["title.text", *texts])
        assert [overrides["title"]["text"] for _, overrides in read(table.getvalue())] == texts


def test_cells_become_what_their_fields_take(read):
    header = (
        "title.text,title.visible,title.Line Height,title.align,title.shadow.x,logo.png.focus,title.label"
    )
    ((name, overrides),) = read(f'{header}\n007,FALSCH,120%,Center,3,"[0, 1]",12')
    title = {"visible": False, "line_height": 1.2, "align": "center", "shadow": {"x": 3}, "label": "12"}
    assert (name, overrides) == ("00001", {"title": {"text": "007", **title}, "logo.png": {"focus": [0, 1]}})


def test_an_empty_cell_keeps_the_scenes_value_but_never_its_placeholder_text(read):
    assert read("file,title.text,photo.x\na,,\nb") == [
        (name, {"title": {"text": ""}, "photo": {}}) for name in "ab"
    ]


def test_percentages_and_codes(read):
    ((_, overrides),) = read("photo.width;photo.opacity;title.qr;title.fill_opacity\n12,5 %;50%;[007];25%")
    assert overrides == {
        "photo": {"width": "12.5%", "opacity": 0.5},
        "title": {"qr": "[007]", "fill_opacity": 0.25},
    }


def test_values_as_pandas_gives_them():
    record = {"title.text": np.int64(7), "photo.x": np.float32(2), "photo.y": float("nan")}
    (row,) = read_rows([record], Columns(Template(SCENE, Settings()), locator([]), None), TableOptions()).rows
    assert row.values().overrides == {"title": {"text": "7"}, "photo": {"x": 2}}


@pytest.mark.parametrize(
    ("table", "x"),
    [
        ("photo.x,photo.y\n1.250,1", 1.25),
        ("photo.x;photo.y\n1.250;0,5", 1250),
        ("photo.x;photo.y\n1,250;0,5", 1.25),
    ],
)
def test_a_tables_other_numbers_settle_an_ambiguous_one(read, table, x):
    assert read(table)[0][1]["photo"]["x"] == x


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("photo.x;photo.y\n1.250;1", "'photo', field 'x'.*decimal or thousands: write 1.2500 or 1250"),
        ("title.text,photo.x\nHello, you,3", "'3' lies past the last column"),
        ('title.text,photo.x\na,1\n"b,2\nc,3', "row 3 has a quote that is not closed"),
        ("titel.text,photo.x\na,1", "no such layer; did you mean 'title'"),
        ("title.colour\nred", "no field 'colour'; did you mean 'color'"),
        ("title,Title.Text\na,b", "'title' and 'Title.Text' mean the same"),
        ("name,price\na,1", "no column names a layer.*photo.image, title.text"),
        ("title.text\n\n", "has no rows"),
        (" \n", "is empty"),
        pytest.param("title" + "," * 20_000 + "\na", "more than 16,384 columns", id="wide"),
        (b"PK\3\4\x14\0", "cannot be read as .xlsx"),
        ('[{"title": "a"}]', "JSON array"),
        ('{"title": "a"}\n{"title": }', "not one JSON object"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(read, table, message):
    with pytest.raises(CompositorError, match=message):
        read(table)


@pytest.mark.parametrize(
    ("table", "texts"),
    [
        ("title,note\na,x\ntitle,photo\nb,x", ["a", "title", "b"]),
        ("title,note\nPhoto,Title\nb,x", ["Photo", "b"]),
        ("Cards\n\ntitle;note\na;x\n\nPhoto;Title", ["a", "Photo"]),
        ("title\na\ntitle,photo\nb", ["a", "title,photo", "b"]),
        ("title.text,note\na,x\ntitle.text,photo.x", ["a", "title.text"]),
        (",title\n,a\n,title", ["a", "title"]),
        ("Title,Spring,2024\nfile,title,note\na,Mug,9", ["Mug"]),
        ("Goods,Photo,Photo\nfile,title,note\na,Mug,9", ["Mug"]),
        ("title,note\n\na,x", ["a"]),
        ("Exported by,Ann\nsku,title\n1,Mug", ["Mug"]),
    ],
)
def test_the_first_header_is_the_header(read, table, texts):
    assert [overrides["title"]["text"] for _, overrides in read(table)] == texts


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("Title,May\nBy,Ann\ntitle.text,photo.x\na,1", "row 1 or row 3 could be the header"),
        ("Title\nMay\ntitle,photo\nb,b.png", "row 1 or row 3 could be the header"),
        ("name,kind\na,x\nb,Title\nc,x", "row 3 is the first that names a layer"),
        ("Title,Spring sale\n\nsku,title\n1,Mug", "row 1 or row 3 could be the header"),
        ("sku,title\n1,Mug\nfile,title\nb,Cup", "row 1 or row 3 could be the header"),
        ("name\na\nTitle\nb", "row 3 is the first that names a layer"),
        ("titel.text,note\na,x\nb,Title\nc,x", "did you mean 'title'"),
    ],
)
def test_no_rows_vanish_above_a_row_that_looks_like_a_header(read, table, message):
    with pytest.raises(InvalidInput, match=message):
        read(table)


def test_rows_have_the_numbers_that_a_spreadsheet_shows(rows_of):
    rows = rows_of('Cards\n\ntitle.text,No.\n"two\nlines",1\n\nlast,2')
    assert ([row.number for row in rows.rows], rows.total, rows.ignored) == ([4, 6], 2, ["No."])


@pytest.mark.parametrize(
    ("name", "named"), [(None, [True, False]), ("{sku}-{n}", [False, True]), ("card-{n}", [False, False])]
)
def test_a_row_knows_whether_its_cells_name_it(rows_of, name, named):
    assert [row.named() for row in rows_of("file,SKU,title\na,,x\n,7,y", name).rows] == named


def test_a_pattern_names_files_after_any_columns(read):
    assert read("SKU,title.text\nA7,{n}", name="{sku}-{title.text}-{n}")[0][0] == "A7-{n}-00001"
    with pytest.raises(InvalidInput, match="no column 'code'"):
        read("SKU,title.text\nA7,x", name="{code}")


@pytest.mark.parametrize(
    "wanted",
    [
        "../../up",
        "/etc/motd",
        "..\\up",
        "C:\\up",
        "a/../../b",
        ".compositor-batch.db",
        "CON",
        "a\0\nb",
        "é" * 999,
    ],
)
def test_a_name_stays_in_its_folder(wanted):
    name = FileNames(None, "row").take(wanted, 1)
    assert not set(name) & set("/\\:\0\n") and name[0] != "." and name != "CON.png"
    assert len(name.encode()) <= 255 and name.endswith(".png")


def test_suffixes_and_repeats():
    names = FileNames(None, "row")
    assert [names.take(each, 1) for each in ("a.JPG", "v1.2")] == ["a.jpg", "v1.2.png"]
    assert FileNames("webp", "row").take("a.png", 1) == "a.webp"
    for wanted, message in ("A.png", "row 1 has taken"), ("..", "does not make a file name"):
        with pytest.raises(InvalidInput, match=message):
            names.take(wanted, 2)
