import gc
import io
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from compositor.encode.formats import encode_npy
from compositor.util.npy import read_header


def test_threads_may_read_headers_at_once():
    """Each collection of garbage switches threads here, and many fall in the middle of a parse."""
    data = encode_npy(np.zeros((4, 5), np.uint8))

    def read(depth):
        return read(depth - 1) if depth else read_header(io.BytesIO(data))[0]

    thresholds = gc.get_threshold()
    gc.callbacks.append(lambda *_: time.sleep(1e-4))
    gc.set_threshold(3, 10**6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(read, [0, 1, 2, 3, 4] * 10)) == {(4, 5)}
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.pop()
