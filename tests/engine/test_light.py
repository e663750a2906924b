"""More than eight bits: precision, gamut and light above white."""

import io

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from compositor import InvalidInput, UnsupportedFile
from tests.light import P3, P3_RED, encoded, exr, in_p3, linear, png16, read_exr, rgba_of

GREY = exr((0.2, 0.2, 0.2))


def scene(*layers, **fields):
    layers = [each if isinstance(each, dict) else {"image": each} for each in layers]
    return {"blend_space": "linear", "layers": layers, **fields}


def color(compositor, scene, **view):
    return compositor.render(scene, **view).array[4, 4, :3].tolist()


@pytest.mark.parametrize("space", ["linear", "srgb"])
def test_exposure_brings_light_above_white_back(compositor, space):
    bright = {"image": exr((4, 4, 4)), "adjust": [{"exposure": -3}]}
    assert color(compositor, scene(bright, blend_space=space)) == [188] * 3
    on_top = scene(exr((4, 4, 4)), {"adjust": [{"exposure": -3}]}, blend_space=space)
    assert color(compositor, on_top) == [188] * 3


@pytest.mark.parametrize(
    ("rgba", "expected"), [((0.8, 0.4, 0.1, 0.25), [249, 196, 137]), ((0.6, 0.3, 0, 0), [231, 188, 124])]
)
@pytest.mark.parametrize(
    "fields",
    [{}, {"width": 5, "height": 5}, {"width": 30, "height": 30}, {"blur": 0.1}, {"blend": "lighter"}],
)
def test_premultiplied_light_adds_up(compositor, rgba, expected, fields):
    if "blend" in fields:
        expected = np.rint(255 * encoded(np.add(rgba[:3], 0.2)).clip(0, 1)).tolist()
    assert color(compositor, scene(GREY, {"image": exr(rgba), **fields})) == expected


def test_a_glow_takes_colour_steps_and_shows_in_either_blend_space(compositor):
    glow = {"image": exr((1.2, 0.6, 0, 0)), "adjust": [{"exposure": -1}]}
    assert color(compositor, scene(GREY, glow)) == [231, 188, 124]
    red, green, blue = color(compositor, scene(GREY, exr((0.6, 0.3, 0, 0)), blend_space="srgb"))
    assert red > 190 and red > green > blue


@pytest.mark.parametrize(("tone_map", "white"), [("auto", 255), ("clip", 255), ("soft", 243)])
def test_no_tone_depends_on_the_rest_of_the_picture(compositor, tone_map, white):
    for brightest in 1, 50:
        (pixels := np.ones((8, 8, 3)))[0, 0] = brightest
        assert color(compositor, scene(exr(pixels), tone_map=tone_map)) == [white] * 3


def test_soft_keeps_midtones_and_the_order_and_hue_of_highlights(compositor):
    light = np.geomspace(0.01, 20, 64)[None, :, None] * (1, 0.5, 0.25)
    got = linear(compositor.render(scene(exr(light), tone_map="soft"), bits=16).array[0, :, :3] / 65535)
    assert np.allclose(got[light[0, :, 0] < 0.8], light[0][light[0, :, 0] < 0.8], atol=1e-4)
    assert (np.diff(got[:, 0]) > 0).all() and np.allclose(got[:, 1], got[:, 0] / 2, atol=1e-4)


@pytest.mark.parametrize("format", ["png", "jpeg"])
@pytest.mark.parametrize("fields", [{}, {"width": 9}, {"adjust": [{"brightness": 1}]}, {"trim": True}])
def test_a_wide_gamut_reaches_a_wide_profile(compositor, format, fields):
    frame = compositor.render({"layers": [{"image": in_p3("red", format), **fields}]})
    written = Image.open(io.BytesIO(frame.encode("png", profile=P3)))
    assert written.info["icc_profile"] == P3
    assert np.abs(np.subtract(written.getpixel((4, 4)), (255, 0, 0))).max() <= (format == "jpeg")


def test_a_keyed_photo_keeps_its_gamut(compositor):
    (photo := Image.new("RGB", (60, 60), "white")).paste("red", (15, 15, 45, 45))
    photo.save(file := io.BytesIO(), "png", icc_profile=P3)
    got = compositor.render({"layers": [{"image": file.getvalue(), "key": True}]}, bits=32).array
    assert np.allclose(linear(got[30, 30, :3]), P3_RED, atol=2e-3) and got[2, 2, 3] == 0


def test_a_dark_ramp_of_16_bits_stays_smooth(compositor):
    ramp = png16(np.linspace(0, 4095, 256).round()[None].repeat(2, 0))
    for layers in (
        [{"image": ramp, "adjust": [{"brightness": 16}]}],
        [{"image": ramp}, {"adjust": [{"brightness": 16}]}],
    ):
        assert compositor.render(scene(*layers)).array[0, :, 0].tolist() == list(range(256))


def test_passes_are_listed_and_chosen(compositor):
    values = {"diffuse": 0.7, "spec": 0.6}
    file = exr(
        **{f"{name}.{c}": np.full((8, 8), value, "f2") for name, value in values.items() for c in "RGB"}
    )
    with pytest.raises(UnsupportedFile, match=r"diffuse\.\*, spec\.\*.*render_pass"):
        compositor.render(scene(file))
    with pytest.raises(InvalidInput, match=r"no pass named 'gloss'.*diffuse\.\*, spec\.\*") as refused:
        compositor.render(scene({"id": "a", "image": file, "render_pass": "gloss"}))
    assert (refused.value.layer, refused.value.field) == ("a", "render_pass")
    with pytest.raises(InvalidInput, match="only an OpenEXR file"):
        compositor.render(scene({"image": in_p3("red"), "render_pass": "spec"}))
    asset = compositor.upload(file).id
    both = scene(
        {"image": asset, "render_pass": "Diffuse"},
        {"image": asset, "render_pass": "spec", "blend": "linear-dodge"},
    )
    assert np.allclose(rgba_of(compositor.render(both).encode("exr")), (1.3, 1.3, 1.3, 1), atol=2e-3)


def test_added_passes_leave_a_soft_edge_as_it_was(compositor):
    values = {f"{name}.{c}": value for name, value in (("diffuse", 0.2), ("spec", 0.1)) for c in "RGB"}
    file = exr((0.3, 0.3, 0.3, 0.5), **{name: np.full((8, 8), value, "f4") for name, value in values.items()})
    passes = (
        {"image": file, "render_pass": "diffuse"},
        {"image": file, "render_pass": "spec", "blend": "linear-dodge"},
    )
    for under, expected in ([], (0.3, 0.3, 0.3, 0.5)), ([exr((2, 1, 0))], (1.3, 0.8, 0.3, 1)):
        assert np.allclose(
            rgba_of(compositor.render(scene(*under, *passes)).encode("exr")), expected, atol=2e-3
        )


def test_a_grey_tiff_keeps_its_light(compositor):
    tifffile.imwrite(file := io.BytesIO(), np.full((8, 8), 4, "f4"))
    layer = {"image": file.getvalue(), "color_space": "srgb-linear", "adjust": [{"exposure": -3}]}
    assert color(compositor, scene(layer)) == [188] * 3


def test_a_hidden_file_does_not_unclip_the_scene(compositor):
    grey = {"fill": "#ccc", "width": 8, "height": 8, "adjust": [{"brightness": 2}, {"brightness": 0.5}]}
    hidden = {"layers": [{"image": exr((4, 4, 4))}], "visible": False}
    assert color(compositor, scene(grey, hidden, width=8, height=8)) == color(
        compositor, scene(grey, width=8, height=8)
    )


def test_a_colour_space_comes_from_the_file_or_the_layer(compositor):
    acescg = 0.4, 0.2, 0.1
    to_srgb = [[1.70505, -0.62179, -0.08326], [-0.13026, 1.1408, -0.01055], [-0.024, -0.12897, 1.15297]]
    expected = np.rint(255 * encoded(np.dot(to_srgb, acescg))).tolist()
    assert color(compositor, scene(exr(acescg, header={"colorInteropID": "lin_ap1_scene"}))) == expected
    for image in exr(acescg, header={"colorInteropID": "studio:logc"}), np.full((8, 8, 3), acescg):
        assert color(compositor, scene({"image": image, "color_space": "acescg"})) == expected
    with pytest.raises(UnsupportedFile, match=r"studio:logc.*color_space"):
        compositor.render(scene(exr(acescg, header={"colorInteropID": "studio:logc"})))
    red = {"image": np.full((8, 8, 3), (255, 0, 0), np.uint8), "color_space": "display-p3"}
    assert np.allclose(linear(np.array(color(compositor, scene(red), bits=32))), P3_RED, atol=1e-4)
    assert color(compositor, scene({"image": in_p3((200, 90, 30)), "color_space": "srgb"})) == [200, 90, 30]


@pytest.mark.parametrize("space", ["srgb", "linear"])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_16_bits_come_back_exactly(compositor, space, channels):
    samples = np.random.default_rng(channels).integers(1, 2**16, (67, 131, channels), np.uint16)
    samples[0, :4, -1] = 1, 2, 65534, 65535
    frame = compositor.render(scene(png16(samples), blend_space=space), bits=16)
    expected = samples.repeat(3, 2) if channels == 1 else samples
    assert np.array_equal(imagecodecs.png_decode(frame.encode("png")), expected)
    assert np.array_equal(tifffile.imread(io.BytesIO(frame.encode("tiff"))), expected)


@pytest.mark.parametrize("format", ["exr", "tiff"])
def test_floats_come_back_as_they_were(compositor, format):
    dice = np.random.default_rng(3)
    light = np.dstack(
        [np.exp(dice.uniform(-8, 8, (20, 30, 3))), dice.uniform(-0.3, 1.3, (20, 30)).clip(0, 1)]
    )
    light[0, 0, 1] = -0.1
    file = compositor.render(scene(exr(light)), bits=32).encode(format)
    stored = rgba_of(file) if format == "exr" else tifffile.imread(io.BytesIO(file))
    assert stored.dtype == np.float32 and np.allclose(stored, light, 1e-4, 1e-7)
    assert np.allclose(rgba_of(compositor.render(scene(file), bits=32).encode("exr")), light, 1e-3, 1e-5)


def test_hdr_photos_keep_their_light_only_where_it_can_show(compositor):
    from compositor.encode.png import chunk

    plain = png16(np.full((8, 8, 3), round(0.751827 * 65535)))  # 1,000 nits in PQ.
    photo = plain[:33] + chunk(b"cICP", bytes([9, 16, 0, 1])) + plain[33:]
    darker = {"image": photo, "adjust": [{"exposure": -3}]}
    assert color(compositor, scene(darker)) == [99] * 3
    assert color(compositor, scene(darker, tone_map="clip")) == [206] * 3
    assert np.allclose(rgba_of(compositor.render(scene(photo)).encode("exr"))[..., :3], 1000 / 203, 2e-3)


def test_a_reduction_keeps_light_and_leaves_no_dark_ring(compositor):
    (pixels := np.full((96, 96, 3), 0.2))[50, 50] = 1000
    got = rgba_of(compositor.render(scene({"image": exr(pixels), "width": 24}), bits=32).encode("exr"))[
        ..., :3
    ]
    assert got.min() > 0.199 and got.mean() == pytest.approx(pixels.mean(), 0.01)


@pytest.mark.parametrize("space", ["srgb", "linear"])
@pytest.mark.parametrize("depth", [1, [1, 1, 0.99, 0.99]])
@pytest.mark.parametrize("radius", [5, 20])
def test_a_lens_turns_a_bright_point_into_a_bright_disc(compositor, space, depth, radius):
    (pixels := np.full((96, 96, 3), 0.01))[48, 48] = 2000
    lensed = scene(
        {"image": exr(pixels), "depth": depth}, blend_space=space, lens={"blur": radius, "focus": 0}
    )
    got = rgba_of(compositor.render(lensed, bits=32).encode("exr"))[..., 0]
    away = np.hypot(*(np.mgrid[:96, :96] - 48))
    is_coarse = depth != 1 and radius < 6  # It is gathered at half size, where it is only two texels wide.
    assert np.allclose(got[away < 0.5 * radius], 2000 / (np.pi * radius**2), 0.4 if is_coarse else 0.15)
    assert np.allclose(got[away > 1.6 * radius + 2], 0.01, 0.01)
    assert got.sum() == pytest.approx(pixels[..., 0].sum(), 0.05)


@pytest.mark.parametrize("depth", [1, [1, 1, 0.99, 0.99]])
def test_a_lens_keeps_a_glow(compositor, depth):
    glow = {"image": exr(np.full((40, 40, 4), (0.6, 0.3, 0, 0))), "depth": depth}
    lensed = scene(glow, background="#7c7c7c", lens={"blur": 4, "focus": 0})
    assert np.abs(compositor.render(lensed).array[20, 20, :3] - [231, 188, 124]).max() <= 1


def within(values):
    return np.clip(values, 0, 1)


MODES = {
    "multiply": lambda b, s: b * s,
    "screen": lambda b, s: b + s - within(b) * within(s),
    "darken": np.minimum,
    "lighten": np.maximum,
    "difference": lambda b, s: abs(b - s),
    "linear-dodge": np.add,
    "subtract": np.subtract,
    "exclusion": lambda b, s: within(b) + within(s) - 2 * within(b) * within(s),
    "linear-burn": lambda b, s: within(within(b) + within(s) - 1),
}


@pytest.mark.parametrize("mode", MODES)
def test_blend_modes_outside_the_range(compositor, mode):
    back, front = np.random.default_rng(5).uniform(-0.5, 3, (2, 20, 20, 3))
    both = scene(exr(back), {"image": exr(front), "blend": mode, "opacity": 0.5})
    got = linear(compositor.render(both, bits=32).array[..., :3])
    assert np.allclose(got, (back + MODES[mode](back, front)) / 2, atol=1e-4)


def by_brightest(values):
    gain = np.maximum(values.max(2, keepdims=True), 1)
    return within(values / gain) * gain


STEPS = [
    ({"contrast": 2}, lambda x: 2 * x - 0.5),
    ({"exposure": {"stops": 1, "gamma": 2}}, lambda x: encoded(np.sign(x) * abs(2 * linear(x)) ** 0.5)),
    ({"levels": {"gamma": 2}}, lambda x: within(x) ** 0.5 + x - within(x)),
    ({"curves": {"rgb": [[0, 0], [255, 127.5]]}}, lambda x: x - within(x) / 2),
    ({"hue_saturation": {}}, by_brightest),
    ({"gradient_map": ["black", "white"]}, lambda x: (within(x) @ [0.3, 0.59, 0.11])[..., None]),
]


@pytest.mark.parametrize(("step", "expected"), STEPS)
def test_colour_steps_outside_the_range(compositor, step, expected):
    values = np.random.default_rng(6).uniform(-0.5, 3, (20, 20, 3))
    got = compositor.render({"layers": [{"image": values, "color_space": "srgb", "adjust": [step]}]}, bits=32)
    assert np.allclose(got.array[..., :3], expected(values), atol=2e-4)


def test_a_scene_of_ordinary_files_clips_after_each_step_unless_it_asks(compositor):
    layer = {"fill": "#ccc", "width": 8, "height": 8, "adjust": [{"brightness": 2}, {"brightness": 0.5}]}
    plain = {"width": 8, "height": 8, "layers": [layer]}
    assert color(compositor, plain) == pytest.approx([127.5] * 3, abs=0.5)
    assert color(compositor, plain | {"tone_map": "clip"}) == [204] * 3


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("by_depth", [False, True])
def test_merges_agree_with_openimageio(compositor, seed, by_depth):
    oiio, dice = pytest.importorskip("OpenImageIO"), np.random.default_rng(seed)
    layers, merged = [], None
    for _ in range(2 if by_depth else 4):  # `zover` keeps one depth, so it is right for only two.
        alpha = dice.uniform(-0.5, 1.5, (40, 50, 1)).clip(0.05 * by_depth, 1)
        light = np.dstack([np.exp(dice.uniform(-4, 3, (40, 50, 3))), alpha]).astype("f2")
        z = dice.uniform(1, 90, (40, 50)).astype("f4")
        spec = oiio.ImageSpec(50, 40, 4 + by_depth, "float")
        if by_depth:
            spec.channelnames, spec.z_channel = tuple("RGBAZ"), 4
        (own := oiio.ImageBuf(spec)).set_pixels(own.roi, np.dstack([light, *[z] * by_depth]).astype("f4"))
        merge = oiio.ImageBufAlgo.zover if by_depth else oiio.ImageBufAlgo.over
        merged = own if merged is None else merge(own, merged)
        layers.append({"image": exr(light, "f2", Z=z), "depth": "embedded"} if by_depth else exr(light, "f2"))
    file, expected = (
        compositor.render(scene(*layers, antialias="none"), threshold=0.01).encode("exr"),
        merged.get_pixels(),
    )
    assert np.allclose(rgba_of(file), expected[..., :4], 2**-11 + 1e-5, 1e-7)
    assert np.allclose(read_exr(file)["Z"], expected[..., 4], 1e-5) if by_depth else "Z" not in read_exr(file)


def test_a_template_with_light_gives_the_pictures_of_its_scenes(compositor, tmp_path):
    (tmp_path / "bright.exr").write_bytes(exr((4, 2, 1)))
    (tmp_path / "dark.png").write_bytes(png16(np.full((8, 8, 3), 900)))
    steps = {"id": "steps", "adjust": [{"exposure": 8}, {"exposure": -9}]}
    names = [str(tmp_path / name) for name in ("dark.png", "bright.exr", "dark.png", "dark.png")]
    template = scene({"id": "photo", "image": names[0]}, steps)
    for bits in 8, 16:
        rows = [{"photo.image": name, "file": f"{n}.png"} for n, name in enumerate(names)]
        assert not compositor.batch(template, rows, tmp_path / f"{bits}", bits=bits).failures
        for n, name in enumerate(names):
            alone = compositor.render(scene({"id": "photo", "image": name}, steps), bits=bits).encode()
            assert (tmp_path / f"{bits}/{n}.png").read_bytes() == alone


def test_floats_in_slices_and_windows_are_the_same(compositor):
    from compositor import Compositor

    turned = scene({"image": exr(np.random.default_rng(1).uniform(0, 4, (300, 300, 3))), "rotation": 10})
    with Compositor(max_texture_side=256) as sliced:
        assert np.allclose(
            sliced.render(turned, bits=32).array, compositor.render(turned, bits=32).array, atol=2e-3
        )
