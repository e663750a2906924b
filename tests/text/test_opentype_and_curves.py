"""`curve`, `features` and `variations`."""

from cmath import phase

import numpy as np
import pytest
from PIL import Image

from compositor import InvalidInput
from tests.engine.art import scene
from tests.text.helpers import glyphs, typeset


def alpha(compositor, **fields):
    layer = {"x": 200, "y": 200, "anchor": "center", "size": 60, **fields}
    return compositor.render(scene(layer, size=(400, 400))).array[..., 3]


def test_features_choose_other_glyphs():
    assert typeset("111").width < typeset("000").width
    assert typeset("111", features=["tnum"]).width == typeset("000", features=["tnum"]).width
    assert [len(glyphs(typeset("->", features=each))) for each in (None, ["-calt"], ["calt=0"])] == [1, 2, 2]


def test_variations_move_a_fonts_axes(compositor):
    assert np.array_equal(
        alpha(compositor, text="Aa", variations={"wght": 800}), alpha(compositor, text="Aa", weight=800)
    )
    assert (
        typeset("Headline", variations={"opsz": 32}).width
        < typeset("Headline", variations={"opsz": 14}).width
    )


@pytest.mark.parametrize("curve", [40, 180, 360, -90, -360])
def test_letters_stand_on_one_circle_and_span_the_angle(curve):
    runs = [run for fill in typeset("H" * 12, curve=curve).fills((1, 1)) for run in fill.runs]
    angles = np.unwrap([phase(run.turn) for run in runs])
    assert np.degrees(np.diff(angles)) == pytest.approx(curve / 12, abs=1e-6)
    origins = np.array([complex(*run.glyphs[0][1:3]) for run in runs])
    advance = typeset("H" * 1200).width / 1200
    middles = origins + advance / 2 * np.exp(1j * angles)
    centres = middles + 1j * np.exp(1j * angles) * 12 * advance / np.radians(curve)
    assert abs(centres - centres[0]).max() < 0.05


@pytest.mark.parametrize("letter", ["R", "e\u0323\u0302", "🍋"])
def test_a_letter_is_turned_and_not_bent(compositor, letter):
    both = alpha(compositor, text=letter * 2, curve=180, size=50, letter_spacing=60)
    alone = Image.fromarray(alpha(compositor, text=letter, size=200, rotation=0))

    def cropped(image):
        return np.asarray(
            image.crop(image.point(lambda level: 255 * (level > 127)).getbbox()).resize((12, 12)), float
        )

    (run,) = (
        fill.runs[1] for fill in typeset(letter * 2, curve=180, size=50, letter_spacing=60).fills((1, 1))
    )
    turned = alone.rotate(-np.degrees(phase(run.turn)), Image.Resampling.BICUBIC)
    got = cropped(Image.fromarray(both[:, 200:]))
    assert abs(got - cropped(turned)).mean() < 10 < abs(got - cropped(alone)).mean()


def test_it_shrinks_to_its_box_and_takes_its_place_in_a_column(compositor):
    arch = {"id": "arch", "text": "Over the rainbow", "curve": 150, "size": 80}
    drawn = scene(arch, {"id": "under", "text": "x"}, size=(300, 300), layout={"direction": "column"})
    first, second = compositor.layout(drawn).layers
    assert (
        first.font_size < 80
        and first.lines == ["Over the rainbow"]
        and second.corners[0][1] >= first.height - 1
    )
    ids = compositor.render(drawn, output="ids").array
    rows, columns = (ids == 1).nonzero()
    assert rows.max() < first.height and np.ptp(columns) > 250
    assert not (ids[int(first.height) - 20 : int(first.height), 120:180] == 1).any()


@pytest.mark.parametrize(
    "fields", [{"underline": True}, {"text": "~~a~~", "markup": True}, {"text": "a" * 1001}]
)
def test_what_cannot_be_curved_is_refused(compositor, fields):
    with pytest.raises(InvalidInput, match="curve"):
        alpha(compositor, **{"text": "a", "curve": 20} | fields)
