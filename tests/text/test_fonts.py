"""Which face is chosen, and that no glyph is left blank."""

import io

import numpy as np
import pytest
from fontTools.ttLib import TTCollection, TTFont, newTable
from fontTools.ttLib.tables.DefaultTable import DefaultTable
from fontTools.ttLib.tables.sbixGlyph import Glyph
from fontTools.ttLib.tables.sbixStrike import Strike
from PIL import Image

from compositor import DamagedFile, Settings, UnsupportedFile
from compositor.assets.source import Source
from compositor.text.fonts import BUILT_IN_FONT
from compositor.text.fonts.files import check_font
from tests.text.helpers import drawn, glyphs, noto, squares, typeset


def saved(font):
    font.save(file := io.BytesIO())
    return Source.of(file.getvalue())


def styled(family, weight=400, italic=False):
    font = TTFont(io.BytesIO(squares("a")))
    font["name"].setName(family, 16, 3, 1, 0x409)
    font["OS/2"].usWeightClass, font["OS/2"].fsSelection, font["head"].macStyle = weight, italic, 2 * italic
    return font


def collection(*fonts):
    both = TTCollection()
    both.fonts = list(fonts)
    return saved(both)


def blank(**options):
    """Its one glyph has no outline, as in most fonts of pictures."""
    font = TTFont(io.BytesIO(squares("a", **options)))
    font["glyf"]["g0"] = font["glyf"]["space"]
    return font


def with_sbix(kind, format):
    Image.new("RGB", (20, 20), "#f60").save(file := io.BytesIO(), format)
    font, strike = blank(), Strike(ppem=20)
    strike.glyphs["g0"] = Glyph(glyphName="g0", graphicType=kind, imageData=file.getvalue())
    font["sbix"] = newTable("sbix")
    font["sbix"].strikes[20] = strike
    return font


def with_svg(font):
    font["SVG "] = newTable("SVG ")
    font["SVG "].docList = [('<svg xmlns="http://www.w3.org/2000/svg"><rect id="glyph3"/></svg>', 3, 3)]
    return font


def with_table(tag):
    font = blank()
    font[tag] = DefaultTable(tag)
    font[tag].data = b"\0\2\0\0"
    return font


@pytest.mark.parametrize(
    "font",
    [
        lambda: blank(colr=0),
        lambda: blank(colr=1),
        lambda: with_svg(blank(colr=1)),
        lambda: with_sbix("png ", "PNG"),
    ],
    ids=["COLR 0", "COLR 1", "COLR beside SVG", "sbix"],
)
def test_colour_glyphs_with_no_outline_are_drawn(font):
    pixels = drawn(typeset("a a", [saved(font())], size=20, line_height=1))
    assert (pixels == (255, 102, 0, 255)).all(-1).sum() >= 200


@pytest.mark.parametrize(
    ("font", "name"),
    [
        (lambda: with_svg(blank()), "OpenType-SVG"),
        (lambda: with_svg(styled("Outlined")), "OpenType-SVG"),
        (lambda: with_sbix("jpg ", "JPEG"), "sbix"),
        (lambda: with_sbix("tiff", "TIFF"), "sbix"),
        (lambda: with_table("EBDT"), "EBDT"),
        (lambda: with_table("CBDT"), "CBDT"),
    ],
)
def test_other_kinds_of_glyph_are_refused_by_name(font, name):
    with pytest.raises(UnsupportedFile, match=f"field 'font'.*{name}"):
        typeset("a", [saved(font())])
    assert len(glyphs(typeset("b c", [saved(font())]))) == 2


def test_the_built_in_fonts_are_small_and_draw_every_kind_of_emoji():
    assert sum(path.stat().st_size for path in BUILT_IN_FONT.parent.glob("*.*")) < 8_000_000
    for emoji in "🎉", "👩‍👩‍👧", "👍🏽", "🇩🇪", "1️⃣", "❤️", "🏴󠁧󠁢󠁳󠁣󠁴󠁿", "🫩", "⭐", "🌶":
        block = typeset(emoji, italic=True, weight=700)
        assert [glyph.colored for glyph in glyphs(block)] == [True]
        assert (drawn(block)[..., 3] == 255).sum() > 100


def test_a_listed_emoji_font_comes_before_the_built_in_one_even_in_one_colour():
    mine = Source.of(squares("😀"))
    assert glyphs(typeset("😀", [mine]))[0].font == f"{mine.id}#0"


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ({}, 0),
        ({"weight": 700}, 1),
        ({"weight": 550}, 1),
        ({"italic": True}, 2),
        ({"italic": True, "weight": 900}, 2),
    ],
)
def test_the_nearest_style_of_a_family_is_chosen(style, expected):
    fonts = [styled("One"), styled("One", 700), styled("One", italic=True), styled("Other", 900, italic=True)]
    files, whole = list(map(saved, fonts)), collection(*fonts)
    assert glyphs(typeset("a", files, **style))[0].font == f"{files[expected].id}#0"
    assert glyphs(typeset("a", [whole], **style))[0].font == f"{whole.id}#{expected}"


@pytest.mark.parametrize(
    ("lang", "face"),
    [
        (None, 0),
        ("ja", 0),
        ("ko-KR", 1),
        ("zh", 2),
        ("zh-Hans", 2),
        ("zh-Hans-HK", 2),
        ("zh-TW", 3),
        ("zh-Hant-HK", 4),
        ("de", 0),
    ],
)
def test_lang_chooses_the_face_of_a_collection(lang, face):
    assert glyphs(typeset("直", [noto("SansCJK-Regular")], lang=lang))[0].font.endswith(f"#{face}")


def test_chinese_gets_its_own_letterforms():
    whole = noto("SansCJK-Regular")
    chinese = TTFont(io.BytesIO(whole.read()), fontNumber=2, lazy=True)
    wanted = [chinese.getGlyphID(chinese.getBestCmap()[ord(character)]) for character in "直接开门"]
    assert [glyph.glyph for glyph in glyphs(typeset("直接开门", [whole], lang="zh-Hans"))] == wanted
    assert [glyph.glyph for glyph in glyphs(typeset("直接开门", [whole]))] != wanted


def test_lang_chooses_letterforms_and_line_breaks():
    serif = [noto("Serif-Italic")]
    assert not np.array_equal(
        drawn(typeset("б", serif, lang="sr", width=30)), drawn(typeset("б", serif, width=30))
    )
    kana = [Source.of(squares("キャ"))]
    assert [len(typeset("キャ" * 3, kana, size=10, width=30, lang=lang).lines) for lang in (None, "ja")] == [
        3,
        2,
    ]


def test_a_collection_cut_within_a_later_font_is_damaged():
    data = collection(styled("One"), TTFont(io.BytesIO(squares("bcd")))).read()
    with pytest.raises(DamagedFile):
        check_font(data[:-30], Settings())
