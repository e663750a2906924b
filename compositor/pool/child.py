"""What runs in a helper. Calls and their answers are numbered pickles on its standard streams."""

import os
import pickle
import threading
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import NoReturn

from compositor.errors import CompositorError, Unreadable
from compositor.util.bands import occupying
from compositor.util.watch import Watch, watched


@contextmanager
def _ending_on_error() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        with suppress(OSError):
            if not isinstance(error, EOFError | ConnectionError):  # Those say that the parent has gone.
                traceback.print_exc()
        os._exit(1)


@_ending_on_error()
def main() -> NoReturn:
    calls, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    with suppress(OSError):  # A program with no console has no standard error.
        os.dup2(2, 1)  # Drivers may print.
    role, threads = pickle.load(calls)
    work, executor, wanted, sending = role(), ThreadPoolExecutor(threads), set[int](), threading.Lock()

    def send(message: object) -> None:
        with sending:
            pickle.dump(message, answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()

    @_ending_on_error()
    def answer(number: int, occupied_cores: int, *arguments: object) -> None:
        def check() -> None:
            if number not in wanted:
                raise Unreadable("the work is called off")

        try:
            with watched(Watch(check)), occupying(occupied_cores):
                result: object = work(*arguments)
        except (CompositorError, OSError) as error:
            result = error
        wanted.discard(number)
        send((number, result))

    send(os.getpid())
    while True:
        number, *call = pickle.load(calls)
        if call:
            wanted.add(number)
            executor.submit(answer, number, *call)
        else:
            wanted.discard(number)
