import gc
import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from compositor.encode.formats import encode_npy
from compositor.util.npy import read_header


def test_threads_may_read_headers_at_once():
    """Another thread reads one at each collection of garbage, and many of those fall in the middle of a parse."""
    data, others = encode_npy(np.zeros((4, 5), np.uint8)), []

    def read():
        return read_header(io.BytesIO(data))[0]

    def cut_in(phase, _):
        if phase == "start" and threading.current_thread() is threading.main_thread() and len(others) < 200:
            others.append(pool.submit(read))
            time.sleep(0.002)

    thresholds = gc.get_threshold()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(read).result()
        gc.callbacks.append(cut_in)
        gc.set_threshold(1, 10**6)
        try:
            shapes = {read() for _ in range(10)}
        finally:
            gc.set_threshold(*thresholds)
            gc.callbacks.pop()
    assert shapes == {each.result() for each in others} == {(4, 5)}
