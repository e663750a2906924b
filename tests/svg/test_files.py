import base64
import gzip

import pytest
from PIL import Image

from compositor.assets.formats.svg import limits
from compositor.assets.library import ImageInfo, Library
from compositor.assets.source import Source
from compositor.errors import DamagedFile, InvalidInput, LimitExceeded, UnsupportedFile
from compositor.settings import Settings
from tests.assets.helpers import picture, saved

RED = [255, 0, 0, 255]
LEFT_HALF = '<rect width="50%" height="100%" fill="red"/>'


def svg(body, attributes='width="20" height="10"', prolog=""):
    names = 'xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink"'
    return f"{prolog}<svg {names} {attributes}>{body}</svg>".encode()


def embedded(data, kind="image/png"):
    return f'<image width="20" height="10" x:href="data:{kind};base64,{base64.b64encode(data).decode()}"/>'


@pytest.mark.parametrize(
    ("attributes", "size"),
    [
        ('width="1in" height="30pt"', (96, 40)),
        ('viewBox="5,5 40 20" width="100%" height="100%"', (40, 20)),
        ('viewBox="0 0 40 20" height="1e2"', (200, 100)),
        ("", (300, 150)),
        ('viewBox="0 0 51500 25750"', (4096, 2048)),
    ],
)
def test_its_size(attributes, size):
    info = Library(Settings()).describe(Source.of(svg("", attributes)))
    assert info == ImageInfo(*size, True, "image/svg+xml", 1)


def test_it_is_drawn_afresh_and_stretched_to_any_size():
    pixels = picture(svg(LEFT_HALF), (400, 30))
    assert (pixels[:, :200] == RED).all()
    assert not pixels[:, 200:, 3].any()


def test_a_view_box_of_other_proportions_is_centred():
    pixels = picture(svg('<rect width="1" height="1"/>', 'width="20" height="10" viewBox="0 0 1 1"'))
    assert pixels[5, :, 3].tolist() == [0] * 5 + [255] * 10 + [0] * 5


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + svg(LEFT_HALF),
        svg(LEFT_HALF).decode().encode("utf-16"),
        svg(LEFT_HALF, prolog='\n<?xml version="1.0"?><!-- note -->'),
        svg(LEFT_HALF.replace("red", "&ink;"), prolog='<!DOCTYPE svg [<!ENTITY ink "red">]>'),
        svg(f'<defs><g id="a">{LEFT_HALF}</g></defs><a href="page.html"><use x:href="#a"/></a>'),
        svg('<style>g > .a{fill:red}</style><g><rect class="a" width="10" height="10"/></g>'),
        svg(embedded(svg(LEFT_HALF), "image/svg+xml")),
        f'<svg width="20" height="10">{LEFT_HALF}</svg>'.encode(),
        gzip.compress(svg(LEFT_HALF)),
        svg(f"<title>猫</title>{LEFT_HALF}", prolog='<?xml version="1.0" encoding="Shift_JIS"?>')
        .decode()
        .encode("sjis"),
    ],
    ids=["BOM", "UTF-16", "prolog", "entity", "use", "CSS", "nested", "no namespace", "svgz", "Shift JIS"],
)
def test_as_people_save_it(data):
    assert (picture(data) == picture(svg(LEFT_HALF))).all()


def test_a_background_and_an_embedded_image_show():
    assert (picture(svg("", 'width="4" height="4" style="background-color: red"')) == RED).all()
    assert (picture(svg(embedded(saved(Image.new("RGB", (20, 10), "red"), "BMP")))) == RED).all()


def test_a_background_shows_beside_illustrator_s_enable_background():
    style = 'style="enable-background:new 0 0 4 4;background:red"'
    assert (picture(svg("", f'width="4" height="4" {style}')) == RED).all()


def test_a_figma_colour_is_its_srgb_twin():
    style = "fill:#000;fill:color(display-p3 0.8078 0.2549 0.1804)"
    assert picture(svg(f'<rect width="9" height="9" style="{style}"/>'))[0, 0].tolist() == pytest.approx(
        [224, 48, 32, 255], abs=1
    )


def test_a_rule_for_the_root_counts_once():
    assert picture(svg("<style>svg{opacity:.5}</style>" + LEFT_HALF))[0, 0, 3] == 128


def test_it_loads_nothing(tmp_path):
    path = tmp_path / "red.png"
    Image.new("RGB", (20, 10), "red").save(path)
    linking = [
        f'<image width="20" height="10" href="{path}"/>',
        f'<image width="20" height="10" x:href="{path.as_uri()}"/>',
        f'<filter id="f"><feImage href="{path}"/></filter><rect width="20" height="10" filter="url(#f)"/>',
    ]
    for body in [*linking, embedded(svg(linking[0]), "image/svg+xml")]:
        with pytest.raises(InvalidInput, match="never loaded"):
            picture(svg(body))
    (tmp_path / "shape.xml").write_text(LEFT_HALF)
    with pytest.raises(DamagedFile, match="entity"):
        picture(svg("&shape;", prolog=f'<!DOCTYPE svg [<!ENTITY shape SYSTEM "{tmp_path}/shape.xml">]>'))


def test_text_is_set_in_the_built_in_font():
    def ink(attributes, text="Hello"):
        return picture(
            svg(f'<text y="30" font-size="30" {attributes}>{text}</text>', 'width="99" height="40"')
        )[..., 3]

    assert ink("").sum() > 50_000
    assert (ink('font-family="Missing, sans-serif"') == ink("")).all()
    assert ink('font-weight="bold"').sum() > 1.2 * ink("").sum()
    with pytest.raises(InvalidInput, match=r"U\+10FFFD"):
        ink("", "\U0010fffd")


def test_html_text_is_refused_unless_it_has_a_stand_in():
    html = '<foreignObject width="20" height="10"><p>Hi</p></foreignObject>'
    assert (picture(svg(f"<switch>{html}{LEFT_HALF}</switch>")) == picture(svg(LEFT_HALF))).all()
    with pytest.raises(InvalidInput, match="foreignObject"):
        picture(svg(html))


def test_limits(monkeypatch):
    large = embedded(saved(Image.new("1", (800, 800)), "PNG"))
    for data in svg("", 'width="1e6" height="1e6"'), svg("<g>" * 5000 + "</g>" * 5000), svg(large * 2):
        with pytest.raises(LimitExceeded):
            picture(data, max_image_pixels=10**6)
    with pytest.raises(LimitExceeded):
        picture(svg(""), (20_000, 20_000))
    monkeypatch.setattr(limits, "SECONDS", 0)
    with pytest.raises(LimitExceeded, match="seconds"):
        picture(svg(LEFT_HALF))


def test_what_multiplies_is_stopped(monkeypatch):
    uses = "".join(f'<g id="a{at}">' + f'<use href="#a{at + 1}"/>' * 10 + "</g>" for at in range(9))
    variables = "".join(f"--a{at}:" + f"var(--a{at + 1}) " * 10 + ";" for at in range(9))
    for body in f'{uses}<rect id="a9" width="1" height="1"/>', f'<g style="{variables}--a9:red"/>':
        with pytest.raises(LimitExceeded):
            picture(svg(body))
    with pytest.raises(LimitExceeded, match="unpacks"):
        picture(gzip.compress(svg(" " * 10**6)), max_upload_bytes=10**5)
    monkeypatch.setattr(limits, "SECONDS", 0.2)
    with pytest.raises(LimitExceeded, match="seconds"):
        picture(svg(f"<style>a {'g ' * 30}{{fill:red}}</style>{'<g>' * 100}{'</g>' * 100}"))


def test_what_lies_beside_the_canvas_is_no_reason_to_refuse():
    notes = '<text y="99" font-family="Missing">Note</text><image x="30" width="9" height="9" href="a.png"/>'
    assert (picture(svg(notes + LEFT_HALF)) == picture(svg(LEFT_HALF))).all()
    for shift, name in ("0 -90", "Missing"), ("-25", "never loaded"):
        with pytest.raises(InvalidInput, match=name):
            picture(svg(f'<g transform="translate({shift})">{notes}</g>'))


def test_emoji_are_in_colour():
    pixels = picture(svg('<text y="30" font-size="30">🍋</text>', 'width="40" height="40"'))
    red, green, blue, alpha = pixels[20, 18].tolist()
    assert min(red, green, alpha) > 160 > blue


def test_other_gzip_is_named():
    with pytest.raises(UnsupportedFile, match="gzip archive"):
        picture(gzip.compress(b"\0\1 not a picture"))


def test_an_embedded_svg_keeps_its_text():
    inner = svg('<text y="9" font-size="12" font-style="italic">Hi</text>')
    assert picture(svg(embedded(inner, "image/svg+xml")))[..., 3].sum() == pytest.approx(
        picture(inner)[..., 3].sum(), 0.02
    )


@pytest.mark.parametrize(
    "data",
    [
        svg(LEFT_HALF)[:-9],
        gzip.compress(svg(LEFT_HALF))[:-20],
        svg("", 'width="0"'),
        svg("", 'viewBox="0 0 1e999 1"'),
    ],
)
def test_damage(data):
    with pytest.raises(DamagedFile):
        picture(data)
