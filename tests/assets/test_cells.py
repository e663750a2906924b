import tracemalloc

import numpy as np
import pytest

from compositor.assets.cells import classify, ranges_of


@pytest.mark.parametrize("shape", [(1, 1), (8, 12), (37, 5), (3, 1500), (1300, 41)])
def test_each_cell_is_counted_as_its_pixels_are(shape):
    rows, columns = np.indices(shape)
    alphas = np.random.default_rng(1).choice(np.uint8([0, 100, 255]), (200, 200))
    alphas[0, 0] = 100
    pixels = alphas[rows // 11, columns // 11][..., None].repeat(4, 2)
    side, sums = (cells := classify(pixels.view("<u4")[..., 0])).side, cells.words.astype(int)
    counts = np.diff(np.diff(sums, axis=0), axis=1)
    assert counts.shape == (-(-shape[0] // side), -(-shape[1] // side))
    for (row, column), count in np.ndenumerate(counts):
        cell = pixels[row * side :, column * side :][:side, :side, 3]
        assert divmod(count, 1 << 16) == (cell.max() > 0, cell.min() < 255)


@pytest.mark.parametrize("shape", [(1, 300_000), (300_000, 1)])
def test_a_thin_image_takes_no_more_memory_than_it_has(shape):
    pixels = np.full((*shape, 4), 100, np.uint8)
    tracemalloc.start()
    classify(pixels.view("<u4")[..., 0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < pixels.nbytes


@pytest.mark.parametrize("shape", [(1, 1), (8, 12), (37, 5), (3, 2500)])
def test_each_cell_of_a_map_has_its_range(shape):
    values = np.random.default_rng(2).random(shape, np.float32)
    side, words = (cells := ranges_of(values)).side, cells.words
    assert words.shape == (-(-shape[0] // side), -(-shape[1] // side))
    for (row, column), word in np.ndenumerate(words):
        cell = values[row * side :, column * side :][:side, :side].astype(float) * 65535
        assert divmod(word, 1 << 16) == (np.ceil(cell.max()), np.floor(cell.min()))
