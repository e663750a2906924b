"""Ordinary text in many languages, with the fonts that this machine has."""

import numpy as np
import pytest

from compositor import read_layered
from compositor.scene.document import Layer
from compositor.text.font import EM
from compositor.text.paragraph import _shape
from tests.layered.parts import RED
from tests.layered.photoshop import Layer as PsdLayer
from tests.layered.photoshop import psd, type_layer
from tests.text.helpers import noto, typesetter


@pytest.fixture
def draw(compositor):
    def drawn(text, **fields):
        layer = {"text": text, "x": 50, "size": 40, **fields}
        return compositor.render({"width": 500, "height": 70, "layers": [layer]}).array

    return drawn


@pytest.mark.parametrize(
    ("text", "style", "font"),
    [
        ("東", {}, "SansCJK-Regular"),
        ("直骨、", {"lang": "ja"}, "SansCJK-Regular"),
        ("直骨、", {"lang": "zh-Hans"}, "SansCJK-Regular"),
        ("直骨、", {"lang": "zh-Hant"}, "SansCJK-Regular"),
        ("直骨한", {"lang": "ko", "weight": 700}, "SansCJK-Bold"),
        ("➜✦", {}, "SansSymbols2-Regular"),
        ("پیام،", {}, "SansArabic-Regular"),
        ("বাংলা।", {"weight": 800}, "SansBengali-Bold"),
    ],
)
def test_what_the_built_in_fonts_lack_comes_from_an_installed_one(draw, text, style, font):
    listed = draw(text, font=noto(font).read(), valign="baseline", y=50, **style)
    assert listed.any()
    assert np.array_equal(draw(text, valign="baseline", y=50, **style), listed)


def test_a_span_has_its_own_language(draw):
    noto("SansCJK-Regular")
    japanese, chinese = (draw("骨骨", lang=lang) for lang in ("ja", "zh"))
    mixed = draw(["骨", {"text": "骨", "lang": "zh"}], lang="ja")
    assert not np.array_equal(japanese, chinese)
    assert np.array_equal(mixed, np.hstack([japanese[:, :90], chinese[:, 90:]]))


@pytest.mark.parametrize(
    ("text", "case", "lang", "expected"),
    [
        ("indirim", "upper", "tr", "İNDİRİM"),
        ("ISPARTA İLİ", "lower", "az-Latn-AZ", "ısparta ili"),
        ("indirim straße", "upper", None, "INDIRIM STRASSE"),
        ("έκπτωση, Μάιος", "upper", "el", "ΕΚΠΤΩΣΗ, ΜΑΪΟΣ"),
        ("ÌR", "lower", "lt", "i\u0307\u0300r"),
        ("ijsje van de NS", "capitalize", "nl", "IJsje Van De NS"),
        ("it's in", "capitalize", "en", "It's In"),
        (["ΟΔΟ", "Σ Σ", "ΑΣ"], "lower", None, "οδος σας"),
        (["on", "e two"], "capitalize", None, "One Two"),
        (["big ", {"text": "iki", "lang": "tr"}], "upper", "en", ["BIG ", {"text": "İKİ", "lang": "tr"}]),
        (["ß", {"text": "i", "color": "red"}], "upper", "tr", ["SS", {"text": "İ", "color": "red"}]),
    ],
)
def test_case_follows_the_language(draw, text, case, lang, expected):
    assert np.array_equal(draw(text, case=case, lang=lang), draw(expected, lang=lang))


def test_photoshops_capitals_follow_the_language(compositor):
    scene = read_layered(psd(PsdLayer("T", RED, type_layer("Old", FontCaps=2)), size=(200, 120))).scene

    def drawn(text):
        layer = scene["layers"][0] | {"text": text, "lang": "tr", "font_name": None}
        return compositor.render(scene | {"layers": [layer]}).array

    assert np.array_equal(drawn("indirim"), drawn("İNDİRİM"))


ARABIC = "مرحبا بكم في متجرنا الجديد للتسوق لا سيما خصومات ضخمة"


def test_arabic_that_is_cut_short_stays_inside_its_box(draw):
    font = noto("SansArabic-Regular").read()
    for width in range(100, 400, 7):
        inked = np.flatnonzero(draw(ARABIC, font=font, width=width, max_lines=1)[..., 3].any(0))
        assert inked[0] >= 50 and inked[-1] <= 50 + width, width


@pytest.mark.parametrize("max_lines", [1, None])
@pytest.mark.parametrize(
    ("text", "font"),
    [
        (ARABIC.replace(" ", ""), "NastaliqUrdu-Regular"),
        ("shuf\xadfle of\xadfice To-Yo fjord", "Serif-Italic"),
        ("officeAVATARofficial->affluent", "Serif-Italic"),
        ("「東京」、アイスティーノート。イメージ", "SansCJK-Regular"),
    ],
    ids=["joined letters", "hyphens", "ligatures", "kerned kana"],
)
def test_no_cut_makes_a_line_wider_than_its_box(text, font, max_lines):
    source = noto(font)
    shaped = typesetter(lambda _: source).shape(Layer(text=text, font="f", size=48, max_lines=max_lines))
    for width in range(70, 330):
        wrapped = shaped.wrapped(width, None)
        widest = max(wrapped.shaped(number).width for number in range(len(wrapped.lines)))
        assert widest * wrapped.size / EM <= width + 1e-6


def test_a_line_that_is_cut_from_its_paragraph_is_as_if_shaped_alone():
    text = "AVATAR To. 3x4 -> 12:30 of-fice e\u0301te\u0301 a\u200bY “W” T/V"
    shaped = typesetter(None).shape(Layer(text=text))
    for width in range(8, 400, 3):
        wrapped = shaped.wrapped(width, None)
        for cut in (run for number in range(len(wrapped.lines)) for run in wrapped.shaped(number).runs):
            alone = _shape(text, cut.run)
            assert [each.codepoint for each in cut.glyphs] == [each.codepoint for each in alone.glyphs]
            assert cut.advances == alone.advances
