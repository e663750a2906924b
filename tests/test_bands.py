import threading
import time
from concurrent.futures import ThreadPoolExecutor

from compositor.util.bands import in_parallel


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
