"""Finding fonts on a made-up machine, and keeping those that a scene has used."""

import io
import json
import os
import zipfile

import numpy as np
import platformdirs
import pytest
from fontTools.ttLib import TTFont
from PIL import Image

from compositor import Client, Compositor, Conflict, InvalidInput, Unavailable
from compositor.assets.source import asset_id
from compositor.text.fonts import BUILT_IN_FONT, index, installed
from tests.layered.parts import RED
from tests.layered.photoshop import Layer, psd, type_layer
from tests.servers import Server
from tests.store.records import let_months_pass
from tests.text.helpers import squares


def font(family, side, characters="a東", weight=400, italic=False, code_pages=0, flavor=None):
    """Each of its characters is a square that is `side` pixels wide at size 100."""
    made = TTFont(io.BytesIO(squares(characters)))
    style = {(False, False): "Regular", (True, False): "Bold", (False, True): "Italic"}[weight > 400, italic]
    made["name"].names = []
    for number, name in (1, family), (6, f"{family.replace(' ', '')}-{style}"):
        made["name"].setName(name, number, 3, 1, 0x409)
    made["OS/2"].usWeightClass, made["OS/2"].fsSelection, made["head"].macStyle = weight, italic, 2 * italic
    made["OS/2"].ulCodePageRange1 = code_pages
    for name in made.getGlyphOrder()[3:]:
        made["glyf"][name].coordinates.scale((side / 50, side / 50))
    made.flavor = flavor
    made.save(file := io.BytesIO())
    return file.getvalue()


def scene(text="a", **fields):
    layer = {"id": "title", "text": text, "size": 100, "y": 90, "valign": "baseline", **fields}
    return {"width": 400, "height": 100, "layers": [layer]}


def sides(picture):
    """Of the squares in it, from the left."""
    inked = np.asarray(getattr(picture, "array", picture))[..., 3].max(0) > 127
    edges = np.flatnonzero(np.diff(inked, prepend=False, append=False))
    return (edges[1::2] - edges[::2]).tolist()


class Machine:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def install(self, **fonts):
        for name, data in fonts.items():
            (self.folder / f"{name}.ttf").write_bytes(data)

    def clear(self):
        for path in self.folder.iterdir():
            path.unlink()


@pytest.fixture
def machine(tmp_path, monkeypatch):
    made = Machine(tmp_path / "system")
    monkeypatch.setattr(index, "system_folders", lambda: [made.folder])
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(installed, "_FRESH_SECONDS", 0)
    monkeypatch.setattr(installed, "_latest", {})
    made.install(regular=font("Brand", 20), bold=font("Brand", 30, weight=700))
    return made


@pytest.fixture
def start(tmp_path):
    """Each session begins with empty caches, and all share their stored scenes."""
    sessions = []
    yield (
        lambda **settings: sessions.append(Compositor(data_dir=tmp_path / "data", **settings)) or sessions[-1]
    )
    for each in sessions:
        each.close()


BRAND = {"family": "Brand"}


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        ("a", {"font": {"family": " BRAND"}}, [20]),
        ("a", {"font": BRAND, "weight": 600}, [30]),
        ("a", {"font": BRAND, "italic": True}, [40]),
        ("a**a**", {"font": BRAND, "markup": True}, [20, 30]),
        ("a", {"font": {"family": "Brand-Bold"}}, [30]),
        ("a", {"font": {"family": "Brand-Regular"}, "weight": 700}, [30]),
        ("ab", {"font": [BRAND, {"family": "Other"}]}, [20, 10]),
        (["a", {"text": "a", "font": {"family": "Other"}}], {"font": BRAND}, [20, 10]),
        (["a", {"text": "a", "font": {"family": "Brand-Bold"}}], {"font": BRAND}, [20, 30]),
        (["東", {"text": "東", "weight": 700}, {"text": "東", "italic": True}], {}, [20, 30, 40]),
    ],
)
def test_the_face_suits_the_style(machine, compositor, text, fields, expected):
    machine.install(italic=font("Brand", 40, italic=True), other=font("Other", 10, "ab"))
    assert sides(compositor.render(scene(text, **fields))) == expected


def test_a_variable_font_is_found_by_the_name_of_a_weight(machine, compositor):
    machine.install(variable=BUILT_IN_FONT.read_bytes())
    named = compositor.render(scene(font={"family": "InterVariable-Bold"})).array
    assert np.array_equal(named, compositor.render(scene(weight=700)).array)


def test_fonts_with_no_region_in_their_names_are_chosen_by_code_page(machine, compositor):
    pages = {"ja": 17, "zh-CN": 18, "ko": 19, "zh-TW": 20}
    machine.install(
        **{lang: font(f"Gothic{bit}", bit * 2, code_pages=1 << bit) for lang, bit in pages.items()}
    )
    assert [sides(compositor.render(scene("東", lang=lang))) for lang in pages] == [[34], [36], [38], [40]]


def test_font_dirs_come_first_and_what_is_no_font_is_passed_over(machine, start, tmp_path, monkeypatch):
    (folder := tmp_path / "mine" / "deep").mkdir(parents=True)
    (folder / "brand.WOFF2").write_bytes(font("Brand", 12, flavor="woff2"))
    (folder / "a.ttf").write_bytes(font("Brand", 14)[:300])
    if os.name == "posix":
        (folder / "loop").symlink_to(folder.parent)
    assert sides(start(font_dirs=[folder.parent]).render(scene("a東", font=BRAND))) == [12, 12]
    assert sides(start(font_dirs=folder).render(scene("東"))) == [12]
    monkeypatch.setenv("COMPOSITOR_FONT_DIRS", f"{folder}{os.pathsep}{tmp_path / 'typo'}")
    with pytest.raises(Unavailable, match=r"font_dirs.*no folder.*typo"):
        start().render(scene(font=BRAND))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"font": {"family": "Brandt"}}, r"field 'font'.*'Brandt' is not installed.*did you mean 'Brand'"),
        ({"font": {"family": str(BUILT_IN_FONT)}}, "is not installed"),
        ({"text": "東猫"}, r"field 'text'.*U\+732B.*install Noto Sans CJK.*fonts-noto-cjk"),
        ({"text": "➜ก"}, r"U\+0E01.*install a font for Thai.*fonts-noto-core"),
        ({"text": "東\u0951"}, r"no font has U\+0951"),
        ({"text": "\uf8f0"}, r"U\+F8F0: give `font` a file"),
    ],
)
def test_what_is_not_installed_is_named(machine, compositor, fields, words):
    machine.install(icons=font("Icons", 10, "\uf8f0➜"))
    with pytest.raises(InvalidInput, match=f"layer 'title'.*{words}"):
        compositor.render(scene(**fields))


def test_fonts_are_read_once_and_only_when_a_text_needs_one(machine, compositor, monkeypatch, tmp_path):
    read, real = [], index._read
    monkeypatch.setattr(
        index, "_read", lambda file, settings: read.append(file.path.stem) or real(file, settings)
    )
    compositor.render(scene("Größe 🎉", font={"family": "Inter"}))
    assert not installed._latest
    compositor.render(scene("東"))
    installed._latest.clear()  # As in a new process.
    machine.install(third=font("Third", 10, "猫"))
    assert sides(compositor.render(scene("東猫"))) == [20, 10]
    assert read == ["bold", "regular", "third"]

    installed._latest.clear()
    (kept,) = (tmp_path / "cache").glob("fonts*")
    kept.write_text('{"cut": [')
    assert sides(compositor.render(scene("猫"))) == [10]


def test_a_font_that_is_replaced_or_removed_is_noticed(machine, compositor):
    assert sides(compositor.render(scene("東"))) == [20]
    machine.install(regular=font("Brand", 25, "ab東"))
    assert sides(compositor.render(scene("東"))) == [25]
    machine.clear()
    with pytest.raises(InvalidInput, match="no font has"):
        compositor.render(scene("東"))


def test_svg_text_finds_the_same_fonts(machine, start, tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "logo.ttf").write_bytes(font("Logo", 10, "a"))

    def drawn(words):
        text = f'<text y="90" font-size="100" font-family="Logo">{words}</text>'
        file = f'<svg xmlns="http://www.w3.org/2000/svg" width="400" height="100">{text}</svg>'
        return start(font_dirs=folder).render({"layers": [{"image": file.encode()}]})

    assert sides(drawn("aa")) == [10, 10]
    assert sides(drawn("a東")) == [10, 20]
    with pytest.raises(InvalidInput, match=r"U\+732B.*install Noto Sans CJK"):
        drawn("猫")


def test_a_photoshop_text_finds_its_font_and_keeps_it_once_changed(machine, start):
    title = Layer("Title", RED, type_layer("Old", at=(0, 90), FontSize=100.0))
    board = start().create_scene(psd(title, size=(400, 100)))
    assert board.scene.layers[0].kept_fonts is None
    assert sides(board.render({"Title": {"text": "aa"}})) == [20, 20]
    board.update("Title", text=["a", {"text": "a", "font_name": "Brand-Bold"}])
    machine.clear()
    assert sides(start().get_scene(board.id).render()) == [20, 30]


def test_a_stored_scene_looks_the_same_with_no_fonts_or_with_others(machine, start, tmp_path):
    machine.install(cat=font("Cat", 10, "猫"), unused=font("Unused", 10, "z"))
    group = {"id": "group", "layers": scene("a", font=BRAND)["layers"]}
    board = start().create_scene(scene() | {"layers": [group]})
    board.update("title", text="a猫")
    board.add(scene("東", x=200, weight=700, id="second")["layers"][0])
    assert board.scene.layers[0].layers[0].font.family == "Brand"
    board.export(exported := tmp_path / "scene.zip")
    with zipfile.ZipFile(exported) as archive:
        assert len(archive.namelist()) == 1 + 3

    for others in {}, {"new": font("Brand", 44, "a東猫"), "heavy": font("Brand", 46, "a東猫", weight=700)}:
        machine.clear()
        machine.install(**others)
        again = start().get_scene(board.id)
        assert sides(again.render()) == sides(start().render(exported)) == [20, 10, 30]
        revision = again.revision
        again.replace(again.scene)
        assert again.revision == revision
        again.update("title", color="red" if others else "blue")
        assert sides(again.render()) == [20, 10, 30]


def test_kept_fonts_are_not_collected_and_go_when_they_are_not_used(machine, start):
    session = start()
    board = session.create_scene(scene("東"))
    let_months_pass(session._backend.storage.open())
    assert session._backend.storage.collect(30, dry_run=False) == {}
    with pytest.raises(Conflict):
        session.delete_asset(asset_id((machine.folder / "regular.ttf").read_bytes()))
    board.update("title", text=None, size=None, valign=None, fill="red")
    assert "kept_fonts" not in board.scene.model_dump_json(exclude_unset=True)


def test_overrides_use_kept_fonts_and_then_installed_ones(machine, start):
    board = start().create_scene(scene("", font=BRAND))
    machine.install(cat=font("Cat", 10, "猫"))
    assert sides(board.render({"title": {"text": "a", "weight": 700}})) == [30]
    assert sides(board.render({"title": {"text": "a猫"}})) == [20, 10]
    assert sides(board.render({"title": {"text": "猫", "font": {"family": "Cat"}}})) == [10]
    machine.clear()
    assert sides(start().get_scene(board.id).render({"title": {"text": "a東", "weight": 500}})) == [20, 20]


def test_an_animated_weight_keeps_each_face_that_it_passes(machine, start):
    board = start().create_scene(scene("a", font=BRAND, animate={"weight": [[0, 400], [1, 800]]}))
    machine.clear()
    again = start().get_scene(board.id)
    assert [sides(again.render(time=time)) for time in (0, 0.1, 0.9)] == [[20], [20], [30]]


def test_a_scene_that_is_not_stored_takes_its_fonts_into_a_zip(machine, start, tmp_path):
    start().export(scene("東"), tmp_path / "scene.zip")
    machine.clear()
    assert sides(start().render(tmp_path / "scene.zip")) == [20]


def test_a_batch_column_names_a_family(machine, start, tmp_path):
    (tmp_path / "scene.json").write_text(json.dumps(scene(font=BRAND)))
    (tmp_path / "rows.csv").write_text("file,title.font.family\none,\ntwo,Brand-Bold\n")
    start().batch(tmp_path / "scene.json", tmp_path / "rows.csv", tmp_path / "out")
    assert [sides(Image.open(tmp_path / "out" / f"{name}.png")) for name in ("one", "two")] == [[20], [30]]


def test_a_batch_draws_again_the_rows_whose_installed_font_has_changed(machine, start, tmp_path):
    rows = [{"file": "plain", "title": "l"}, {"file": "east", "title": "東"}]
    start().batch(scene(), rows, out := tmp_path / "out")
    machine.install(regular=font("Brand", 25, "ab東"))
    assert start().batch(scene(), rows, out).drawn == 1
    assert sides(Image.open(out / "east.png")) == [25]


def test_a_service_finds_families_and_a_link_keeps_its_own(tmp_path):
    fonts = Machine(tmp_path / "fonts")
    fonts.install(one=font("Made Up", 20), two=font("Second", 10))
    with Server(tmp_path / "data", font_dirs=fonts.folder) as server, Client(server.url) as client:
        assert sides(client.render(scene(font={"family": "Made Up"}))) == [20]
        board = client.create_scene(scene(font={"family": "Made Up"}))
        link = board.link({"title": {"font": {"family": "Second"}}}).removeprefix(server.url)
        kept = [{"file": str(fonts.folder / "two.ttf"), "family": "X"}]
        refused = server.http.post("/v1/composite", json=scene(font={"family": "X"}, kept_fonts=kept))
        assert refused.status_code == 422 and "opens no paths" in refused.text
    with Server(tmp_path / "data") as bare, Client(bare.url) as client:
        assert sides(client.get_scene(board.id).render()) == [20]
        assert sides(Image.open(io.BytesIO(bare.http.get(link).content))) == [10]
