import io
import zlib

import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from compositor.assets.library import Library
from compositor.assets.memory import to_file
from compositor.assets.resize import resize
from compositor.assets.source import Source
from compositor.errors import (
    DamagedFile,
    InvalidInput,
    LimitExceeded,
    TooLarge,
    UnsupportedFile,
)
from compositor.settings import Settings
from tests.assets.helpers import chunk, difference, exif, noise, picture, png, samples, saved

FORMATS = ["PNG", "JPEG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP"]
CORNERS = np.uint8([[[255, 0, 0], [0, 0, 255]], [[0, 255, 0], [255, 255, 0]]]).repeat(16, 0).repeat(32, 1)


def corners(pixels):
    return np.asarray(pixels)[[4, 4, -5, -5], [4, -5, 4, -5], :3]


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_is_known_by_its_content(format):
    data = saved(CORNERS, format)
    info = Library(Settings()).describe(Source.of(data))
    assert info[:4] == (64, 32, False, f"image/{format.lower().replace('heif', 'heic')}")
    pixels = picture(data)
    assert difference(corners(pixels), corners(CORNERS)) <= 6
    assert (pixels[..., 3] == 255).all()
    assert pixels.flags.c_contiguous
    assert not pixels.flags.writeable


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "AVIF", "HEIF", "TIFF"])
def test_orientation_is_applied_once(format, orientation):
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(saved(CORNERS, "PNG", exif=exif(orientation)))))
    data = saved(CORNERS, format, exif=exif(orientation))
    for pixels in picture(data), samples(data):
        assert pixels.shape[1::-1] == expected.size
        assert difference(corners(pixels), corners(expected)) <= 6


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "TIFF"])
def test_orientation_in_xmp(format):
    xmp = b'<x:xmpmeta><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'
    pixels = picture(saved(CORNERS, format, xmp=xmp, tiffinfo={700: xmp}))
    assert pixels.shape == (64, 32, 4)
    assert difference(corners(pixels), corners(np.rot90(CORNERS, -1))) <= 6


def test_orientation_after_a_png_s_pixels():
    data = png(2, 8, 0, b"\x10\x20", after=chunk(b"eXIf", exif(6)[6:]))
    assert picture(data)[..., 0].tolist() == [[16], [32]]


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("junk", [b"Exif\0\0junk", exif(6)[:-12], exif(77)])
def test_broken_metadata_is_passed_over(junk):
    assert picture(saved(CORNERS, "JPEG", exif=junk, icc_profile=b"junk")).shape == (32, 64, 4)


@pytest.mark.parametrize(
    "junk",
    [
        chunk(b"iCCP", b"name\0\1junk"),
        chunk(b"eXIf", exif(1)[6:])[:-4] + bytes(4),
        chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(b" " * 2**21)),
    ],
    ids=["profile", "checksum", "long XMP"],
)
def test_a_png_s_broken_metadata_is_passed_over(junk):
    assert picture(png(1, 8, 0, b"\x80", junk)).tolist() == [[[128, 128, 128, 255]]]


def test_a_png_s_profile_may_be_large():
    linear = bytes(imagecodecs.cms_profile("gray", gamma=1.0)) + bytes(2**21)
    assert picture(png(1, 8, 0, b"\x80", chunk(b"iCCP", b"name\0\0" + zlib.compress(linear))))[0, 0, 0] == 188


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (png(2, 2, 0, b"\x60", chunk(b"tRNS", b"\0\1")), [[85, 85, 85, 0], [170, 170, 170, 255]]),
        (png(2, 16, 0, b"\1\0\1\1", chunk(b"tRNS", b"\1\0")), [[1, 1, 1, 0], [1, 1, 1, 255]]),
        (png(2, 16, 2, bytes(11) + b"\1", chunk(b"tRNS", bytes(6))), [[0, 0, 0, 0], [0, 0, 0, 255]]),
        (png(1, 16, 4, b"\0\xff\xff\0"), [[1, 1, 1, 254]]),
        (
            png(3, 8, 3, b"\0\1\2", chunk(b"PLTE", b"\0\0\0\xff\0\0\0\0\xff") + chunk(b"tRNS", b"\0\x80")),
            [[0, 0, 0, 0], [255, 0, 0, 128], [0, 0, 255, 255]],
        ),
    ],
    ids=["2-bit key", "16-bit key", "16-bit RGB key", "rounding", "palette"],
)
def test_png_depths_and_transparency(data, expected):
    assert picture(data)[0].tolist() == expected


def test_white_is_zero_in_a_16_bit_tiff():
    data = imagecodecs.tiff_encode(np.uint16([[0, 65535]]), photometric="miniswhite")
    assert picture(data)[0, :, 0].tolist() == [255, 0]


@pytest.mark.parametrize("compression", ["none", "deflate"])
@pytest.mark.parametrize(("channels", "scale"), [(2, np.uint8(1)), (3, np.uint16(257)), (4, np.uint16(257))])
def test_a_tiff_with_a_plane_for_each_channel(channels, scale, compression):
    pixels = noise(20, 24, channels)
    data = imagecodecs.tiff_encode(
        np.moveaxis(pixels * scale, 2, 0).copy(),
        photometric="rgb" if channels > 2 else "minisblack",
        planarconfig="separate",
        extrasample=None if channels == 3 else "unassalpha",
        compression=compression,
    )
    assert np.array_equal(picture(data), Image.fromarray(pixels).convert("RGBA"))


def test_a_compressed_big_endian_float_tiff():
    depths = np.linspace(1, 50, 480, dtype=np.float32).reshape(20, 24)
    data = imagecodecs.tiff_encode(depths.copy(), byteorder=">", compression="deflate", predictor=False)
    assert np.array_equal(samples(data)[..., 0], depths)


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "TIFF", "AVIF"])
def test_an_animation_gives_its_first_frame(format):
    first, second = (Image.new("RGB", (16, 16), color) for color in ("red", "blue"))
    assert (
        difference(picture(saved(first, format, save_all=True, append_images=[second])), (255, 0, 0, 255))
        <= 3
    )


def test_a_progressive_jpeg_and_one_with_stray_bytes_equal_the_plain_one():
    plain = saved(noise(40, 40, 3), "JPEG")
    assert (picture(saved(noise(40, 40, 3), "JPEG", progressive=True)) == picture(plain)).all()
    assert (picture(plain.replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1) + b"trailer") == picture(plain)).all()


def test_an_srgb_profile_changes_nothing():
    pixels, profile = noise(20, 20, 4), ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert (picture(saved(pixels, "PNG", icc_profile=profile)) == pixels).all()


def test_a_grey_profile_is_applied_to_pictures_and_not_to_masks():
    linear = bytes(imagecodecs.cms_profile("gray", gamma=1.0))
    data = saved(np.uint8([[[0, 9], [128, 99], [255, 255]]]), "PNG", icc_profile=linear)
    assert picture(data)[0].tolist() == [[0, 0, 0, 9], [188, 188, 188, 99], [255, 255, 255, 255]]
    assert samples(data)[0, 1].tolist() == [128, 99]


def test_a_level_does_not_depend_on_what_is_cached():
    data = saved(noise(24, 32, 3).repeat(20, 0).repeat(20, 1), "JPEG", exif=exif(6))
    library, source = Library(Settings()), Source.of(data)
    for size in (480, 640), (240, 320), (60, 80):
        library.pixels(source, size)
    assert (library.pixels(source, (30, 40)) == picture(data, (30, 40))).all()
    assert (picture(data, (120, 320), image_cache_bytes=1) == resize(picture(data), (120, 320))).all()


def test_a_cached_file_is_not_read_again():
    data, reads = saved(CORNERS, "PNG"), []
    library, source = Library(Settings()), Source("id", lambda: reads.append(1) or data)
    library.pixels(source, (32, 16))
    before = len(reads)
    library.pixels(source, (16, 8))
    library.pixels(source, (64, 32))
    assert len(reads) == before


@pytest.mark.parametrize(
    "data",
    [b"", b"hello", b"BMW owners' club newsletter", b"%PDF-1.7", b"<html><p>404</html>", b"<a/>"]
    + [saved(CORNERS, format) for format in ("PPM", "ICO", "EPS", "JPEG2000")],
    ids=lambda data: repr(data[:6]),
)
def test_other_files_are_unsupported(data):
    with pytest.raises(UnsupportedFile):
        picture(data)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("share", [0.01, 0.3, 0.95])
@pytest.mark.parametrize("format", [*FORMATS, "npy"])
def test_a_file_cut_short_is_damaged(format, share):
    data = to_file(noise(90, 90, 3)) if format == "npy" else saved(noise(90, 90, 3), format)
    for read in picture, samples:
        with pytest.raises(DamagedFile):
            read(data[: int(len(data) * share)])


@pytest.mark.parametrize("read", [picture, samples])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_a_jpeg_that_lost_its_middle_is_damaged(channels, read):
    data = saved(noise(90, 90, *channels), "JPEG")
    with pytest.raises(DamagedFile):
        read(data[:1500] + data[-500:])


def test_limits_are_checked_from_the_header():
    with pytest.raises(LimitExceeded, match="60,000×60,000"):
        Library(Settings()).describe(Source.of(png(60_000, 8, 0, b"", height=60_000)))
    with pytest.raises(TooLarge):
        picture(saved(CORNERS, "BMP"), max_upload_bytes=1000)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "PA", "RGB", "RGBA", "HSV"])
def test_a_pillow_image_comes_back_as_it_was(mode):
    image = Image.fromarray(noise(9, 7, 4)).convert(mode)
    assert (picture(to_file(image)) == np.asarray(image.convert("RGBA"))).all()


@pytest.mark.parametrize("dtype", ["u1", "<u2", ">u2", "f4", "f8"])
@pytest.mark.parametrize("channels", [(), (1,), (2,), (3,), (4,)])
def test_an_array_comes_back_as_it_was(dtype, channels):
    array = noise(9, 14, *channels).astype(dtype)[::-1, ::2]
    file = io.BytesIO()
    np.save(file, np.asfortranarray(array))
    for data in to_file(array), file.getvalue():
        assert np.array_equal(samples(data), np.atleast_3d(array))


def test_a_large_array_can_be_compressed_for_upload():
    array = noise(30, 30, 4).repeat(100, 0).repeat(100, 1)
    data = to_file(array, compact=True)
    assert len(data) < array.nbytes / 4
    assert np.array_equal(picture(data), array)


def test_arrays_that_are_not_images_are_refused():
    for array in np.zeros((4, 4), int), np.zeros(4, "u1"), np.zeros((3, 9, 9), "u1"), np.zeros((0, 4), "u1"):
        with pytest.raises(InvalidInput, match="image array"):
            to_file(array)
    pickled = io.BytesIO()
    np.save(pickled, np.array([[{}]]), allow_pickle=True)
    with pytest.raises(InvalidInput, match="not object"):
        picture(pickled.getvalue())
    with pytest.raises(InvalidInput, match="0 to 1"):
        picture(to_file(np.full((2, 2, 3), 200.0)))


@pytest.mark.parametrize("irregular", [False, True])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_of_odd_sides_is_decoded_small_and_stays_in_place(orientation, irregular):
    y, x = np.mgrid[:385, :481]
    exif = Image.Exif()
    exif[0x112] = orientation
    data = saved(np.uint8(128 + 60 * np.sin(x / 18) + 60 * np.sin(y / 18)), "JPEG", quality=98, exif=exif)
    library, source = Library(Settings()), Source.of(data[:-2] if irregular else data)
    whole = library.describe(source)[:2]
    small = library.pixels(source, size := (whole[0] // 24, whole[1] // 24))
    assert sum(cache.bytes_used for cache in library.caches) < 385 * 481
    assert difference(small, resize(library.pixels(source, whole), size)) <= 4


def test_of_photos_that_are_drawn_small_only_the_last_few_are_kept_whole():
    library = Library(Settings(image_cache_bytes=2**23))
    sources = [Source.of(saved(noise(200, 200, 3, seed=n), "PNG")) for n in range(20)]
    small = [library.pixels(source, (50, 50)) for source in sources]
    assert sum(cache.bytes_used for cache in library.caches) < 2**20
    assert library.pixels(sources[0], (50, 50)) is small[0]
