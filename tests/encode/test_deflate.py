import zlib

import imagecodecs
import numpy as np
import pytest

from compositor.encode import huffman
from compositor.encode.deflate import deflated
from compositor.frame import Frame
from tests.assets.helpers import noise


def inflated(blocks):
    return zlib.decompress(b"".join(blocks) + b"\3\0", -15)


def differences(random, count, spread):
    return np.rint(random.standard_t(2, count) * spread).astype(int).astype(np.uint8)


@pytest.mark.parametrize("seed", range(30))
def test_zlib_reads_any_mix_of_grain_and_runs(seed):
    random = np.random.default_rng(seed)
    data = differences(random, random.integers(66_000, 200_000), 2 ** random.uniform(-1, 7))
    for start in random.integers(len(data), size=seed % 3 * 150):
        data[start : start + int(2 ** random.uniform(0, 10))] = 0
    assert inflated(deflated(data)) == data.tobytes()


@pytest.mark.parametrize("has_runs", [False, True])
def test_each_code_holds_the_bytes_that_it_least_expects(has_runs, monkeypatch):
    data = np.random.default_rng(1).integers(100, 156, 1 << 16, np.uint8)
    monkeypatch.setattr("compositor.encode.deflate._WORTH_A_SEARCH", 0)
    for member in range(len(huffman._family()[0])):
        code = huffman._code(member, has_runs)
        monkeypatch.setattr("compositor.encode.deflate.code_for", lambda _, code=code: code)
        assert inflated(deflated(data)) == data.tobytes()


@pytest.mark.parametrize("spread", [0.7, 3, 20])
def test_grain_is_as_small_as_zlib_s_best(spread):
    data = differences(np.random.default_rng(1), 400_000, spread)
    assert sum(map(len, deflated(data))) < 1.03 * len(zlib.compress(data, 9))


def test_a_pattern_is_searched_for_repeats():
    pixels = np.tile(noise(3, 5, 4), (200, 120, 1))
    assert len(Frame(pixels).encode()) < pixels.size / 10


@pytest.mark.parametrize("seed", range(12))
def test_libpng_undoes_the_filter(seed):
    """Few levels make the ties in which the order of Paeth's choices counts."""
    random = np.random.default_rng(seed)
    height, width = (int(2 ** random.uniform(0, 9.5)) for _ in range(2))
    pixels = random.choice(np.uint8([0, 1, 2, 3, 255]), (height, width, 4))
    for array in pixels, pixels | np.uint8([0, 0, 0, 255]):
        decoded = imagecodecs.png_decode(Frame(array).encode()).reshape(height, width, -1)
        assert np.array_equal(decoded, array[..., : decoded.shape[2]])
    ids = pixels.view(np.uint32)[..., 0] & 0xFFFF
    assert np.array_equal(imagecodecs.png_decode(Frame(ids).encode()).reshape(ids.shape), ids)
