import numpy as np
import pytest

from compositor import InvalidInput
from compositor.assets.source import Source
from compositor.text.markup import marked_up
from tests.engine.checks import assert_close, assert_same, premultiplied
from tests.text.helpers import drawn, glyphs, squares, typeset
from tests.text.test_layout import SQUARES

DOTTED = [Source.of(squares("ab…אב"))]
TEN = {"size": 10, "line_height": 1}


def same(one, other):
    return np.array_equal(premultiplied(drawn(one)), premultiplied(drawn(other)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a **b** *c* ~~d~~", "a |b:**| |c:*| |d:~~"),
        ("***a*** b", "a:*,**| b"),
        ("**a *b***", "a :**|b:*,**"),
        ("***a** b*", "a:*,**| b:*"),
        ("un**bro**ken **$5**x 猫**「猫」**", "un|bro:**|ken |$5:**|x 猫|「猫」:**"),
        ("2 * 3 * 4", "2 |*| 3 |*| 4"),
        ("**open and 5* ~1~", "**|open and 5|*| |~|1|~"),
        (r"\*a\* \\*b* c\d", r"*|a|*| |\|b:*| c\d"),
        ("**** ~~~a~~~", "****| |~~~|a|~~~"),
    ],
)
def test_marks(text, expected):
    pieces = (f"{part}:{','.join(sorted(marks))}" if marks else part for part, marks in marked_up(text))
    assert "|".join(pieces) == expected


def test_markup_counts_only_when_asked_for_and_is_the_same_as_spans():
    assert len(glyphs(typeset("**a**"))) == 5
    spans = ["a ", {"text": "b", "weight": 700}, {"text": "c", "italic": True}, {"text": "d", "strike": True}]
    assert same(typeset("a **b**", markup=True), typeset(spans[:2]))
    assert same(typeset(["a ", "**b**", "*c*~~d~~"], markup=True), typeset(spans))
    assert same(typeset("**b**", markup=True, weight=700), typeset("b", weight=900))


@pytest.mark.parametrize(
    "style", [{"weight": 800}, {"italic": True}, {"underline": True}, {"strike": True}, {"color": "red"}]
)
def test_a_span_is_styled_as_a_layer_is_and_can_undo_that(style):
    assert same(typeset([{"text": "Hag", **style}]), typeset("Hag", **style))
    assert not same(typeset("Hag"), typeset("Hag", **style))
    plain = {"weight": 400, "italic": False, "underline": False, "strike": False, "color": "black"}
    assert same(typeset([{"text": "Hag", **plain}], **style), typeset("Hag"))


def test_a_larger_span_shares_the_baseline_and_makes_only_its_line_taller():
    block = typeset(["a", {"text": "b", "size": 30}, "a a\na"], SQUARES, width=50, **TEN)
    places = sorted((glyph.y, glyph.x) for glyph in glyphs(block))
    assert (places, block.height) == ([(30, 0), (30, 10), (30, 40), (40, 0), (50, 0)], 50)


def test_spans_shrink_together():
    block = typeset(["a", {"text": "b", "size": 80}, "a"], SQUARES, size=40, line_height=1, height=40)
    assert (block.size, block.width) == (20, 80)


def test_a_word_does_not_break_where_a_span_ends():
    last = glyphs(typeset(["a a", {"text": "b", "color": "red"}], SQUARES, width=30, **TEN))[-1]
    assert (last.x, last.y) == (10, 20)


def test_a_span_has_its_own_font(compositor):
    layer = {"text": ["a", {"text": "a", "font": squares("a"), "color": "red"}], "size": 40}
    pixels = compositor.render({"width": 90, "height": 60, "layers": [layer]}).array
    assert 19 * 20 <= (pixels == (255, 0, 0, 255)).all(-1).sum() <= 20 * 20


def test_rules_and_a_spans_background_cover_its_letters_and_no_more():
    spans = ["a", {"text": "a a", "underline": True, "background": "blue"}, {"text": "a ", "strike": True}]
    pixels = drawn(typeset(spans, SQUARES, size=32, line_height=2, color="red"))
    blue, red = (pixels == (0, 0, 255, 255)).all(-1), (pixels == (255, 0, 0, 255)).all(-1)
    assert np.array_equal(np.argwhere(blue)[[0, -1]], [(16, 32), (47, 127)])
    assert np.flatnonzero(red[49:].any(0)).tolist() == list(range(32, 128))
    assert np.flatnonzero(red[:48].any(0))[-32:].tolist() == list(range(128, 160))


def test_a_font_with_no_italic_is_slanted():
    alpha = drawn(typeset("a ", [Source.of(squares("a"))], size=80, line_height=1, italic=True))[..., 3]
    assert [np.flatnonzero(alpha[row] > 127)[0] for row in (40, 79)] == [10, 0]


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        ("ab ab ab", {"width": 50, "max_lines": 2}, ["abab", "ab"]),
        ("ab ab ab", {"width": 50, "max_lines": 1}, ["aba…"]),
        ("ab abab", {"width": 50, "max_lines": 1}, ["ab…"]),
        ("a\nb\na", {"max_lines": 2}, ["a", "b…"]),
        ("a\n\na", {"max_lines": 2}, ["a", "…"]),
        ("אב אבאב", {"width": 50, "max_lines": 1}, ["…בא"]),
        ("ab " * 99, {"width": 30, "height": 20, "max_lines": 2}, ["ab", "ab…"]),
    ],
)
def test_max_lines(text, fields, expected):
    block = typeset(text, DOTTED, **TEN, **fields)
    lines = {}
    for glyph in sorted(glyphs(block), key=lambda glyph: (glyph.y, glyph.x)):
        lines[glyph.y] = lines.get(glyph.y, "") + "ab…אב"[glyph.glyph - 3]
    assert (list(lines.values()), block.size) == (expected, 10)
    assert block.ink[2] <= block.width


def test_what_is_left_out_does_not_shrink_the_text():
    assert typeset("ab ab " + "a" * 7, DOTTED, width=50, max_lines=1, **TEN).size == 10


def test_the_baseline_can_lie_on_the_top_of_the_box():
    assert [glyph.y for glyph in glyphs(typeset("a\na", SQUARES, valign="baseline", **TEN))] == [0, 10]


@pytest.mark.parametrize(
    "gradient",
    [
        {"stops": ["red", "blue"]},
        {"stops": ["#f000", [0.3, "lime"], [0.9, "#00f8"]], "angle": 70, "center": [0.4, 0.6], "radius": 0.4},
        {"stops": ["white", "navy"], "type": "radial", "center": [0.3, 0.5]},
        {"stops": ["white", "navy"], "type": "radial", "radius": [0.5, 0.9]},
    ],
)
@pytest.mark.parametrize("scale", [1, 2])
def test_gradients_are_those_of_fills(compositor, gradient, scale):
    box = {"width": 100, "height": 60, "scale": scale}
    fill, text = {"fill": gradient, **box}, {"text": "Hog", "size": 48, "weight": 900, **box}

    def scene(*layers):
        return {"width": 200, "height": 120, "layers": list(layers)}

    assert_same(compositor, scene(text | {"color": gradient}), scene(text, fill | {"blend": "source-in"}))
    assert_same(compositor, scene(text | {"background": gradient}), scene(fill, text))


def test_a_gradient_leaves_emoji_and_coloured_spans_alone():
    spans = ["🍏", {"text": "a", "color": "lime"}]
    assert same(typeset(spans, color={"stops": ["red", "blue"]}), typeset(spans))


def test_windows_of_rich_text_tile():
    spans = ["a ", {"text": "b😀", "background": "pink", "underline": True, "size": 50}, "\nc"]
    block = typeset(spans, color={"stops": ["red", "blue"]}, background="#0f08", padding=5)
    whole = drawn(block, (1.7, 1.3), (-5, -5, 250, 160))
    tiles = [[drawn(block, (1.7, 1.3), (x, y, x + 85, y + 55)) for x in (-5, 80, 165)] for y in (-5, 50, 105)]
    assert_close(premultiplied(np.vstack([np.hstack(row) for row in tiles])), premultiplied(whole), 1)


def test_spans_are_held_to_the_length_of_a_text(compositor):
    with pytest.raises(InvalidInput, match="20,000 characters in all"):
        compositor.layout({"width": 9, "height": 9, "layers": [{"text": ["a" * 15_000] * 2}]})
