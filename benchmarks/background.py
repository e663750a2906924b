"""The cards as a job on the service: against `compositor batch`, and beside a caller who follows links."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

from benchmarks import cards
from benchmarks.artwork import Artwork
from benchmarks.report import Row
from benchmarks.serving import call, connect, our_server
from compositor import Board, Client
from compositor.messages.links import Link, sign

_ROUNDS, _LINKS, _SECONDS_BETWEEN_LINKS = 3, 300, 0.01


def background(_art: Artwork, seed: int, _seconds: float) -> Iterator[Row]:
    for rows, format in (50, "png"), (5000, "jpeg"), (5000, "png"):
        with TemporaryDirectory() as name, our_server() as url, Client(url) as client:
            cards.prepare(folder := Path(name), seed, rows)
            board = client.create_scene(folder / "card.json")
            rounds = [(_job(board, folder, format), _batch(folder, format)) for _ in range(_ROUNDS)]
            job, batch = map(median, zip(*rounds, strict=True))
            details = f"Compositor {job:.2f} s as a job, {batch:.2f} s as a batch"
            yield Row(
                f"{rows:,} cards as a job, {format}", job / batch, "the batch", details, 1.2, at_most=True
            )
            if (rows, format) == (5000, "png"):
                yield _links_beside(url, board, folder)


def _job(board: Board, folder: Path, format: str) -> float:
    """From the table on disk until all is stored, uploads included."""
    start = perf_counter()
    status = (job := board.submit(folder / "cards.csv", format=format)).wait()
    seconds = perf_counter() - start
    assert status.drawn == status.total
    job.delete()
    return seconds


def _batch(folder: Path, format: str) -> float:
    with TemporaryDirectory() as out:
        command = [sys.executable, "-m", "compositor", "batch", "card.json", "cards.csv", "-o", out]
        start = perf_counter()
        subprocess.run([*command, "--format", format], cwd=folder, check=True, capture_output=True)
        return perf_counter() - start


def _links_beside(url: str, board: Board, folder: Path) -> Row:
    with closing(connect(url)) as connection:
        secret, numbers = json.loads(call(connection, "/v1/link-secret"))["secret"], count()

        def follow() -> float:
            link = Link(scene=board.id, revision=1, overrides={"title": {"text": f"Card {next(numbers)}"}})
            sleep(_SECONDS_BETWEEN_LINKS)
            start = perf_counter()
            call(connection, sign(link, "jpeg", secret))
            return perf_counter() - start

        _slowest(follow)
        idle, job = _slowest(follow), board.submit(folder / "cards.csv")
        next(status for status in job.polls() if status.drawn > 500)
        busy = _slowest(follow)
        assert job.cancel().state == "cancelled", "the job ended too soon"
    details = f"95th percentile: {1000 * busy:.1f} ms beside a job, {1000 * idle:.1f} ms idle"
    return Row("a card by link beside a job", busy / idle, "idle", details, 3, at_most=True)


def _slowest(timed: Callable[[], float]) -> float:
    return quantiles([timed() for _ in range(_LINKS)], n=20)[-1]
