import io
import random
import string
from itertools import groupby

import numpy as np
import pytest
import zxingcpp
from PIL import Image

from compositor import InvalidInput

URL = "https://example.com/p/12345?a=b&c=%20"


def scene(**layer):
    return {"width": 400, "height": 400, "background": "white", "layers": [{"id": "code", **layer}]}


def scanned(frame):
    found = zxingcpp.read_barcode(Image.open(io.BytesIO(frame.encode("jpeg"))))
    return found and found.text


@pytest.mark.parametrize("seed", range(12))
def test_it_scans_and_lies_in_the_same_place_at_any_size_and_scale(compositor, seed):
    dice = random.Random(seed)
    text = "".join(dice.choices(string.printable[:95] + "ößé猫😀" * (seed % 2), k=dice.randint(1, 80)))
    box = {"x": dice.uniform(0, 20), "y": dice.uniform(0, 20), "width": dice.uniform(200, 380)}
    extents = {}
    for scale in 1, 0.75, 1.5, 2:
        frame = compositor.render(scene(qr=text, **box), scale=scale)
        assert scanned(frame) == text
        grey = frame.array[..., 0]
        assert set(np.unique(grey)) == {0, 255}
        extents[scale] = np.ptp(np.argwhere(grey == 0), axis=0) + 1
        assert extents[scale] == pytest.approx(extents[1] * scale, abs=0.5)
        lines = *grey[::7], *grey.T[::7]
        runs = [len(list(run)) for line in lines for _, run in groupby(np.trim_zeros(255 - line))]
        assert scale % 1 or all(run % min(runs) == 0 for run in runs)


@pytest.mark.parametrize(
    ("text", "mark"), [("ÄÖÜ", b"]Q2\\000026"), ("café €5", b"]Q2\\000026"), (URL, b"]Q1")]
)
def test_utf_8_is_marked_and_ascii_is_not(compositor, text, mark):
    found = zxingcpp.read_barcode(
        compositor.render(scene(qr=text)).array[..., 0], text_mode=zxingcpp.TextMode.HexECI
    )
    assert bytes.fromhex(found.text) == mark + text.encode()


def test_it_has_its_own_quiet_zone_and_scans_on_a_dark_ground(compositor):
    frame = compositor.render(
        scene(qr=URL, x=50, y=50, background="white", color="navy") | {"background": "black"}
    )
    assert scanned(frame) == URL
    assert [tuple(frame.array[at, at, :3]) for at in (49, 50, 65, 66)] == [
        (0, 0, 0),
        *[(255,) * 3] * 2,
        (0, 0, 128),
    ]


def test_padding_takes_the_place_of_the_quiet_zone(compositor):
    dark = compositor.render(scene(qr="a", width=210 + 6, padding=3)).array[..., 0] == 0
    assert np.argwhere(dark).min() == 3 and np.argwhere(dark).max() == 212


def test_it_stays_square_in_a_wide_box_and_scans_when_turned(compositor):
    assert scanned(compositor.render(scene(qr=URL, y=90, width=400, height=220, rotation=20))) == URL


def test_in_a_box_too_small_for_whole_pixels_it_is_grey(compositor):
    grey = compositor.render(scene(qr=URL, width=10, padding=0)).array[:10, :10, 0]
    assert 90 < grey.mean() < 165


def test_an_empty_one_draws_nothing_and_a_long_one_is_refused(compositor):
    assert (compositor.render(scene(qr="", width=99, background="red")).array == 255).all()
    with pytest.raises(InvalidInput, match=r"layer 'code', field 'qr'.*2,331 bytes"):
        compositor.render(scene(qr="x" * 2332))
