"""Deep and wide pictures, and black ink, through each interface."""

import io

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from compositor import Client, Compositor, InvalidInput
from compositor.cli import main
from tests.encode.test_print import press
from tests.light import P3, exr, in_p3, png16, rgba_of

__all__ = ["press"]


@pytest.fixture(params=["embedded", "client", "compressing client"])
def session(request, server, tmp_path):
    if request.param == "embedded":
        opened = Compositor(data_dir=tmp_path / "data")
    else:
        opened = Client(server.url, compress=request.param != "client")
    with opened:
        yield opened


def first_pixel(data):
    return Image.open(io.BytesIO(data)).getpixel((0, 0))


def test_a_frame_gives_what_its_scene_holds(session):
    red, bright = {"layers": [{"image": in_p3("red")}]}, {"layers": [{"image": exr((4, 1, 0.5))}]}
    frames = [session.render(red), session.create_scene(red).render(), session.render(red, bits=32)]
    light = session.render(bright)
    session.close()
    assert [first_pixel(frame.encode("png", profile=P3)) for frame in frames] == [(255, 0, 0)] * 3
    assert rgba_of(light.encode("exr"))[0, 0].tolist() == [4, 1, 0.5, 1]


def test_a_frame_is_never_replaced_by_another_picture(session):
    scene = {"layers": [{"image": in_p3("red")}]}
    painted, outdated = session.render(scene), session.render(scene)
    painted.array[0, 0] = 255
    assert first_pixel(painted.encode("png", profile=P3)) == (255, 255, 255)
    scene["layers"][0]["image"] = in_p3("blue")
    assert first_pixel(outdated.encode("png", profile=P3))[0] > 200


def test_bits(session):
    samples = np.random.default_rng(0).integers(0, 2**16, (9, 7, 3), np.uint16)
    deep, floats = (session.render({"layers": [{"image": png16(samples)}]}, bits=bits) for bits in (16, 32))
    assert np.array_equal(deep.array[..., :3], samples) and np.allclose(
        floats.array[..., :3], samples / 65535
    )
    assert np.array_equal(imagecodecs.png_decode(floats.encode("png")), samples)
    assert np.array_equal(np.asarray(deep.image)[..., :3], np.rint(samples / 257))
    assert Image.open(io.BytesIO(deep.encode("jpeg"))).size == (7, 9)


def test_over_rest(http):
    asset = http.post("/v1/assets", content=exr((4, 1, 0.5))).json()["id"]
    scene = {"layers": [{"image": asset}]}
    reply = http.post("/v1/composite?format=exr", json=scene)
    assert reply.headers["content-type"] == "image/x-exr" and rgba_of(reply.content)[0, 0, 0] == 4
    stored = http.post("/v1/scenes", json=scene).headers["location"]
    link = http.post(f"{stored}/links", json={"format": "tiff", "bits": 32}).json()["path"]
    assert tifffile.imread(io.BytesIO(http.get(link).content))[0, 0].tolist() == pytest.approx(
        [4, 1, 0.5], 1e-5
    )
    for bits, kind in (8, np.uint8), (16, np.uint16), (8, np.uint8):
        assert imagecodecs.png_decode(http.get(f"{stored}/image?bits={bits}").content).dtype == kind
    for query in "bits=16&format=jpeg", "bits=32", "bits=12", "bits=16&format=gif":
        refused = http.post(f"/v1/composite?{query}", json=scene)
        assert (refused.status_code, refused.json()["field"]) == (422, "bits")


def test_a_batch_and_the_command_keep_the_gamut(session, tmp_path):
    (photo := tmp_path / "red.png").write_bytes(in_p3("red"))
    (profile := tmp_path / "p3.icc").write_bytes(P3)
    scene = {"layers": [{"id": "photo", "image": str(photo)}]}
    session.batch(scene, [{"file": "a.png", "photo.x": 0}], tmp_path / "out", profile=profile, bits=16)
    main(["render", str(photo), "-o", str(tmp_path / "b.png"), "--profile", str(profile), "--bits", "16"])
    for name in "out/a.png", "b.png":
        assert (
            np.abs(imagecodecs.png_decode((tmp_path / name).read_bytes())[0, 0] - [65535, 0, 0]).max() < 700
        )
    with pytest.raises(InvalidInput, match="8 bits"):
        session.batch(scene, [{"photo.x": 0}], tmp_path / "jpegs", format="jpeg", bits=16)


@pytest.mark.parametrize("bits", [8, 16])
def test_black_text_and_codes_get_black_ink_alone(session, press, bits):
    layers = [
        {"fill": "black", "y": 180, "width": 20, "height": 20},
        {"fill": "gold", "x": 100, "y": 100, "width": 200, "height": 80},
        {"text": "Paper", "size": 40},
        {"text": [{"text": "On", "color": "#000"}, " gold"], "color": "gold", "x": 110, "y": 110, "size": 40},
        {"qr": "A", "x": 200, "width": 87, "height": 87},
    ]
    frame = session.render({"width": 300, "height": 200, "layers": layers}, bits=bits)
    inks = tifffile.imread(io.BytesIO(frame.encode("tiff", profile=press))) / (2**bits - 1)
    for on_paper in inks[:90, :150], inks[:90, 200:]:
        assert on_paper[..., 3].max() == 1 and on_paper[..., :3].max() < 0.02
    gold, on_gold = inks[175, 295], inks[100:180, 100:]
    assert on_gold[..., 3].max() == 1
    assert np.allclose(on_gold[..., :3], gold[:3] * (1 - on_gold[..., 3:]), atol=0.03)
    assert inks[190, 10].min() > 0.5


def test_black_ink_goes_by_what_shows(session, press):
    def inks(*layers):
        frame = session.render({"width": 80, "height": 60, "background": "#a06040", "layers": layers})
        return tifffile.imread(io.BytesIO(frame.encode("tiff", profile=press)))

    text = {"text": "HH", "size": 50, "weight": 900}
    for unseen in text | {"blend": "screen"}, {"layers": [text], "blend": "lighten"}:
        assert np.array_equal(inks(unseen), inks())
    solid = inks(text)[..., 3] == 255
    for layers in [text | {"blend": "multiply"}], [text, {"fill": "black", "opacity": 0.5}]:
        assert solid.any() and (inks(*layers)[solid] == (0, 0, 0, 255)).all()
