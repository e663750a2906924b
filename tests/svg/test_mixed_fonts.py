"""Texts that need several fonts, against Chromium."""

import pytest

from compositor.errors import InvalidInput
from tests.assets.helpers import picture
from tests.svg.test_as_a_browser import mismatch
from tests.text.helpers import noto

ARABIC = "Noto Serif, Noto Sans Arabic"
CJK = "Noto Serif, Noto Sans CJK JP"
EMOJI = "Noto Serif, Noto Color Emoji"
MIXED = {
    "Japanese": (CJK, "Tokyo 東京 office"),
    "Japanese first": (CJK, "東京 office です"),
    "Arabic": (ARABIC, "Hello مرحبا بالسلام fine"),
    "Arabic first": (ARABIC, "مرحبا 2024 (Hello)"),
    "right to left": (ARABIC, "مرحبا Hello بالسلام!", 'x="390" direction="rtl"'),
    "centred": (ARABIC, "\n  Hello  سلام\n", 'x="200" text-anchor="middle"'),
    "spaced": (CJK, "Tokyo 東京", 'x="9" letter-spacing="4"'),
    "lines": (
        ARABIC,
        '\n <tspan x="9" y="30">a مرحبا</tspan>\n <tspan x="9" dy="35"> b <tspan fill="red">لا</tspan></tspan>',
    ),
    "on a path": (ARABIC, '<textPath href="#line">Hello سلام</textPath>', ""),
    "Hebrew with points": ("Noto Serif, Noto Sans Hebrew", "Peace שָׁלוֹם now"),
    "Devanagari": ("Noto Serif, Noto Sans Devanagari", "Hello नमस्ते किताब"),
    "Devanagari alone": ("Noto Sans Devanagari", "नमस्ते किताब"),
    "Thai": ("Noto Serif, Noto Sans Thai", "Hello ที่นี่ น้ำ"),
    "emoji": (EMOJI, "A fine 🍋 day"),
    "joined emoji": (EMOJI, "We 👩‍👩‍👧 fly 🇯🇵 now 👍🏽"),
    "bold span": ("Noto Serif", 'A fine <tspan font-weight="bold">office</tspan> day'),
    "ligature in one font": ("Noto Serif", 'fit <tspan font-family="DejaVu Sans Mono">office</tspan> fly'),
    "ligature in the other": ("DejaVu Sans Mono", 'fit <tspan font-family="Noto Serif">office</tspan> fly'),
    "combining accent": ("Noto Serif", 'Le <tspan font-weight="bold">cafe\u0301</tspan> noir'),
    "middle baseline": (ARABIC, "Hello مرحبا", 'x="9" dominant-baseline="middle"'),
    "Khmer": ("Noto Serif, Noto Sans Khmer", "Việt លើ"),
    "Korean and Bengali": (f"{CJK}, Noto Sans Bengali", "한국어 office কোন"),
    "signs as emoji": (EMOJI, "Top 1️⃣ ❤️ now"),
    "right to left in spans": (ARABIC, "<tspan>سلام</tspan><tspan> Hello</tspan>", 'x="390" direction="rtl"'),
    "kept spaces": (CJK, "  東京  a  東京", 'x="9" xml:space="preserve"'),
    "bold Arabic": (ARABIC, 'سلام <tspan font-weight="bold">مُحَمَّد</tspan>'),
    "Tamil": ("Noto Serif, Noto Sans Tamil", "Hi கொடு"),
    "spaces at the edges of spans": (
        "Noto Serif",
        ' a<tspan fill="red"> b </tspan> c<tspan> <tspan>d </tspan></tspan> ',
        'x="390" text-anchor="end"',
    ),
    "centred lines": (
        "Noto Serif",
        '\n <tspan x="200" y="30">one</tspan>\n <tspan x="200" dy="35">two</tspan>\n',
        'text-anchor="middle"',
    ),
    "placed one by one": ("Noto Serif", 'f<tspan font-weight="bold">it</tspan>', 'x="9 40 80"'),
}


@pytest.fixture(autouse=True, scope="module")
def _noto_is_installed():
    for name in ("SansArabic-Regular", "SansCJK-Regular", "ColorEmoji"):
        noto(name)


def drawing(family, words, more='x="9"', root=""):
    return f"""<svg xmlns="http://www.w3.org/2000/svg" width="400" height="80" {root}>
        <path id="line" d="M9 70L390 30" fill="none"/>
        <text y="50" {more} font-size="28" font-family="{family}" text-rendering="geometricPrecision">{words}</text>
        </svg>""".encode()


@pytest.mark.parametrize("name", MIXED)
def test_each_part_is_set_in_its_font(as_chromium, name):
    data = drawing(*MIXED[name])
    assert mismatch(picture(data), as_chromium(data)) <= 1


@pytest.mark.parametrize(
    "text",
    [
        (f"{ARABIC}, Noto Sans Devanagari", "سلام नमस्ते"),
        (ARABIC, 'مُحَمَّد <tspan font-weight="bold">مُحَمَّد</tspan>'),
        (ARABIC, "Hello سلام", 'x="9" dx="0 4 4"'),
        ("Noto Serif", 'f<tspan font-weight="bold">ine</tspan>'),
    ],
    ids=["two scripts", "two weights", "placed one by one", "half a ligature"],
)
def test_what_would_be_garbled_is_refused_if_it_shows(text):
    with pytest.raises(InvalidInput, match="a mixture of fonts or scripts in '"):
        picture(drawing(*text))
    assert not picture(drawing(*text, root='visibility="hidden"')).any()


@pytest.mark.parametrize(
    ("language", "region"), [('xml:lang="ja"', "JP"), ('xml:lang="zh-Hans"', "SC"), ('lang="zh-Hant"', "TC")]
)
def test_an_installed_font_for_the_language_stands_in(as_chromium, language, region):
    words = "Tokyo <tspan>直骨海</tspan>"
    ours = picture(drawing("Noto Serif", words, root=language))
    assert mismatch(ours, as_chromium(drawing(f"Noto Serif, Noto Sans CJK {region}", words))) <= 1
