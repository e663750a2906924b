"""Against Chromium."""

import random
import re

import numpy as np
import pytest
from scipy.ndimage import uniform_filter

from compositor.errors import InvalidInput
from tests.assets.helpers import picture
from tests.svg.features import DRAWN, REFUSED, ROOTS, document, filtered


def mismatch(ours, theirs):
    """Two rasterisers soften edges differently, so it is by small neighbourhoods, and by flat colour.

    Above 1 is a mismatch: 40 levels over any 5×5 pixels, or 4 levels where Chromium's picture is flat.
    """
    ours, theirs = (
        np.dstack([each[..., :3] * (each[..., 3:] / 255), each[..., 3]]) for each in (ours, theirs)
    )
    near = uniform_filter(ours - theirs, (5, 5, 1))
    is_flat = uniform_filter(abs(theirs - uniform_filter(theirs, (3, 3, 1))), (5, 5, 1)).max(-1) < 0.2
    return max(abs(near).max() / 40, abs(near[is_flat]).max() / 4)


@pytest.mark.parametrize("name", DRAWN)
def test_a_feature(as_chromium, name):
    data = document([DRAWN[name]])
    assert mismatch(picture(data), as_chromium(data)) <= 1


@pytest.mark.parametrize("name", ["BackgroundImage", "BackgroundAlpha", "FillPaint", "StrokePaint", "later"])
@pytest.mark.parametrize(
    "steps",
    [
        '<feFlood flood-opacity="0"/><feBlend in="SourceGraphic" in2="NAME"/>',
        '<feFlood flood-color="blue" flood-opacity=".2"/><feMerge><feMergeNode in="NAME"/></feMerge>',
        '<feColorMatrix type="hueRotate" values="90"/><feDropShadow in="NAME"/><feOffset result="later"/>',
        '<feOffset dx="9" result="NAME"/><feFlood/><feOffset in="NAME"/>',
    ],
    ids=["blend", "merge", "shadow", "defined"],
)
def test_an_input_that_no_step_made_is_the_last_result(as_chromium, name, steps):
    data = document([f'<g fill-opacity=".4">{filtered(steps.replace("NAME", name))}</g>'])
    ours, theirs = picture(data), as_chromium(data)
    assert abs(int(ours[..., 3].max()) - theirs[..., 3].max().item()) <= 1
    assert mismatch(ours, theirs) <= 1


@pytest.mark.parametrize("root", ROOTS)
def test_a_root(as_chromium, root):
    data = document([DRAWN["transform attribute"], DRAWN["units"], DRAWN["non-scaling-stroke"]], root)
    assert mismatch(picture(data), as_chromium(data)) <= 1


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_not_drawn_is_named_only_if_it_shows(name):
    with pytest.raises(InvalidInput, match=re.escape(name)):
        picture(document([REFUSED[name]]))
    assert not picture(document([f'<g display="none">{REFUSED[name]}</g>'])).any()


@pytest.mark.parametrize("side", [7.4, 12.5, 25.3])
@pytest.mark.parametrize("turn", ["", "rotate(30)", "scale(1.1 .9)"])
def test_a_pattern_keeps_its_spacing(as_chromium, side, turn):
    tile = (
        f'<rect width="{side}" height="{side}" fill="gold"/><circle cx="{side / 2}" cy="{side / 2}" r="3"/>'
    )
    data = f"""<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200">
        <pattern id="a" patternTransform="{turn}" x="2" width="{side}" height="{side}"
            patternUnits="userSpaceOnUse">{tile}</pattern>
        <pattern id="b" href="#a"/><rect width="300" height="200" fill="url(#b)"/></svg>"""
    ours, theirs = picture(data.encode()), as_chromium(data.encode())
    # A dot may be half a pixel off. Once the spacing is wrong, the two pictures are not correlated at all.
    assert np.corrcoef(ours[..., 0].ravel(), theirs[..., 0].ravel())[0, 1] > 0.9
    assert ours[..., 3].min() >= 250


KNOWN_MISSES = {
    129: "Chromium darkens the edges of bold text",
}


def seeded(seed):
    """Four features, each inside the effect of another. Also gives the names that it may be refused by."""
    dice = random.Random(seed)
    names = dice.sample(list(DRAWN), 4)
    around = [
        "",
        "opacity:.6",
        "scale:.8",
        "fill:oklch(.6 .2 140)",
        "font-size:12px",
        "filter:hue-rotate(40deg)",
    ]
    pieces = [f'<g style="{dice.choice(around)}">{DRAWN[name]}</g>' for name in names]
    refused = dice.sample(list(REFUSED), seed % 25 == 0)
    pieces[: len(refused)] = map(REFUSED.get, refused)
    return document(pieces, dice.choice(ROOTS)), [*refused, "turned or mirrored"]


def test_seeded_mixtures(as_chromium):
    errors, count = {}, 200
    for seed in range(count):
        data, reasons = seeded(seed)
        try:
            errors[seed] = mismatch(picture(data), as_chromium(data))
        except InvalidInput as error:
            assert any(reason in str(error) for reason in reasons)
    missed = {seed for seed, error in errors.items() if error > 1}
    assert missed <= KNOWN_MISSES.keys()
    assert len(errors) - len(missed) >= 0.9 * count
