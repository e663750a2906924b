"""A channel is taken for what its name says, and never by a guess."""

import io

import imagecodecs
import numpy as np
import OpenEXR
import pytest

from compositor import Compositor
from compositor.errors import InvalidInput, UnsupportedFile
from tests.assets.helpers import exr, opened, picture, tiff

WHITE, BLACK, DISTANCES = np.ones((1, 4), "f4"), np.zeros((1, 4), "f4"), np.float32([[5, 2, 3, 1]])


def named(prefix, letters, plane):
    return {prefix + letter: plane for letter in letters}


def in_parts(*parts, **header):
    file = io.BytesIO()
    OpenEXR.File([OpenEXR.Part(dict(header), channels, name) for name, channels in parts]).write(file)
    return file.getvalue()


def test_blender_s_file_output_is_a_map_of_its_depth():
    data = exr(named("Image.", "RGB", np.float32([[0, 0.2, 0.6, 1]])) | {"Depth.V": DISTANCES})
    layer = {"fill": "red", "depth": {"map": data, "range": [1, 5]}}
    with Compositor() as c:
        depth = c.render({"width": 4, "height": 1, "layers": [layer]}, output="depth").array
    assert depth[0] == pytest.approx([1, 0.25, 0.5, 0], abs=1e-4)


CLEAR = {
    "Depth.V": exr(named("Image.", "RGB", WHITE) | {"Depth.V": DISTANCES, "Mist.V": BLACK}),
    "bare": exr(named("", "RGB", WHITE) | {"depth": DISTANCES}),
    "long names": exr(named("rgba.", ["red", "green", "blue"], WHITE) | {"depth.Y": DISTANCES}),
    "grey": exr({"Y": WHITE, "Z": DISTANCES} | named("Normal.", "XYZ", BLACK)),
    "composited": exr(
        named("Composite.Combined.", "RGB", WHITE)
        | named("Back.Combined.", "RGB", BLACK)
        | {"Back.Depth.Z": DISTANCES}
    ),
    "view layers": exr(named("B.Combined.", "RGB", WHITE) | {"A.Depth.Z": BLACK, "B.Depth.Z": DISTANCES}),
    "stereo": exr(
        named("V.Combined.right.", "RGB", WHITE)
        | named("V.Combined.left.", "RGB", BLACK)
        | {"V.Depth.right.Z": DISTANCES, "V.Depth.left.Z": BLACK},
        multiView=["right", "left"],
    ),
    "parts": in_parts(
        ("diffuse", named("", "RGB", BLACK)), ("rgba", named("", "RGB", WHITE)), ("depth", {"V": DISTANCES})
    ),
    "numbered parts": in_parts(
        ("one", named("", "RGB", WHITE)), ("two", {"Z": DISTANCES} | named("", "RGB", BLACK))
    ),
}


@pytest.mark.parametrize("name", CLEAR)
def test_the_picture_and_the_depth_are_found_by_name(name):
    library, source = opened(CLEAR[name])
    assert (picture(CLEAR[name]) == 255).all()
    assert np.array_equal(library.depth_map(source)[..., 0], DISTANCES)


@pytest.mark.parametrize("name", ["V", "R", "A", "Mist.Z", "Depth.V"])
def test_a_lone_channel_is_the_picture_and_the_map(name):
    library, source = opened(data := exr({name: DISTANCES}))
    assert np.array_equal(library.depth_map(source)[..., 0], DISTANCES)
    assert (picture(data)[..., 3] == 255).all()


@pytest.mark.parametrize(
    ("channels", "listed"),
    [
        (named("diffuse.", "RGB", WHITE) | named("spec.", "RGB", BLACK), r"diffuse\.\*, spec\.\*"),
        (named("A.Combined.", "RGB", WHITE) | named("B.Combined.", "RGB", BLACK), r"A\.Combined"),
        (named("Normal.", "XYZ", WHITE), "Normal"),
        (named("", "uv", WHITE), "u, v"),
    ],
    ids=["passes", "view layers", "a vector", "two channels"],
)
def test_a_doubtful_picture_is_refused_but_its_depth_serves(channels, listed):
    with pytest.raises(UnsupportedFile, match=listed):
        picture(exr(channels))
    library, source = opened(exr(channels | {"Depth.Z": DISTANCES}))
    library.check(source)
    assert np.array_equal(library.depth_map(source)[..., 0], DISTANCES)


BANDS = np.uint8([[[255, 9, 70], [255, 80, 3]]])
DOUBTFUL = {
    "distance": exr(named("Image.", "RGB", WHITE) | {"distance.V": DISTANCES}),
    "A.Depth": exr(named("", "RGB", WHITE) | {"A.Depth.Z": BLACK, "B.Depth.Z": DISTANCES}),
    "channel 2, channel 3": tiff(BANDS, photometric="minisblack", planarconfig="contig"),
    "channel 3": bytes(
        imagecodecs.jpegxl_encode(np.uint8([[[9] * 8] * 8] * 3), photometric="gray", planar=True)
    ),
}


@pytest.mark.parametrize("listed", DOUBTFUL)
def test_a_map_with_other_channels_is_not_read_by_brightness_unasked(listed):
    library, source = opened(DOUBTFUL[listed])
    with pytest.raises(InvalidInput, match=listed):
        library.depth_map(source)
    assert np.array_equal(library.depth_map(source, by_brightness=True), library.samples(source))
