import random
import textwrap

import pytest

from compositor.assets.source import Source
from compositor.errors import InvalidInput
from tests.text.helpers import glyphs, noto, squares, typeset

LETTERS = "abcdef-אבג12猫。「"
SQUARES = [Source.of(squares(LETTERS))]


def rows(text, **fields):
    """The text as it lies on the page, read from the left, with one place for each em."""
    block = typeset(text, SQUARES, **{"size": 10, "line_height": 1} | fields)
    grid = [[" "] * round(block.width / block.size) for _ in range(len(block.lines))]
    for glyph in glyphs(block):
        grid[round(glyph.y / block.size) - 1][round(glyph.x / block.size)] = LETTERS[glyph.glyph - 3]
    return ["".join(row).rstrip() for row in grid]


@pytest.mark.parametrize("seed", range(20))
def test_wrapping_agrees_with_textwrap(seed):
    dice = random.Random(seed)
    text = " ".join("".join(dice.choices("abcdef", k=dice.randint(1, 8))) for _ in range(30))
    columns = dice.randint(8, 30)
    assert rows(text, width=columns * 10) == textwrap.wrap(text, columns)


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        ("a\r\n\r\nb\tc\u2028d\n", {}, ["a", "", "b c", "d"]),
        ("ab cd  ", {"width": 40, "align": "right"}, ["  ab", "  cd"]),
        ("ab\nabcd", {"align": "center"}, [" ab", "abcd"]),
        ("a b\xa0c", {"width": 40}, ["a", "b c"]),
        ("ab\xadcd\xadef", {"width": 50}, ["abcd-", "ef"]),
        ("猫猫猫。猫「猫", {"width": 30}, ["猫猫", "猫。猫", "「猫"]),
        ("abcdefabcdef", {"width": 50}, ["abcde", "fabcd", "ef"]),
        ("ab אבג 12 cd", {}, ["ab 12 גבא cd"]),
        ("אב cd ef ג", {}, ["ג cd ef בא"]),
        ("אב גא בב", {"width": 60}, [" אג בא", "    בב"]),
        ("אב\nab", {"width": 30, "align": "end"}, ["בא", " ab"]),
        ("a \u2067אב cd\u2069 e", {}, ["a cd בא e"]),
        ("ab", {"letter_spacing": 10, "align": "right", "width": 40}, [" a b"]),
    ],
)
def test_lines(text, fields, expected):
    assert rows(text, **fields) == expected


@pytest.mark.parametrize(("valign", "baseline"), [("top", 15), ("middle", 55), ("bottom", 95)])
def test_vertical_alignment(valign, baseline):
    assert glyphs(typeset("a", SQUARES, size=10, line_height=2, height=100, valign=valign))[0].y == baseline


@pytest.mark.parametrize("seed", range(20))
def test_it_shrinks_to_the_largest_size_that_fits(seed):
    dice = random.Random(seed)
    text = " ".join("a" * dice.randint(1, 9) for _ in range(dice.randint(1, 25)))
    width, height = dice.randint(400, 900), dice.randint(200, 500)

    def fits(size):
        lines = textwrap.wrap(text, width // size, break_long_words=False)
        return len(lines) * size * 1.2 <= height and max(map(len, lines)) * size <= width

    block = typeset(text, SQUARES, size=120, width=width, height=height)
    assert (block.width, block.height) == (width, height)
    assert block.size == max(size for size in range(16, 121) if fits(size))


def test_a_long_word_shrinks_the_text():
    block = typeset("abcdef a", SQUARES, size=40, width=180)
    assert (block.size, len(block.lines), block.height) == (30, 2, 72)


@pytest.mark.parametrize("text", ["", " ", "\n", "\u200b", "\xad"])
def test_blank_text(text):
    block = typeset(text, width=0.001)
    assert (block.ink, glyphs(block)) == ((0, 0, 0, 0), [])
    assert typeset(text).width >= 1


def test_the_longest_text_fits_a_tiny_box():
    block = typeset("word " * 4000, width=30, height=20)
    assert len(glyphs(block)) == 16_000
    assert block.ink[2] < 31
    assert block.ink[3] < 21


def test_a_box_of_almost_no_size():
    assert typeset("ab cd", size=1e-320, width=1e-320, height=1e-320, letter_spacing=5).ink[2] < 1


def test_kerning_and_weight():
    assert typeset("AV", size=200).width < typeset("A", size=200).width + typeset("V", size=200).width - 5
    assert typeset("Weight", weight=100).width < typeset("Weight").width < typeset("Weight", weight=900).width


def test_markup_is_text_and_composition_does_not_matter():
    assert len(glyphs(typeset("<b>&amp;</b>"))) == 12
    assert glyphs(typeset("Gro\u0308ße")) == glyphs(typeset("Größe"))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("a \u0378", "U+0378"),
        ("a\x07", "U+0007"),
        ("😀\u0951", "U+0951"),
    ],
)
def test_a_character_that_no_font_has_is_named(text, name):
    with pytest.raises(InvalidInput) as caught:
        typeset(text)
    assert name in str(caught.value)


def test_fonts_are_tried_in_order():
    first, second = Source.of(squares("a")), Source.of(squares("ab"))
    used = [
        glyph.font for glyph in sorted(glyphs(typeset("abc", [first, second])), key=lambda glyph: glyph.x)
    ]
    assert used == [f"{first.id}#0", f"{second.id}#0", "InterVariable"]


def test_arabic_letters_join_and_are_not_spaced_apart():
    fonts = [noto("SansArabic-Regular")]
    assert len({glyph.glyph for glyph in glyphs(typeset("ههه", fonts))}) == 3
    assert typeset("ههه", fonts, letter_spacing=9).width == typeset("ههه", fonts).width


def test_hindi_after_latin_gets_its_own_shaping():
    fonts = [noto("SansDevanagari-Regular")]
    assert len(glyphs(typeset("a क्ष", fonts))) == 2
    assert glyphs(typeset("कि", fonts))[1].glyph == glyphs(typeset("क", fonts))[0].glyph


def test_emoji_are_whole_and_digits_stay_text():
    emoji = noto("ColorEmoji")
    block = typeset("1 © 👩‍👩‍👧👍🏽🇩🇪1️⃣❤️❤\ufe0e", [noto("SansCJK-Regular"), emoji])
    assert [glyph.colored for glyph in sorted(glyphs(block), key=lambda glyph: glyph.x)] == [False] * 2 + [
        True
    ] * 5 + [False]
    assert glyphs(typeset("No. 1 #2", [emoji])) == glyphs(typeset("No. 1 #2"))
