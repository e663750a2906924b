"""Photoshop documents: layer styles."""

import numpy as np
import pytest

from tests.engine.art import rect, scene
from tests.engine.checks import assert_close
from tests.layered.helpers import assert_shows
from tests.layered.parts import BACKGROUND, BEHIND, GREYS, RED
from tests.layered.photoshop import Enum, Layer, Mask, color, effects, psd


def test_shadow_stroke_and_overlay(compositor):
    style = effects(
        DrSh={
            "Md": Enum("Mltp"),
            "Clr": color(0, 0, 0),
            "Opct": 60.0,
            "lagl": 180.0,
            "Dstn": 9.0,
            "blur": 5.0,
        },
        FrFX={"Clr": color(0, 0, 255), "Sz": 3.0, "Styl": Enum("InsF")},
        SoFi={"Clr": color(0, 255, 0), "Opct": 40.0},
    )
    expected = rect("#996600", 15, 15, 24, 16, outline={"width": 3, "color": "blue", "position": "inside"})
    expected["shadow"] = {"x": 9, "blur": 5 / 6**0.5, "color": "#00000099"}
    assert_shows(
        compositor, psd(BACKGROUND, Layer("styled", RED, style, x=15, y=15)), scene(BEHIND, expected)
    )


def test_a_coloured_shadow_multiplies(compositor):
    style = effects(DrSh={"Md": Enum("Mltp"), "Clr": color(0, 128, 255), "lagl": 180.0, "Dstn": 9.0})
    expected = scene(BEHIND, rect("#0080ff", 9, 0, 24, 16, blend="multiply"), {"image": RED})
    assert_shows(compositor, psd(BACKGROUND, Layer("styled", RED, style)), expected)


@pytest.mark.parametrize(
    ("mode", "fields", "rgba"),
    [
        ("Nrml", {"fill": 0}, (0, 128, 255, 102)),
        ("Nrml", {"fill": 128}, (110, 73, 145, 179)),
        ("Mltp", {}, (153, 0, 0, 255)),
    ],
)
def test_an_overlay_outlasts_fill_opacity_and_has_its_own_mode(compositor, mode, fields, rgba):
    style = effects(SoFi={"Md": Enum(mode), "Clr": color(0, 128, 255), "Opct": 40.0})
    assert_close(compositor.render(psd(Layer("styled", RED, style, **fields))).array[:16, :24], rgba)


BLUE = {"Clr": color(0, 0, 255)}
SOFT = {"blur": 6.0, "lagl": 90.0, "Dstn": 3.0, **BLUE}


@pytest.mark.parametrize(
    ("given", "styles"),
    [
        ({"IrSh": SOFT}, [{"inner_shadow": {"size": 6, "y": 3, "color": "blue"}}]),
        (
            {"IrGl": SOFT | {"glwS": Enum("SrcC"), "Inpr": 40.0}, "OrGl": SOFT | {"Md": Enum("Scrn")}},
            [
                {"outer_glow": {"size": 6, "color": "blue", "range": 1, "blend": "screen"}},
                {"inner_glow": {"size": 6, "color": "blue", "range": 0.4, "source": "center"}},
            ],
        ),
        (
            {"ChFX": SOFT | {"Opct": 50.0}},
            [{"satin": {"size": 6, "x": 0, "y": 3, "color": "blue", "opacity": 0.5}}],
        ),
        (
            {
                "ebbl": SOFT
                | {
                    "bvlS": Enum("Embs"),
                    "bvlD": Enum("Out"),
                    "hglC": color(255, 255, 255),
                    "sdwC": color(0, 0, 0),
                    "hglM": Enum("Scrn"),
                    "sdwM": Enum("Mltp"),
                }
            },
            [{"bevel": {"style": "emboss", "size": 3, "depth": -1, "angle": 0}}],
        ),
        (
            {"GrFl": {"Grad": GREYS, "Angl": 0.0, "Type": Enum("Rflc")}},
            [
                {
                    "overlay": {
                        "color": {
                            "type": "reflected",
                            "stops": ["black", "#f0f0f0"],
                            "angle": 90,
                            "center": (12.5 / 24, 0.5),
                        }
                    }
                }
            ],
        ),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_effects_become_styles(compositor, given, styles):
    file = psd(BACKGROUND, Layer("styled", RED, effects(**given), x=15, y=15))
    assert_shows(compositor, file, scene(BEHIND, {"image": RED, "x": 15, "y": 15, "styles": styles}))


def test_a_mask_can_hide_effects_instead_of_shaping_them(compositor):
    blocks = effects(FrFX={"Sz": 4.0, **BLUE}) | {"lmgm": b"\1"}
    left = Mask(np.full((48, 30), 255, np.uint8))
    row = compositor.render(psd(Layer("l", RED, blocks, x=15, y=15, mask=left))).array[22]
    assert row[[12, 28, 31]].tolist() == [[0, 0, 255, 255], [255, 0, 0, 255], [0] * 4]
