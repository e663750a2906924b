import tracemalloc

import numpy as np
import pytest

from compositor.assets.resize import resize
from tests.assets.helpers import difference, noise


def catmull_rom(source, target):
    step = source / target
    distance = np.abs(np.arange(source) + 0.5 - (np.arange(target)[:, None] + 0.5) * step) / max(step, 1)
    near = 1.5 * distance**3 - 2.5 * distance**2 + 1
    far = -0.5 * distance**3 + 2.5 * distance**2 - 4 * distance + 2
    weights = np.where(distance < 1, near, np.where(distance < 2, far, 0))
    return weights / weights.sum(axis=1, keepdims=True)


def reference(pixels, size):
    planes = pixels.transpose(2, 0, 1).astype(float)
    planes[:3] *= planes[3]
    planes = catmull_rom(pixels.shape[0], size[1]) @ planes @ catmull_rom(pixels.shape[1], size[0]).T
    planes[:3] /= planes[3]
    return planes.transpose(1, 2, 0).clip(0, 255)


@pytest.mark.parametrize("opaque", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_it_agrees_with_float64_across_bands(seed, opaque):
    random = np.random.default_rng(seed)
    height, width = random.integers(700, 1100, 2)
    size = tuple(int(side / np.exp(random.uniform(-0.2, 4))) for side in (width, height))
    pixels = noise(height, width, 4, seed=seed) // 2 + 64
    if opaque:
        pixels[..., 3] = 255
    assert difference(resize(pixels, size), reference(pixels, size)) <= 0.51


@pytest.mark.parametrize("alpha", [255, 100])
def test_a_large_reduction_keeps_a_ramp_in_place(alpha):
    pixels = np.full((2003, 1001, 4), alpha, np.uint8)
    pixels[..., 0] = np.arange(2003)[:, None] % 256
    pixels[..., 1] = np.arange(1001) // 4
    actual, expected = resize(pixels, (77, 201)), reference(pixels, (77, 201))
    on_the_ramp = np.abs(expected[..., 0] % 256 - 128) < 100
    on_the_ramp &= np.abs(np.gradient(expected[..., 0], axis=0) - 2003 / 201) < 0.1
    assert on_the_ramp.mean() > 0.5
    assert difference(actual[on_the_ramp], expected[on_the_ramp]) <= 1.5


@pytest.mark.parametrize(("size", "levels"), [((900, 5), 0.51), ((20, 5), 1)])
def test_a_wide_image_agrees_across_columns_and_in_two_steps(size, levels):
    pixels = (noise(9, 90, 4, seed=1) // 2 + 64).repeat(100, 1)
    assert difference(resize(pixels, size), reference(pixels, size)) <= levels


def test_a_faint_colour_is_kept_exactly():
    assert (resize(np.full((8, 8, 4), (200, 100, 50, 3), np.uint8), (4, 4)) == (200, 100, 50, 3)).all()


def test_hidden_colour_never_shows():
    y, x = np.mgrid[-128:128, -128:128]
    disc = np.where((np.hypot(x, y) < 100)[..., None], np.uint8(255), np.uint8([0, 255, 0, 0]))
    small = resize(disc, (37, 37))
    assert (small[small[..., 3] > 0][:, :3] == 255).all()


@pytest.mark.parametrize("side", [32, 45, 49, 64, 91, 129, 182, 257])
def test_stripes_become_flat(side):
    stripes = np.full((1029, 1029, 4), 255, np.uint8)
    stripes[:, ::2, :3] = 0
    assert difference(resize(stripes, (side, side))[2:-2, 2:-2, :3], 128) <= 3


@pytest.mark.parametrize(("shape", "size"), [((1, 1), (5, 3)), ((900, 1), (1, 1)), ((3, 5000), (7, 400))])
def test_extreme_shapes(shape, size):
    result = resize(np.full((*shape, 4), (9, 8, 7, 60), np.uint8), size)
    assert result.shape == (size[1], size[0], 4)
    assert (result == (9, 8, 7, 60)).all()


@pytest.mark.parametrize("seed", range(40))
def test_small_images_and_their_parts_agree_with_float64(seed):
    random = np.random.default_rng(seed)
    height, width, *size = random.integers(1, random.choice([6, 40]), 4).tolist()
    left, top, right, bottom = random.integers(0, 3, 4).tolist()
    pixels = noise(top + height + bottom, left + width + right, 4, seed=seed) // 2 + 64
    actual = resize(pixels, tuple(size), (left, top, left + width, top + height))
    assert difference(actual, reference(pixels[top:, left:][:height, :width], size)) <= 0.51


@pytest.mark.parametrize("axis", [0, 1])
def test_a_long_line_keeps_its_place_and_takes_little_memory(axis):
    line = np.full((1, 1_000_000, 4), 255, np.uint8)
    line[..., 0] = np.arange(1_000_000) // 4000
    resize(line[:, :9], (4, 1))
    tracemalloc.start()
    small = resize(line, (250_000, 1)) if axis else resize(line.swapaxes(0, 1), (1, 250_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(small[..., 0].ravel(), np.arange(250_000) // 1000)
    assert peak < 5 * line.nbytes
