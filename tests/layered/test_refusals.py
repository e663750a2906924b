"""What is not drawn, what is damaged, and what is too large."""

import json
import struct
import zipfile

import numpy as np
import pytest

from compositor import (
    CompositorError,
    DamagedFile,
    LimitExceeded,
    MissingFile,
    Settings,
    UnsupportedFeatures,
    UnsupportedFile,
    read_layered,
)
from compositor.layered import import_file
from compositor.scene.parse import parse_scene
from tests.layered import photoshop
from tests.layered.helpers import ora, png, zipped
from tests.layered.parts import BACKGROUND, PATCH, RED, levels
from tests.layered.photoshop import Enum, Layer, Mask, color, effects, path, psd, smart_object
from tests.layered.test_slots import QUAD, SQUARE, mockup

BEVEL = effects(ebbl={"bvlS": Enum("strokeEmboss")})
SPIRAL = {"warpStyle": Enum("warpSpiral"), "warpValue": 30.0}


@pytest.mark.parametrize(
    ("fields", "feature"),
    [
        ({"blocks": BEVEL}, "stroke emboss"),
        ({"blocks": effects(OrGl={"Clr": color(0, 0, 0), "Nose": 20.0})}, "outer glow with noise"),
        ({"blocks": effects(FrFX={"PntT": Enum("GrFl"), "Grad": {"RndS": 1}})}, "noise gradient"),
        ({"blocks": smart_object(QUAD, filterFX={"filterFXList": [{"enab": True}]})}, "smart filter"),
        ({"blocks": smart_object(SQUARE, warp=SPIRAL)}, "spiral warp"),
        (
            {"blocks": smart_object(QUAD, file="elsewhere")},
            "distorted smart object whose original is linked or is not an image",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_visible_layer_that_is_not_drawn_is_named(compositor, fields, feature):
    def file(layer):
        return psd(BACKGROUND, layer, files={"art": png(RED)})

    odd = Layer("odd", RED, **fields)
    with pytest.raises(UnsupportedFeatures, match=f"'odd': {feature}") as refusal:
        read_layered(file(odd))
    imported = read_layered(file(odd), approximate=True)
    assert imported.unsupported == refusal.value.unsupported == [("odd", feature)]
    assert compositor.render(imported.scene).width == 64
    assert read_layered(file(Layer("hidden", children=[odd], visible=False))).unsupported == [
        ("odd", feature)
    ]


def test_effects_that_are_switched_off_do_not_count():
    assert (
        read_layered(psd(Layer("off", RED, effects(ebbl={"enab": False, "present": True})))).unsupported == []
    )


def test_blending_inks_is_reported():
    with pytest.raises(UnsupportedFeatures, match="multiply in CMYK"):
        read_layered(psd(Layer("ink", RED, blend="mul "), mode=photoshop.CMYK))


@pytest.mark.parametrize("fields", [{"opacity": 128}, {"mask": Mask(np.full((9, 9), 90, np.uint8))}, {}])
def test_soft_paint_in_inks_is_reported_but_not_a_soft_edge(fields):
    def file(alpha):
        inks = np.dstack([RED, np.broadcast_to(np.uint8(alpha), RED.shape[:2])])
        return psd(Layer("paper", RED), Layer("ink", inks, **fields), mode=photoshop.CMYK)

    with pytest.raises(UnsupportedFeatures, match="'ink': soft or translucent paint in CMYK"):
        read_layered(file(255 if fields else 128))
    assert fields or not read_layered(file([128, 200] + [255] * 22)).unsupported


def test_a_hidden_layer_is_decoded_only_once_it_is_shown(compositor):
    file = psd(Layer("noise", PATCH, visible=False), packing=photoshop.PREDICTED)

    def shown(file):
        scene = read_layered(file).scene
        scene["layers"][0]["visible"] = True
        return scene

    assert np.array_equal(compositor.render(shown(file)).array[:20, :30, 3], PATCH[..., 3])
    damaged = file.replace(b"\0\3\x78\x9c", b"\0\3\xff\xff", 1)
    assert not compositor.render(damaged).array.any()
    with pytest.raises(DamagedFile, match="noise"):
        compositor.render(shown(damaged))


def test_openraster_reports_its_own():
    file = ora('<filter name="f"/><layer name="l" src="l.png" composite-op="krita:burn"/>', {"l.png": RED})
    assert read_layered(file, approximate=True).unsupported == [
        ("l", "blend mode krita:burn"),
        ("f", "filter layer"),
    ]


def busy_psd(**options):
    shape = path((1, [(1, 1), (30, 5), (9, 30)]), canvas=(64, 48))
    layers = [
        Layer("masked", PATCH[:4, :4], shape, mask=Mask(PATCH[:3, :3, 0], feather=1)),
        Layer("levels", None, levels()),
    ]
    slot = Layer("slot", None, smart_object(QUAD) | effects(SoFi={"Clr": color(1, 2, 3)}))
    return psd(Layer("group", children=layers), slot, files={"art": png(RED)}, **options)


FILES = {
    "rle": busy_psd(),
    "zip": busy_psd(packing=photoshop.ZIP, depth=16),
    "ora": ora('<layer src="a"/>', {"a": RED}),
}


@pytest.mark.parametrize("kind", ["rle", "ora"])
def test_a_file_that_is_cut_short_is_damaged(kind):
    for length in range(4, len(FILES[kind]), 13):
        with pytest.raises(DamagedFile):
            read_layered(FILES[kind][:length])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("kind", FILES)
def test_changed_bytes_give_a_scene_or_one_of_our_errors(kind):
    rng, settings, refused = np.random.default_rng(0), Settings(max_decoded_bytes=2**24), 0
    for _ in range(250):
        data = np.frombuffer(FILES[kind], np.uint8).copy()
        data[rng.integers(4, len(data), 3)] = rng.integers(0, 256, 3)
        try:
            parse_scene(import_file(data.tobytes(), settings, approximate=True).scene, settings)
        except CompositorError as error:
            assert error.status in (413, 415, 422)
            refused += 1
    assert 0 < refused < 250


def test_a_damaged_channel_is_not_painted_black():
    file = psd(Layer("noise", PATCH), packing=photoshop.ZIP)
    with pytest.raises(DamagedFile):
        read_layered(file.replace(b"\0\2\x78\x9c", b"\0\2\xff\xff", 1))


def nested(depth):
    return Layer("g", children=[nested(depth - 1)] if depth else [])


@pytest.mark.parametrize(
    ("file", "limit"),
    [
        (psd(*[Layer("l")] * 5), {"max_layers": 4}),
        # Cut short, so that only the stated count can be the cause.
        (psd(*[Layer("l")] * 5)[:60], {"max_layers": 4}),
        (psd(*[Layer("l")] * 5, depth=16, big=True)[:80], {"max_layers": 4}),
        (psd(nested(5)), {"max_group_depth": 4}),
        (psd(), {"max_output_side": 63}),
        (psd(Layer("l", PATCH)), {"max_image_pixels": 599}),
        (psd(*[Layer("l", PATCH)] * 3), {"max_decoded_bytes": 7000}),
        (mockup(original=png(np.zeros((100, 100), np.uint8))), {"max_image_pixels": 9999}),
        (ora("<stack>" * 5000 + "</stack>" * 5000, {}), {}),
        (ora('<layer src="a"/>' * 5, {"a": RED}), {"max_layers": 4}),
        (ora('<layer src="a"/>' * 5, {"a": RED}), {"max_decoded_bytes": 7000}),
        (ora("", {}, 'w="99999" h="99999"'), {}),
        (zipped({"stack.xml": " " * 10**6}), {"max_scene_bytes": 10**5}),
        (
            zipped({"scene.json": '{"layers": [{"image": "a"}]}', "a": bytes(10**6)}),
            {"max_upload_bytes": 10**5},
        ),
        (
            zipped({"scene.json": '{"layers": [{"image": "a"}]}', "a": bytes(10**6)}),
            {"max_request_bytes": 10**5},
        ),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_limits(file, limit):
    with pytest.raises(LimitExceeded):
        import_file(file, Settings(**limit))


def test_a_layer_that_claims_to_be_vast_is_refused_from_its_header():
    file = psd(Layer("l", PATCH)).replace(
        struct.pack(">4i", 0, 0, 20, 30), struct.pack(">4i", 0, 0, 10**5, 10**5)
    )
    with pytest.raises(LimitExceeded, match="100,000×100,000"):
        read_layered(file)


def test_names_in_a_zip_are_never_paths(compositor, tmp_path, monkeypatch):
    (tmp_path / "near.png").write_bytes(png(RED))
    monkeypatch.chdir(tmp_path)
    for name in ("near.png", str(tmp_path / "near.png"), f"../{tmp_path.name}/near.png"):
        with pytest.raises(MissingFile, match="the zip has no file"):
            compositor.render(zipped({"scene.json": json.dumps({"layers": [{"image": name}]})}))
        with pytest.raises(DamagedFile, match="the zip has no file"):
            compositor.render(ora(f'<layer src="{name}"/>', {}))
    compositor.render(ora('<layer src="../out.png"/>', {"../out.png": RED}))
    assert [each.name for each in tmp_path.iterdir()] == ["near.png"]
    assert not (tmp_path.parent / "out.png").exists()


@pytest.mark.parametrize(
    "file", [b"", zipped({"notes.txt": "x"}), zipped({"stack.xml": "x"}, zipfile.ZIP_BZIP2)], ids=len
)
def test_other_files(file):
    with pytest.raises(UnsupportedFile):
        read_layered(file)
