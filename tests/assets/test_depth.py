import base64
import struct

import numpy as np
import pytest
from PIL import Image

from compositor.assets.depth.enlarge import enlarged
from compositor.errors import DamagedFile, InvalidInput
from compositor.util.heif import Box, read_items, write_items
from tests.assets.helpers import exif, exr, noise, opened, saved

# A red disc before a blue wall, off centre so that any turn shows.
DISC = np.hypot(*(np.mgrid[:128, :192] - [[[50]], [[70]]])) < 35
PHOTO = np.where(DISC[..., None], np.uint8([220, 40, 40]), np.uint8([40, 80, 200]))
DISTANCE = np.asarray(Image.fromarray(np.where(DISC, 30, 220).astype(np.uint8)).reduce(2))
DD = "http://ns.google.com/photos/dd/1.0"


def app1(body):
    return b"\xff\xe1" + struct.pack(">H", len(body) + 2) + body


def with_xmp(jpeg, description, extended=False):
    packet = (
        f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">{description}</rdf:RDF>'.encode()
    )
    if not extended:
        return jpeg[:2] + app1(b"http://ns.adobe.com/xap/1.0/\0" + packet) + jpeg[2:]
    start = b"http://ns.adobe.com/xmp/extension/\0" + b"A" * 32
    parts = [
        app1(start + struct.pack(">II", len(packet), at) + packet[at:][:200])
        for at in range(0, len(packet), 200)
    ]
    return jpeg[:2] + b"".join(reversed(parts)) + jpeg[2:]


def gdepth(orientation):
    data = base64.b64encode(saved(DISTANCE, "PNG")).decode()
    note = f'<rdf:Description xmlns:G="http://ns.google.com/photos/1.0/depthmap/" G:Data="{data}"/>'
    return with_xmp(saved(PHOTO, "JPEG", exif=exif(orientation)), note, extended=True)


def dynamic_depth(orientation):
    files = {
        "android/original_image": saved(PHOTO, "JPEG"),
        "android/depthmap": saved(DISTANCE, "JPEG", quality=95),
    }
    items = "".join(
        f'<rdf:li I:Mime="image/jpeg" I:Length="{len(file)}" I:DataURI="{name}"/>'
        for name, file in ({"primary_image": b""} | files).items()
    )
    note = f'<rdf:Description xmlns:I="{DD}/item/" xmlns:D="{DD}/depthmap/">{items}'
    note += "<D:DepthURI>android/depthmap</D:DepthURI></rdf:Description>"
    return (
        with_xmp(saved(PHOTO, "JPEG", exif=exif(orientation)), note) + b"".join(files.values()) + b"a video"
    )


def apple_jpeg(orientation):
    note = "<apdi:AuxiliaryImageType>disparity</apdi:AuxiliaryImageType>"
    photo = saved(PHOTO, "MPO", exif=exif(orientation), save_all=True, append_images=[Image.new("L", (8, 8))])
    return photo + with_xmp(saved(~DISTANCE, "JPEG", quality=95), note)


def heic(orientation, turns_depth=True):
    files = (
        saved(PHOTO, "HEIF", exif=exif(orientation)),
        saved(~DISTANCE, "HEIF", quality=95, exif=exif(orientation)),
    )
    photo, depth = (items[primary] for items, primary in map(read_items, files))
    if not turns_depth:
        depth.properties = [box for box in depth.properties if box.kind not in (b"irot", b"imir")]
    depth.properties.insert(0, Box(b"auxC", bytes(4) + b"urn:mpeg:hevc:2015:auxid:2\0"))
    depth.links = {b"auxl": [1]}
    return write_items([photo, depth], b"heicmif1")


@pytest.mark.parametrize("orientation", [1, 3, 5, 6])
@pytest.mark.parametrize("make", [gdepth, dynamic_depth, apple_jpeg, heic, lambda turn: heic(turn, False)])
def test_a_phone_s_depth_is_upright_and_grows_with_distance(make, orientation):
    library, source = opened(make(orientation))
    depth, photo = library.depth(source), library.pixels(source, library.describe(source)[:2])
    assert (depth.shape, depth.dtype) == ((*photo.shape[:2], 1), np.uint16)
    assert ((depth[..., 0] < 32768) != (photo[..., 0] > 128)).mean() < 0.004
    assert np.quantile(depth, [0.05, 0.9]) / 257 == pytest.approx([30, 220], abs=3)
    assert library.depth_map(source) is depth


def test_a_keyed_photo_keeps_its_depth():
    library, source = opened(gdepth(1))
    assert library.depth(library.keyed(source)) is library.depth(source)


def test_a_render_s_z_is_kept_and_nothing_is_infinitely_far():
    z, one = np.float32([[2.5, 0, 1e10, np.nan]]), np.ones((1, 4), "f2")
    shown = np.int32([0, 0]), np.int32([4, 0])
    for prefix, name in ("", "Z"), ("View.Combined.", "View.Depth.Z"):
        library, source = opened(exr({prefix + c: one for c in "RGB"} | {name: z}, displayWindow=shown))
        assert library.depth(source)[0, :, 0].tolist() == [2.5, np.inf, 1e10, np.inf, np.inf]


def test_a_file_with_no_depth_says_so():
    normals = exr({name: np.ones((2, 2), "f2") for name in ("R", "G", "B", "Normal.Z")})
    stripped = dynamic_depth(1).partition(b"\xff\xd9")[0] + b"\xff\xd9"
    for data in *(saved(PHOTO, format) for format in ("JPEG", "HEIF", "PNG")), normals, stripped:
        library, source = opened(data)
        assert not library.has_depth(source)
        with pytest.raises(InvalidInput, match="holds no depth"):
            library.depth(source)


def test_a_photo_whose_depth_is_cut_off_still_opens():
    library, source = opened(heic(1)[:-20])
    assert library.check(source)[:2] == (192, 128)
    with pytest.raises(DamagedFile):
        library.depth(source)


@pytest.mark.parametrize(
    ("name", "near", "far"),
    [
        ("pillow_heif/pug.heic", (0.55, 0.6), (0.7, 0.3)),
        ("lens-blur/table.jpg", (0.5, 0.6), (0.8, 0.25)),
        ("openexr/beachball.exr", (0.54, 0.44), (0.35, 0.44)),
    ],
)
def test_real_files(corpus, name, near, far):
    library, source = opened((corpus / "depth" / name).read_bytes())
    depth, (width, height, *_) = library.depth(source), library.describe(source)
    assert depth.shape == (height, width, 1)
    subject, behind = (depth[int(y * height), int(x * width), 0] for x, y in (near, far))
    assert subject < behind < np.inf


def test_a_small_map_is_enlarged_along_the_photo_s_edges():
    photo = np.dstack([PHOTO + noise(128, 192, 3) // 16, np.full(DISC.shape, 255, np.uint8)])
    small = Image.fromarray(np.roll(np.where(DISC, 30, 220), 2, 1).astype(np.uint8)).reduce(8)
    depth = enlarged(np.asarray(small)[..., None], photo)[..., 0] / 257
    plain = np.asarray(small.resize((192, 128), Image.Resampling.BILINEAR))
    for title in 70, 125, 180:
        assert ((depth < title) != DISC).sum() <= 5 < ((plain < title) != DISC).sum() / 20


def test_enlarging_comes_closer_to_measured_depth_than_interpolating(corpus):
    photo = np.asarray(
        Image.open(corpus / "depth/middlebury/motorcycle_left.png").convert("RGBA").crop((0, 0, 740, 496))
    )
    disparity = np.load(corpus / "depth/middlebury/motorcycle_disp.npz")["arr_0"][:496, :740]
    known = np.isfinite(disparity)
    true = np.where(known, disparity * 4, 0)
    sums, counts = (plane.reshape(124, 4, 185, 4).sum((1, 3)) for plane in (true, known))
    small = np.uint8(sums / np.maximum(counts, 1))
    plain = np.asarray(Image.fromarray(small).resize((740, 496), Image.Resampling.BILINEAR))
    guided = enlarged(small[..., None], photo)[..., 0] / 257
    assert (abs(guided - true) > 10)[known].mean() < 0.5 * (abs(plain - true) > 10)[known].mean()


def as_map(colors, format="PNG"):
    ramp = np.stack(
        [np.interp(np.arange(256), np.linspace(0, 255, len(colors)), c) for c in zip(*colors, strict=True)], 1
    )
    library, source = opened(saved(np.uint8([ramp] * 8), format))
    return library.depth_map(source), library.samples(source)


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_false_colour_is_put_in_order_or_refused(format):
    inferno = np.frombuffer(
        bytes.fromhex("000004 210c4a 57106e 8a226a bc3754 e45a31 f98e09 f9cb35 fcffa4"), "3u1"
    )
    viridis = [(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)]
    for palette in inferno, viridis:
        assert np.abs(as_map(palette, format)[0][0, :, 0] / 257 - np.arange(256)).max() < 12
    for top in (255, 255, 255), (255, 0, 0):
        ordered, own = as_map([(0, 0, 0), top], format)
        assert np.array_equal(ordered, own)
    for palette in [(0, 0, 255), (255, 255, 0), (255, 0, 0)], [(94, 79, 162), (255, 255, 191), (158, 1, 66)]:
        with pytest.raises(InvalidInput, match="not grey"):
            as_map(palette, format)
        library, source = opened(saved(np.uint8([palette]), "PNG"))
        with pytest.raises(InvalidInput, match="not grey"):
            library.depth_map(source)
