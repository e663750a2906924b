import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from compositor import Compositor
from compositor.assets.source import Source
from compositor.errors import DamagedFile, LimitExceeded, TooLarge, UnsupportedFile
from compositor.settings import Settings
from compositor.text.fonts import BUILT_IN_FONT
from compositor.text.fonts.files import check_font, is_font
from tests.assets.helpers import difference
from tests.text.helpers import drawn, glyphs, noto, squares, typeset

KINDS = {"ttf": {}, "otf": {"cff": True}, "woff": {"flavor": "woff"}, "woff2": {"flavor": "woff2"}}


@pytest.mark.parametrize("scale", [1, 3, 500])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_font_is_sharp_at_any_scale(kind, scale):
    data = squares("a", **KINDS[kind])
    assert is_font(data)
    assert check_font(data, Settings()) == f"font/{kind}"
    block = typeset("a", [Source.of(data)], size=20, line_height=1, color="#ff660080")
    corner = 10 * scale
    pixels = drawn(block, (scale, scale), (corner - 5, corner - 5, corner + 5, corner + 5))
    assert (pixels[5:, :5] == (255, 102, 0, 128)).all()
    assert pixels[..., 3].sum() == 25 * 128


def test_a_window_wider_than_a_texture():
    block = typeset("a", [Source.of(squares("a"))], size=10_000, line_height=1)
    alpha = drawn(block, (4, 1), (0, 6000, 20_010, 6002))[..., 3]
    assert (alpha[:, :20_000] == 255).all()
    assert not alpha[:, 20_000:].any()


@pytest.mark.parametrize("version", [0, 1])
def test_colr_glyphs_keep_their_colour(version):
    pixels = drawn(
        typeset("🎉", [Source.of(squares("🎉", colr=version))], size=20, line_height=1, color="blue")
    )
    assert (pixels[pixels[..., 3] > 0] == (255, 102, 0, 255)).all()
    assert (pixels[..., 3] > 0).sum() == 100


def test_bitmap_emoji_keep_their_colour():
    red, green, blue, alpha = drawn(typeset("🟥", [noto("ColorEmoji")], size=40))[24, 24]
    assert (red > 200, green < 100, blue < 100, alpha) == (True, True, True, 255)


def test_glyphs_lie_between_pixels():
    block = typeset("a", [Source.of(squares("a"))], size=10, line_height=1, width=10.5, align="right")
    assert difference(drawn(block)[7, :7, 3], [128, 255, 255, 255, 255, 128, 0]) <= 1


def test_it_agrees_with_freetype_drawn_large():
    text = "Rag&Ж"
    block = typeset(text, size=40)
    font = ImageFont.truetype(BUILT_IN_FONT, 40 * 16, layout_engine=ImageFont.Layout.BASIC)
    large = Image.new("L", (block.width * 16, block.height * 16))
    for character, glyph in zip(text, glyphs(block), strict=True):
        ImageDraw.Draw(large).text((round(glyph.x * 4) * 4, glyph.y * 16), character, 255, font, "ls")
    error = np.abs(drawn(block)[..., 3] - np.asarray(large.reduce(16), float))
    assert error.mean() < 1.5


@pytest.mark.parametrize("scale", [(1, 1), (0.7, 2.3), (19, 21)])
@pytest.mark.parametrize("emoji", ["", "😀"])
def test_windows_tile_and_the_ink_holds_everything(scale, emoji):
    block = typeset(f"jÅ{emoji}@\nf̃y", [noto("ColorEmoji")] if emoji else [], size=40, line_height=0.7)
    left, top = (math.floor(edge * by) for edge, by in zip(block.ink[:2], scale, strict=True))
    right, bottom = (math.ceil(edge * by) for edge, by in zip(block.ink[2:], scale, strict=True))
    whole = drawn(block, scale, (left, top, right, bottom))
    assert (
        drawn(block, scale, (left - 9, top - 9, right + 9, bottom + 9))[..., 3].sum() == whole[..., 3].sum()
    )
    x, y = (left + right) // 2, (2 * top + bottom) // 3
    tiles = [
        np.hstack([drawn(block, scale, (x0, y0, x1, y1)) for x0, x1 in ((left, x), (x, right))])
        for y0, y1 in ((top, y), (y, bottom))
    ]
    assert difference(np.vstack(tiles)[..., 3], whole[..., 3]) <= 1


def test_a_font_of_one_weight_is_emboldened():
    fonts = [Source.of(squares("a"))]
    assert drawn(typeset("a", fonts, weight=700))[..., 3].sum() > drawn(typeset("a", fonts))[..., 3].sum()


def test_threads_and_a_tiny_cache_change_nothing():
    blocks = [typeset(f"Card {n} of many", size=20 + n % 3, weight=300 + 100 * (n % 5)) for n in range(30)]
    with Compositor(image_cache_bytes=3_000_000) as small, ThreadPoolExecutor(4) as pool:
        pictures = list(pool.map(lambda block: drawn(block, compositor=small), blocks))
    for block, pixels in zip(blocks, pictures, strict=True):
        assert np.array_equal(pixels, drawn(block))


def test_a_heap_of_huge_glyphs_is_refused():
    block = typeset("a" * 2000, [Source.of(squares("a"))], size=1000, letter_spacing=-1000)
    with pytest.raises(LimitExceeded):
        drawn(block, (1, 1), (0, 0, 1000, 1200))


@pytest.mark.parametrize("share", [0.02, 0.5, 0.95])
@pytest.mark.parametrize("kind", KINDS)
def test_a_font_cut_short_is_damaged(kind, share):
    data = squares("abc", **KINDS[kind])
    with pytest.raises(DamagedFile):
        check_font(data[: int(len(data) * share)], Settings())


def test_a_font_whose_table_has_no_name_is_damaged():
    with pytest.raises(DamagedFile):
        check_font(squares("abc").replace(b"post", b"\xffost", 1), Settings())


def test_fonts_past_the_limit_and_other_files_are_refused():
    packed = squares("abcdefghijklmnop", flavor="woff2")
    with pytest.raises(TooLarge):
        check_font(packed, Settings(max_upload_bytes=100))
    for data in packed, packed[:16] + bytes(4) + packed[20:]:
        with pytest.raises(LimitExceeded, match="unpacks"):
            check_font(data, Settings(max_upload_bytes=len(packed)))
    with pytest.raises(UnsupportedFile, match="field 'font'"):
        typeset("a", [Source.of(b"\x89PNG")])
