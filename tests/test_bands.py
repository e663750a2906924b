import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from compositor.util.bands import CORES, in_parallel, occupying


def test_work_gets_done_though_every_thread_of_the_pool_waits_for_it():
    """As when renders want a kept shadow whose maker has yet to decode an image and a mask."""
    made = threading.Event()

    def wait(_):
        assert made.wait(5)

    with ThreadPoolExecutor(1) as other:
        waiting = other.submit(in_parallel, wait, range(1000), "test")
        time.sleep(0.1)
        assert in_parallel(abs, [-1, -2], "test") == [1, 2]
        made.set()
        waiting.result()


def test_the_first_parts_error_is_raised_though_it_comes_last():
    def fail(part):
        time.sleep(0.05 * (part == 0))
        raise ValueError(part)

    with pytest.raises(ValueError, match="0"):
        in_parallel(fail, range(9))


def test_work_stays_on_its_thread_once_every_core_has_a_job():
    with occupying(CORES):
        threads = in_parallel(lambda _: time.sleep(0.005) or threading.get_ident(), range(4))
    assert threads == [threading.get_ident()] * 4
