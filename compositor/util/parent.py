"""For processes that another one has started."""

import multiprocessing
import os
import threading


def end_with_parent() -> None:
    """Even if it is killed, and so cannot stop its children."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
