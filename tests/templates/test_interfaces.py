"""One template through Python, the client, REST, links, variants, exports, batches and the commands."""

import datetime
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from compositor import Client, Compositor, Conflict, InvalidInput, on_processes
from compositor.cli import main
from tests.batch.project import files, pixel
from tests.batch.sheets import written
from tests.editor.driver import BROWSER, launched
from tests.service.pictures import GREEN, RED, at, decoded, png, solid

TEMPLATE = {
    "width": 120,
    "height": 60,
    "background": "white",
    "data": {"photo": "red.png", "name": "Sample", "price": 1, "perks": ["a"], "ends": "2027-01-31"},
    "layers": [
        {"id": "photo", "image": "red.png", "width": 20, "height": 20, "bind": {"image": "{{ photo }}"}},
        {
            "id": "name",
            "text": "",
            "y": 30,
            "width": 110,
            "size": 16,
            "max_lines": 1,
            "bind": {"text": "{{ name }}"},
        },
        {
            "id": "dot",
            "fill": "blue",
            "width": 4,
            "height": 4,
            "repeat": "perks",
            "bind": {"x": "{{ forloop.index | times: 30 }}"},
        },
    ],
    "sizes": {
        "own": {"width": 120, "height": 60},
        "tall": {"width": 120, "height": 90, "overrides": {"dot": {"y": 70}}},
    },
}
LONG = "A name that is <b>far</b> too long for its box"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """The template lies in a folder of its own, apart from the table and its files."""
    (tmp_path / "design").mkdir()
    (tmp_path / "design/red.png").write_bytes(png(solid(RED)))
    (tmp_path / "design/ad.json").write_text(json.dumps(TEMPLATE))
    (tmp_path / "green.png").write_bytes(png(solid(GREEN)))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["embedded", "client"])
def session(request, tmp_path):
    url = request.param == "client" and request.getfixturevalue("server").url
    with Client(url) if url else Compositor(data_dir=tmp_path / "data") as opened:
        yield opened


def green(**more):
    return {"photo": Path("green.png"), "name": "Mine", "perks": ["a", "b"]} | more


def test_every_call_takes_values_and_a_size(session):
    board, asked = session.create_scene("design/ad.json"), {"data": green(), "size": "tall"}
    assert at(board.render().array, 5, 5) == RED
    frame = session.render("design/ad.json", **asked).array
    assert (frame.shape[0], at(frame, 5, 5), at(frame, 61, 71)) == (90, GREEN, (0, 0, 255, 255))
    others = board.render(**asked), *session.render_many(["design/ad.json"], **asked)
    others += session.render_labelled("design/ad.json", **asked)[0], next(board.frames(**asked))
    assert all(np.array_equal(each.array, frame) for each in others)
    assert (
        board.pick(61, 71, **asked).layer == session.pick("design/ad.json", 61, 71, **asked).layer == "dot-2"
    )
    assert board.layout(**asked) == session.layout("design/ad.json", **asked)
    assert board.check(**asked) == [] and board.data_schema()["properties"].keys() == TEMPLATE["data"].keys()
    found = board.check({"name": {"color": "#eee"}}, data=green(name=LONG))
    assert [each.kind for each in found] == ["truncated", "contrast"]
    assert session.check("design/ad.json", data=green(name=LONG)) == found[:1]
    assert not board.pick_to_front(31, 1).raised


def test_variants_have_their_findings(session):
    board = session.create_scene("design/ad.json")
    found = board.save_variants("all.zip", rows={"a": green(), "b": green(name=LONG)}, size="all")
    assert {name: [each.kind for each in own] for name, own in found.items()} == {
        "b-own.png": ["truncated"],
        "b-tall.png": ["truncated"],
    }
    with zipfile.ZipFile("all.zip") as archive:
        assert archive.namelist() == ["a-own.png", "a-tall.png", "b-own.png", "b-tall.png"]
        assert at(decoded(archive.read("a-tall.png")), 5, 5) == GREEN


def test_a_zip_holds_the_template_with_its_samples_files(session):
    session.create_scene("design/ad.json").export("ad.zip")
    Path("design/red.png").unlink()
    assert at(session.render("ad.zip").array, 5, 5) == RED
    assert at(session.render("ad.zip", data=green(), size="tall").array, 5, 5) == GREEN


def test_rest_and_links(server):
    with Client(server.url) as client:
        board, http = client.create_scene("design/ad.json"), server.http
        Path("own.png").write_bytes(png(solid((1, 254, 3, 255))))
        link = board.link(data=green(photo=Path("own.png")), size="tall")
        with pytest.raises(Conflict):
            client.delete_asset(client.upload("own.png").id)
        assert at(decoded(http.get(link).content), 5, 5) == (1, 254, 3, 255)
        values = {"photo": client.upload("green.png").id, "name": LONG}
    path = f"/v1/scenes/{board.id}"
    reply = http.post(f"{path}/image?size=tall", json={"data": values})
    assert [each["kind"] for each in json.loads(reply.headers["compositor-findings"])] == ["truncated"]
    assert (
        http.get(f"{path}/image", params={"size": "tall", "data": json.dumps(values)}).content
        == reply.content
    )
    assert http.get(f"{path}/data-schema").json()["properties"]["price"]["type"] == ["number", "null"]
    (row,) = http.post(f"{path}/rows", content="name,price,perks\nA,2.5,x|y\n").json()["rows"]
    assert row["data"] == {"photo": None, "name": "A", "price": 2.5, "perks": ["x", "y"], "ends": None}
    own = str(Path("own.png").resolve())
    assert "opens no paths" in http.post(f"{path}/image", json={"data": {"photo": own}}).json()["cause"]
    made = {
        "data": values | {"name": own[:-4]},
        "overrides": {"photo": {"bind": {"image": "{{ name }}.png"}}},
    }
    assert "opens no paths" in http.post(f"{path}/image", json=made).json()["cause"]
    typo = http.patch(f"{path}/layers/name", json={"bind": {"text": "{{ nam }}"}})
    assert (typo.status_code, typo.json()["field"]) == (422, "bind.text")


TABLE = f"""File;Name;Price;Photo;Perks;name.color
a;Short;1,5;green.png;"x\ny\nz";
b;{LONG};2;green.png;;#ddd
c;;x;green.png;;
d;;1;;;
"""


@pytest.mark.parametrize("executor", [None, 1])
def test_a_batch_fills_variables_and_remembers_its_findings(session, executor):
    Path("rows.csv").write_text(TABLE)
    for drawn, kept in (4, 0), (0, 4):
        report = session.batch(
            "design/ad.json", "rows.csv", "out", size="all", executor=executor and on_processes(1)
        )
        assert (report.drawn, report.kept, report.ignored) == (drawn, kept, [])
        assert [(each.row, each.error.field) for each in report.failures] == [(4, "data.price"), (5, "image")]
        assert [(each.row, each.file_name, each.kind, each.layer) for each in report.findings] == [
            (3, name, "truncated", "name") for name in ("b-own.png", "b-tall.png")
        ]
    assert files() == ["a-own.png", "a-tall.png", "b-own.png", "b-tall.png"]
    assert (pixel("a-tall.png", 5, 5), pixel("a-tall.png", 91, 71)) == (GREEN, (0, 0, 255, 255))
    assert pixel("b-own.png", 31, 1) == (255, 255, 255, 255)  # Not the sample's perk.


def test_a_workbooks_dates_links_and_shared_values(compositor):
    def fill(book, sheet):
        sheet.write_row(0, 0, ["ends", "page", "off"])
        sheet.write_datetime(1, 0, datetime.date(2027, 2, 1), book.add_format({"num_format": "d/m/yy"}))
        sheet.write_url(1, 1, "https://example.com/a", string="Shop")
        sheet.write_number(1, 2, 0.254, book.add_format({"num_format": "0%"}))

    Path("rows.xlsx").write_bytes(written(fill))
    words = {"text": "", "size": 12, "bind": {"text": "{{ ends | date }} {{ off }} {{ shop }}"}}
    code = {"qr": "", "y": 20, "bind": {"qr": "{{ page }}"}}
    samples = {"ends": "2027-01-31", "page": "", "off": 0, "shop": "Sample"}
    canvas = {"width": 160, "height": 160}
    compositor.batch(
        canvas | {"data": samples, "layers": [words, code]}, "rows.xlsx", "out", data={"shop": "Mine"}
    )
    expected = [{"text": "Feb 1, 2027 0.254 Mine", "size": 12}, {"qr": "https://example.com/a", "y": 20}]
    assert np.array_equal(
        Image.open("out/00001.png").convert("RGBA"), compositor.render(canvas | {"layers": expected}).array
    )


def test_a_binding_may_make_a_files_name_which_is_never_written_over(compositor):
    photo = {"image": "design/red.png", "bind": {"image": "{{ sku }}.png"}}
    template = {"width": 9, "height": 9, "data": {"sku": "design/red"}, "layers": [photo]}
    assert compositor.batch(template, [{"sku": "green"}], "out").drawn == 1 and pixel("00001.png") == GREEN
    before = Path("green.png").read_bytes()
    report = compositor.batch(template, [{"sku": "green", "file": "green"}], ".", overwrite=True)
    assert (
        "one of this batch's inputs" in str(report.failures[0]) and Path("green.png").read_bytes() == before
    )


def test_a_misspelt_variable_stops_a_batch_before_its_first_row(compositor):
    template = {"width": 9, "height": 9, "data": {"name": ""}, "layers": [{"text": "", "when": "nmae"}]}
    with pytest.raises(InvalidInput, match="did you mean 'name'"):
        compositor.batch(template, [{"name": "a"}], "out")
    assert not Path("out").exists()


def test_the_commands(capsys):
    assert (
        main(
            ["render", "design/ad.json", "-o", "ad.png", "--size", "all", "--data", '{"photo": "green.png"}']
        )
        == 0
    )
    assert at(decoded(Path("ad-tall.png").read_bytes()), 5, 5) == GREEN and Path("ad-own.png").exists()
    assert main(["check", "design/ad.json", "--size", "all"]) == 0
    capsys.readouterr()
    assert (
        main(
            ["check", "design/ad.json", "--json", "--data", json.dumps({"photo": "green.png", "name": LONG})]
        )
        == 1
    )
    assert [each["kind"] for each in json.loads(capsys.readouterr().out)] == ["truncated"]
    Path("rows.csv").write_text(f"name,photo\n{LONG},green.png\n")
    assert [
        main(["batch", "design/ad.json", "rows.csv", "-o", "out", *more]) for more in ([], ["--check"])
    ] == [0, 1]
    assert capsys.readouterr().err.count("row 2 (00001.png): layer 'name': truncated") == 2


def test_a_review_has_failures_and_findings_first(compositor):
    Path("rows.csv").write_text(
        TABLE.replace("\nb;", "\nb #1 & co;").replace(";x;green", ";<script>alert(1)</script>;green")
    )
    compositor.batch("design/ad.json", "rows.csv", "out", check=True, review=True, scale=2)
    with launched(BROWSER) as browser:
        page = browser.new_page()
        page.goto(Path("out/review.html").absolute().as_uri())
        assert page.locator("h2").all_inner_texts() == [
            "Rows that failed: 2",
            "Pictures with findings: 1",
            "Pictures with no findings: 1",
        ]
        assert "<script>alert(1)" in page.inner_text("ul") and not page.locator("script").count()
        assert page.eval_on_selector_all("img", "all => all.map(each => each.naturalWidth)") == [240, 240]
        shot = np.asarray(Image.open(io.BytesIO(page.locator("a").first.screenshot())).convert("RGB"), int)
    is_box, is_photo = (abs(shot - color).sum(-1) < 30 for color in ((229, 0, 45), GREEN[:3]))
    (top, *_), side = is_photo.any(1).nonzero()[0], is_photo.any(1).sum()
    assert (is_box.any(1).nonzero()[0][0] - top) / side == pytest.approx(32 / 20, abs=0.15)
    Path("out/review.html").write_text("Mine")
    with pytest.raises(Conflict, match="changed since"):
        compositor.batch("design/ad.json", "rows.csv", "out", review=True)
