"""Zips that earlier releases exported draw as they did then."""

from pathlib import Path

from compositor import Compositor, read_layered

# Red, under a map that runs from blue to orange, and blue at a depth of 0.35.
FIRST = Path(__file__).with_name("exported-by-0.1.0.zip")


def test_a_colour_depth_map_of_the_first_format_is_read_by_its_brightness():
    with Compositor() as compositor:
        reds = compositor.render(read_layered(FIRST).scene).array[0, :, 0]
    assert reds.tolist() == [255] * 9 + [0] * 7


def test_a_zip_of_today_is_not_taken_for_one(tmp_path):
    scene = read_layered(FIRST).scene
    del scene["layers"][0]["depth"]["channel"]
    with Compositor() as compositor:
        compositor.export(scene, tmp_path / "new.zip")
    assert "channel" not in read_layered(tmp_path / "new.zip").scene["layers"][0]["depth"]
