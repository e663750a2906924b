import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from compositor.util.cache import ByteCache


def kilobytes(count):
    return lambda: np.zeros(count * 1000, np.uint8)


def test_the_least_recently_used_goes_first():
    cache = ByteCache(3000)
    for key in "abcad":
        cache.get(key, kilobytes(1))
    assert [key in cache for key in "abcd"] == [True, False, True, True]
    assert (cache.bytes_used, cache.hits, cache.misses) == (3000, 1, 4)


def test_a_value_past_the_budget_is_returned_and_evicts_nothing():
    cache = ByteCache(3000)
    cache.get("small", kilobytes(1))
    assert cache.get("large", kilobytes(4)).nbytes == 4000
    assert "small" in cache
    assert "large" not in cache


def test_threads_share_one_making():
    cache, makings, together = ByteCache(10_000), [], threading.Barrier(6)

    def make():
        makings.append(1)
        time.sleep(0.02)
        return np.zeros(1)

    def get(_):
        together.wait()
        return cache.get("key", make)

    with ThreadPoolExecutor(6) as pool:
        values = list(pool.map(get, range(6)))
    assert len(makings) == len({id(value) for value in values}) == 1


def test_each_waiter_gets_an_error_of_its_own_and_none_is_kept():
    cache = ByteCache(10_000)

    def fail():
        time.sleep(0.01)
        raise KeyError

    def get(_):
        with pytest.raises(KeyError) as caught:
            cache.get("key", fail)
        return caught.value

    with ThreadPoolExecutor(3) as pool:
        errors = list(pool.map(get, range(3)))
    assert len({id(error) for error in errors}) == 3
    assert cache.get("key", lambda: 7) == 7
