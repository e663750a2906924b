import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage

from compositor.errors import InvalidInput
from compositor.util.morphology import connected, grown
from tests.assets.helpers import difference, noise, opened, saved

WHITE, GREY, GREEN, RED = (255, 255, 255), (128, 128, 128), (0, 177, 64), (200, 30, 40)
# These enclose some of the background, or are made of glass.
OPEN_WORK, GLASS = ("spider_web", "bicycle", "doughnut"), ("bubbles", "magnifier_512")


def ring(fill=RED, inside=None, width=25):
    """Antialiased, from 30 to 130 across and from 20 to 100 down."""
    large = Image.new("RGBA", (640, 480), (*fill, 0))
    ImageDraw.Draw(large).ellipse((120, 80, 519, 399), inside, fill, 4 * width)
    return large.reduce(4)


def shot(subject, background, format="JPEG"):
    behind = background if isinstance(background, Image.Image) else Image.new("RGB", subject.size, background)
    return saved(Image.alpha_composite(behind.convert("RGBA"), subject).convert("RGB"), format, quality=85)


def keyed(data, **options):
    library, source = opened(data)
    return library.pixels(library.keyed(source, **options), library.describe(source)[:2])


def alpha_error(pixels, subject):
    return np.abs(pixels[..., 3] / 255 - np.asarray(subject)[..., 3] / 255).mean()


def on_black(pixels):
    pixels = np.asarray(pixels, float)
    return pixels[..., :3] * pixels[..., 3:] / 255


@pytest.mark.parametrize("seed", range(20))
def test_regions_and_neighbourhoods_agree_with_scipy(seed):
    random = np.random.default_rng(seed)
    values = random.integers(0, 256, random.integers(1, 60, 2), np.uint8)
    mask, seeds, radius = values < random.integers(256), random.random(values.shape) < 0.01, seed % 7
    assert np.array_equal(connected(mask, seeds), ndimage.binary_propagation(seeds & mask, mask=mask))
    assert np.array_equal(grown(values, radius), ndimage.maximum_filter(values, 2 * radius + 1))


@pytest.mark.parametrize("background", [WHITE, GREY, GREEN, (0, 0, 0)])
@pytest.mark.parametrize(("format", "fringe"), [("PNG", 0.2), ("JPEG", 1.5)])
def test_an_edge_is_soft_and_has_no_fringe(background, format, fringe):
    pixels = keyed(shot(ring(), background, format), holes=True)
    assert alpha_error(pixels, ring()) < 0.01
    assert np.abs(on_black(pixels) - on_black(ring())).mean() < fringe
    assert len(np.unique(pixels[..., 3])) > 10


def test_only_what_joins_the_border_goes_unless_holes():
    data = shot(ring(), WHITE)
    assert keyed(data)[60, 80].tolist() == [255, 255, 255, 255]
    assert keyed(data, holes=True)[60, 80, 3] == keyed(data)[2, 2, 3] == 0


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_a_white_product_on_white_is_kept(format):
    outlined, pale = ring((150, 150, 150), WHITE, 1), ring((246, 246, 246), (246, 246, 246))
    ImageDraw.Draw(pale).rectangle((70, 28, 90, 60), "black")
    for subject in outlined, pale:
        core = ndimage.binary_erosion(np.asarray(subject)[..., 3] == 255, iterations=2)
        pixels = keyed(shot(subject, WHITE, format))
        assert (pixels[core, 3] == 255).mean() > 0.995
        assert alpha_error(pixels, subject) < 0.01


def test_a_blurred_edge_on_green_keeps_no_green():
    subject = Image.new("RGBA", (160, 120), (220, 220, 220))
    subject.putalpha(ring(inside=RED).getchannel("A").filter(ImageFilter.GaussianBlur(3)))
    pixels = keyed(shot(subject, GREEN))
    shown = on_black(pixels)
    assert alpha_error(pixels, subject) < 0.015
    assert (shown[..., 1] - shown[..., [0, 2]].max(2)).max() < 12


def test_an_unevenly_lit_and_noisy_background():
    down, across = np.mgrid[-1:1:120j, -1:1:160j]
    light = 225 - 15 * across**2 + 12 * down + np.random.default_rng(0).normal(0, 2, down.shape)
    subject = ring(inside=RED)
    assert alpha_error(keyed(shot(subject, Image.fromarray(light.astype("u1")))), subject) < 0.005


DOWN, ACROSS = np.mgrid[-1:1:360j, -1:1:320j]


def shirt(hem):
    """As alpha. A hem below 100 runs off the picture, as it does when the shirt is worn."""
    half = [(50, 30), (40, 25), (27, 28), (10, 47), (20, 55), (30, 46), (29, hem)]
    outline = [(6.4 * x, 7.2 * y) for x, y in half + [(100 - x, y) for x, y in half[::-1]]]
    ImageDraw.Draw(large := Image.new("L", (640, 720))).polygon(outline, 255)
    return np.asarray(large.reduce(2)) / 255


def in_a_studio(alpha, cloth, wall, grain=1, format="JPEG"):
    levels = wall * (1 - alpha) + cloth * alpha + np.random.default_rng(0).normal(0, grain, alpha.shape)
    return saved(levels.round().clip(0, 255).astype("u1"), format, quality=90)


@pytest.mark.parametrize("seed", range(24))
def test_a_white_shirt_before_a_light_uneven_wall_is_whole_or_refused(seed):
    between, alpha = np.random.default_rng(seed).uniform, shirt((88, 110)[seed % 2])
    spot = np.exp(-((ACROSS - between(-0.6, 0.6)) ** 2 + DOWN**2) / 0.6)
    wall = between(220, 238) + between(-10, 10) * ACROSS + between(-8, 8) * DOWN + between(0, 12) * spot
    cloth = between(234, 248) + between(-14, 14) * ACROSS + between(0, 3) * np.sin(19 * ACROSS + 5 * DOWN)
    try:
        pixels = keyed(in_a_studio(alpha, cloth, wall, seed % 3, ("PNG", "JPEG")[seed // 12]))
    except InvalidInput as error:
        assert "give the layer a mask" in str(error)
        assert abs(cloth - wall)[alpha == 1].min() < 8, "it stands out everywhere"
    else:
        assert np.abs(pixels[..., 3] / 255 - alpha).mean() < 0.01


def test_a_white_shirt_that_meets_the_border_is_not_taken_for_the_wall():
    data = in_a_studio(alpha := shirt(110), 244, 230 + 5 * ACROSS + 3 * DOWN)
    assert np.abs(keyed(data)[..., 3] / 255 - alpha).mean() < 0.01


def test_a_bright_spot_behind_the_subject_is_cleared():
    wall = 222 + 14 * np.exp(-(ACROSS**2 + (DOWN + 0.3) ** 2) / 0.3)
    assert np.abs(keyed(in_a_studio(alpha := shirt(88), 60, wall))[..., 3] / 255 - alpha).mean() < 0.01


SHIRT = shirt(66)
MIRRORED = np.roll(SHIRT[::-1], 116, 0) * np.clip((0.9 - DOWN) / 0.6, 0, 1) * (DOWN > 0.3)
SHADES = {
    "shadow": np.roll(ndimage.gaussian_filter(SHIRT, 6), 9, (0, 1)),
    "wide shadow": np.roll(ndimage.gaussian_filter(SHIRT, 10), 11, 0),
    "contact shadow": np.exp(-((ACROSS / 0.55) ** 4) - ((DOWN - 0.32) / 0.05) ** 2),
    "reflection": MIRRORED,
}


@pytest.mark.parametrize("wall", [255, 235 + 8 * ACROSS], ids=["white", "uneven"])
@pytest.mark.parametrize("depth", [0.08, 0.3])
@pytest.mark.parametrize("shade", SHADES)
def test_a_shadow_or_a_reflection_is_no_reason_to_refuse(wall, depth, shade):
    core = ndimage.binary_erosion(SHIRT == 1, iterations=3)  # Within the soft outline.
    assert (keyed(in_a_studio(SHIRT, 60, wall * (1 - depth * SHADES[shade])))[core, 3] == 255).all()


def test_a_tolerance_of_one_s_own_is_never_refused():
    data = in_a_studio(shirt(88), 235 - 12 * ACROSS, 232 + 6 * ACROSS)
    with pytest.raises(InvalidInput, match="too like its background"):
        keyed(data)
    assert keyed(data, tolerance=0.02)[180, [5, 100], 3].tolist() == [0, 255]


def test_real_landscapes_with_dark_borders_are_refused(corpus):
    for path in corpus.glob("photos/*/*.jpg"):
        (image := Image.open(path)).thumbnail((800, 800))
        with pytest.raises(InvalidInput, match="background"):
            keyed(saved(image, "BMP"))


def test_a_colour_and_a_tolerance_of_one_s_own():
    halves = np.uint8([[GREEN, (40, 200, 90), RED, WHITE]]).repeat(20, 0).repeat(20, 1)
    assert keyed(saved(halves, "PNG"), color=GREEN, tolerance=0.02)[10, 10::20, 3].tolist() == [
        0,
        255,
        255,
        255,
    ]
    assert keyed(saved(halves, "PNG"), color=GREEN, tolerance=0.2)[10, 10::20, 3].tolist() == [0, 0, 255, 255]
    assert not keyed(saved(halves, "PNG"), color=GREEN, tolerance=1)[..., 3].any()


def test_a_cut_out_stays_and_a_photo_is_refused():
    assert np.array_equal(keyed(saved(ring(), "PNG")), ring())
    assert not keyed(saved(Image.new("RGB", (1, 1)), "PNG")).any()
    with pytest.raises(InvalidInput, match="not of one colour"):
        keyed(saved(noise(50, 50, 3), "PNG"))


@pytest.mark.parametrize("background", [WHITE, GREY, GREEN])
def test_the_corpus_comes_back(corpus, background):
    errors = {}
    for path in [*corpus.glob("cutouts/*emoji/*.png"), corpus / "cutouts/pymatting/lemur_cutout.png"]:
        subject = Image.open(path).convert("RGBA")
        errors[path.name] = alpha_error(
            keyed(shot(subject, background), holes=path.name.startswith(OPEN_WORK)), subject
        )
    assert np.mean(list(errors.values())) < 0.02
    assert max(error for name, error in errors.items() if not name.startswith(GLASS)) < 0.03


@pytest.mark.parametrize(
    ("data", "slack"),
    [
        (saved(ring(), "PNG"), 0),
        (shot(ring(), WHITE, "PNG"), 0),
        (shot(ring(), WHITE), 1),
        (shot(ring(), GREEN), 2),
        (shot(ring((247, 247, 247)), WHITE), 2),
    ],
    ids=["clear", "white", "JPEG", "green JPEG", "pale"],
)
def test_trim_finds_the_subject(data, slack):
    library, source = opened(data)
    assert difference(library.content_box(source), (30, 20, 130, 100)) <= slack


@pytest.mark.parametrize("level", [246, 238, 228])
@pytest.mark.parametrize("inset", [1, 5, 12])
@pytest.mark.parametrize(("format", "slack"), [("PNG", 0), ("JPEG", 7)])
def test_trim_keeps_a_pale_body_around_a_dark_screen(level, inset, format, slack):
    phone = np.full((260, 200, 3), 255, np.uint8)
    phone[43:223, 51:151] = level
    phone[43 + inset : 223 - inset, 51 + inset : 151 - inset] = 20
    library, source = opened(saved(phone, format, quality=85))
    spare = np.subtract(library.content_box(source), (51, 43, 151, 223)) * (-1, -1, 1, 1)
    assert 0 <= spare.min() <= spare.max() <= slack  # A JPEG's echo may stay, within one block.


def test_trim_leaves_a_photo_and_a_blank_whole():
    for image in noise(30, 30, 3), np.zeros((30, 30, 4), np.uint8), np.zeros((30, 30, 3), np.uint8):
        library, source = opened(saved(image, "PNG"))
        assert library.content_box(source) == (0, 0, 30, 30)


def test_a_keyed_image_is_trimmed_and_reduced_like_any_other():
    library, source = opened(shot(ring(inside=RED), GREEN))
    cut_out = library.keyed(source)
    assert difference(library.content_box(cut_out), (30, 20, 130, 100)) <= 1
    assert library.pixels(cut_out, (16, 12))[[0, 6], [0, 8], 3].tolist() == [0, 255]
    assert np.array_equal(Image.open(io.BytesIO(cut_out.read())), library.pixels(cut_out, (160, 120)))
    assert len({source.id, cut_out.id, library.keyed(source, holes=True).id}) == 3


def test_a_keyed_svg_stays_sharp():
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"><path d="M4 6h2v4h2v-4h2v8h-6z"/></svg>'
    library, source = opened(svg)
    assert library.content_box(keyed := library.keyed(source)) == (4, 6, 10, 14)
    assert library.pixels(keyed, (200, 200))[60, [39, 40, 59, 60], 3].tolist() == [0, 255, 255, 0]
