"""Motion blur and noise wherever a field can go: in labels, keyframes, overrides, tables and exports."""

import numpy as np
import pytest
from PIL import Image

from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close

RING = {"id": "ring", "image": art.cut_out(art.noise(0, 60, 60), 0.4), "x": 70, "y": 50, "label": "ring"}
ROWS = [(30, 10, 0.1, 1), (30, 10, 0.1, 2), (120, 80, 0, 2), (0, 80, 0.3, 2**32 - 1), (9, 0, 0.3, 4)]
PATHS = "motion_blur.length", "motion_blur.angle", "noise.amount", "noise.seed"


def with_ring(**fields):
    layers = {"image": art.smooth(1, 240, 180)}, RING | fields, rect("gold", 9, 150, 20, 20, label="tag")
    return scene(*layers, size=(240, 180))


def fields_of(length, angle, amount, seed):
    return {"motion_blur": {"length": length, "angle": angle}, "noise": {"amount": amount, "seed": seed}}


@pytest.mark.parametrize("grouped", [False, True])
def test_they_change_no_label_and_no_id(compositor, grouped):
    sharp = with_ring()
    shaken = with_ring(**fields_of(*ROWS[0]))
    if grouped:
        shaken = sharp | {"layers": [{"layers": sharp["layers"]} | fields_of(*ROWS[0])]}
    assert not np.array_equal(compositor.render(shaken).array, compositor.render(sharp).array)
    assert_close(*(compositor.render(each, output="ids").array for each in (shaken, sharp)), 0)
    assert np.array_equal(compositor.labels(shaken).boxes, compositor.labels(sharp).boxes)


def test_keyframes(compositor):
    tracks = {path: [[0, 0], [1, 2 * value]] for path, value in zip(PATHS, ROWS[0], strict=True)}
    got = compositor.render(with_ring(animate=tracks), time=0.5).array
    assert_close(got, compositor.render(with_ring(**fields_of(*ROWS[0]))).array, 0)


def test_a_stored_scene_with_overrides_is_the_scene_drawn_alone(compositor):
    board = compositor.create_scene(with_ring())
    for row in ROWS:
        got = board.render({"ring": fields_of(*row)}).array
        assert_close(got, compositor.render(with_ring(**fields_of(*row))).array, 0)


def test_columns_of_a_batch(compositor, tmp_path):
    lines = [[f"ring.{path}" for path in PATHS], *ROWS]
    (table := tmp_path / "rows.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
    compositor.batch(with_ring(), table, tmp_path / "out")
    for row, file in zip(ROWS, sorted((tmp_path / "out").glob("*.png")), strict=True):
        expected = compositor.render(with_ring(**fields_of(*row))).array
        assert_close(np.array(Image.open(file).convert("RGBA")), expected, 0)


def test_an_openraster_file_has_them_in_its_layer(compositor, tmp_path):
    shaken = with_ring(**fields_of(*ROWS[0]))
    compositor.export(shaken, path := tmp_path / "shaken.ora")
    assert_close(compositor.render(path).array, compositor.render(shaken).array)
