"""Cells that lead to something else than they show: links and pictures."""

import io

import pytest
from PIL import Image

from tests.batch.sheets import SCENE, cell, ods, results, rewritten, row, rows_of, written, xlsx

URL = "https://shop.example/p?a=1%202#top"


def png(color):
    Image.new("RGB", (16, 12), color).save(file := io.BytesIO(), "png")
    return file.getvalue()


RED, BLUE = png("red"), png("blue")


def placed(sheet, place, picture):
    sheet.embed_image(place, "p.png", {"image_data": io.BytesIO(picture), "description": "A lamp"})


def floating(sheet, place, picture, **options):
    sheet.insert_image(place, "p.png", {"image_data": io.BytesIO(picture), **options})


def link(address, words="Shop now"):
    return f'<text:a xlink:href="{address}">{words}</text:a>'


def linked(title, address, words="Shop now"):
    def fill(book, sheet):
        sheet.write(0, 0, title)
        sheet.write_url(1, 0, address, string=words)

    return written(fill)


@pytest.mark.parametrize(
    ("field", "expected"),
    [("price.qr", URL), ("box.image", URL), ("box.mask.image", {"image": URL}), ("price.text", "Shop now")],
)
def test_codes_and_files_follow_a_link_and_texts_do_not(field, expected):
    def by_formula(book, sheet):
        sheet.write(0, 0, field)
        sheet.write_formula(1, 0, f'=HYPERLINK("{URL}","Shop now")', None, "Shop now")

    formula = cell("<text:p>Shop now</text:p>", f"""table:formula='of:=HYPERLINK("{URL}";"Shop now")'""")
    in_ods = (ods(row(field) + row(each)) for each in (link(URL), formula))
    for data in linked(field, URL), written(by_formula), *in_ods:
        assert results(data, field.replace("mask.image", "mask")) == [expected]


def test_a_file_is_named_by_what_a_link_shows():
    assert [each.name() for each in rows_of(linked("price.qr", URL), "{price.qr}").rows] == ["Shop now"]


def test_links_to_files_and_to_places_in_the_workbook():
    assert results(linked("box.image", r"external:art\a b.png"), "box.image") == [r"art\a b.png"]
    assert results(linked("box.image", r"external:C:\art\a.png"), "box.image") == [r"C:\art\a.png"]
    assert results(linked("price.qr", "internal:Main!A1"), "price.qr") == ["Shop now"]
    links = map(link, ["../art/a%20b.png", "file:///art/a.png", "#Main.A1"])
    data = ods(row("box.image") + "".join(map(row, links)))
    assert results(data, "box.image") == ["art/a b.png", "/art/a.png", "Shop now"]


def test_a_formula_may_join_its_address_of_cells_and_be_filled_down():
    formula = '=HYPERLINK($C$1 & "p/""" & B2, "Buy")'
    data = xlsx(["price.qr", "sku", "https://shop.example/"], [formula, (7, "000")], ["=1", "b"])
    data = rewritten(data, "xl/worksheets/sheet2.xml", "<f>", '<f t="shared" ref="A2:A3" si="0">')
    data = rewritten(data, "xl/worksheets/sheet2.xml", "<f>1</f>", '<f t="shared" si="0"/>')
    assert results(data, "price.qr") == ['https://shop.example/p/"7', 'https://shop.example/p/"b']
    assert results(xlsx(["box.image"], [f'=_xlfn.IMAGE("{URL}")']), "box.image") == [URL]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (xlsx(["price.qr"], ['=HYPERLINK(LOWER(B2),"Buy")']), "cannot be worked out"),
        (xlsx(["price.qr"], ['=IF(B2,HYPERLINK("a:b","Buy"),"")']), "cannot be worked out"),
        (
            linked("price.qr", URL, "https://shop.example/new"),
            "shows 'https://shop.example/new' but links to",
        ),
        (ods(row("price.qr") + row(link(URL) + link("https://other.example"))), "several links"),
    ],
    ids=["a function", "a condition", "an old link", "two links"],
)
def test_a_link_that_is_in_doubt_fails_its_row(data, words):
    assert words in results(data, "price.qr")[0]


def catalogue(put=placed):
    def fill(book, sheet):
        sheet.write_row(0, 0, ["file", "box.image"])
        sheet.write_column(1, 0, "abc")
        for place, picture in ("B2", RED), ("B3", BLUE), ("B4", RED):
            put(sheet, place, picture)

    return written(fill)


def frame(name, more='svg:y="0in"'):
    return cell(
        f'<draw:frame svg:height="1cm" {more}><draw:image xlink:href="Pictures/{name}"/></draw:frame>'
    )


def ods_catalogue(*frames, styles=""):
    return ods(row("box.image") + "".join(map(row, frames)), styles, {"Pictures/r": RED, "Pictures/b": BLUE})


@pytest.mark.parametrize(
    "data",
    [catalogue(placed), catalogue(floating), ods_catalogue(*map(frame, "rbr"))],
    ids=["placed", "floating", "ods"],
)
def test_a_picture_in_a_cell_is_the_image(data):
    assert results(data, "box.image") == [RED, BLUE, RED]


def test_a_picture_is_no_text_and_one_that_floats_elsewhere_only_adorns():
    def fill(book, sheet):
        sheet.write_row(0, 0, ["price", "box.image"])
        sheet.write_column(1, 1, ["a.png", "b.png"])
        placed(sheet, "A2", RED)
        for place in "A3", "B3", "A9", "B1":
            floating(sheet, place, BLUE)

    bad, good = results(written(fill), "box.image")
    assert "holds a picture" in bad and good == "b.png"


def test_a_floating_picture_that_is_in_doubt_fails_its_row():
    def fill(book, sheet):
        sheet.write(0, 0, "box.image")
        floating(sheet, "A2", RED)
        floating(sheet, "A3", RED, y_offset=18)
        floating(sheet, "A5", RED)
        floating(sheet, "A5", BLUE)
        floating(sheet, "A6", BLUE, y_offset=7)

    crop = '<a:srcRect l="20000"/><a:stretch>'
    *bad, good = results(
        rewritten(written(fill), "xl/drawings/drawing1.xml", "<a:stretch>", crop), "box.image"
    )
    clip = '<style:graphic-properties fo:clip="rect(0cm, 1cm, 0cm, 0cm)"/>'
    styles = f'<style:style style:name="gr1">{clip}</style:style>'
    frames = frame("r", 'draw:style-name="gr1"'), frame("r", 'svg:y="9mm"')
    bad += results(ods_catalogue(*frames, styles=styles), "box.image")
    causes = ["cropped", "row below", "several", "cropped", "row below"]
    assert all(cause in each for cause, each in zip(causes, bad, strict=True)) and good == BLUE


def test_pictures_in_cells_are_drawn_by_a_batch_and_over_rest(compositor, server, tmp_path):
    scene = SCENE | {"layers": [{"id": "box", "image": BLUE}]}
    (tmp_path / "t.xlsx").write_bytes(catalogue())
    assert compositor.batch(scene, tmp_path / "t.xlsx", tmp_path / "out").drawn == 3
    colors = [Image.open(tmp_path / f"out/{name}.png").getpixel((4, 4))[:3] for name in "abc"]
    assert colors == [(255, 0, 0), (0, 0, 255), (255, 0, 0)]

    asset = server.http.post("/v1/assets", content=BLUE).json()["id"]
    stored = server.http.post("/v1/scenes", json=SCENE | {"layers": [{"id": "box", "image": asset}]})
    first = server.http.post(f"{stored.headers['location']}/rows", content=catalogue()).json()["rows"][0]
    picture = server.http.post(f"{stored.headers['location']}/image", json={"overrides": first["overrides"]})
    assert Image.open(io.BytesIO(picture.content)).getpixel((4, 4))[:3] == (255, 0, 0)
