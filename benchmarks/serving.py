"""Over HTTP: requests a second beside thin servers around two peers, the client, and picks."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cache
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from benchmarks.artwork import Artwork
from benchmarks.contenders.node import FOLDER, job_of
from benchmarks.contenders.ours import Ours, scene_of
from benchmarks.race import race
from benchmarks.report import Row, in_ms
from benchmarks.workloads import collage
from compositor import Client
from compositor.util.bands import CORES

_CALLERS = 2 * CORES
# More than the encoders remember, so that no picture is answered from a cache.
_FRAMES, _SMALL_JOBS = 500, 20_000
_WARM_UP_JOBS = 60
WARM_UP_SECONDS = 3
_THIN_SERVERS = {
    "OpenCV": (sys.executable, "-m", "benchmarks.scripts.serve_opencv"),
    "Skia": ("node", FOLDER / "serve.js"),
}


@contextmanager
def started(*command: str | Path, **settings: object) -> Iterator[str]:
    """Each of the servers prints its address first."""
    env = os.environ | {f"COMPOSITOR_{name.upper()}": str(value) for name, value in settings.items()}
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield next(word for word in process.stdout.readline().split() if word.startswith("http://"))
        finally:
            process.terminate()


@contextmanager
def our_server(**settings: object) -> Iterator[str]:
    with (
        TemporaryDirectory() as folder,
        started(
            sys.executable, "-m", "compositor", "serve", "--port", "0", "--data-dir", folder, **settings
        ) as url,
    ):
        yield url


def throughput(art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    workload = collage(art, seed)
    frames = [workload.frame(n) for n in range(_FRAMES)]
    for format in "jpeg", "png":
        with our_server() as url, Client(url) as client:
            uploaded = cache(lambda file: client.upload(file).id)
            scenes = [scene_of(workload.size, pieces, uploaded) for pieces in frames]
            ours = _posted(url, f"/v1/composite?format={format}", scenes, 3 * seconds)
        rates = {}
        for name, command in _THIN_SERVERS.items():
            with started(*command) as url:
                rates[name] = _posted(
                    url, "/", [job_of(workload.size, each, format) for each in frames], 3 * seconds
                )
        fastest = max(rates, key=rates.get)
        details = "a second: " + ", ".join(
            f"{name} {each:.1f}" for name, each in {"Compositor": ours, **rates}.items()
        )
        yield Row(f"collage over HTTP, {format}", ours / rates[fastest], fastest, details, 3, is_race=True)


def small_requests(art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    """Python is much of their cost. The first seconds are not counted, since helpers start in them."""
    tiny, rates = collage(art, seed, 1, (256, 256), 128), defaultdict(list)
    for settings in {}, {"max_processes": 1}:
        with our_server(**settings) as url, Client(url) as client:
            uploaded = cache(lambda file: client.upload(file).id)
            scenes = [scene_of(tiny.size, tiny.frame(n), uploaded) for n in range(_SMALL_JOBS)]
            photo = uploaded(collage(art, seed).frame(0)[0].file)
            for title, jobs in ("tiny", scenes), ("cards", [_card(photo, n) for n in range(_SMALL_JOBS)]):
                _posted(
                    url,
                    "/v1/composite?format=jpeg",
                    jobs[-_WARM_UP_JOBS:],
                    0 if settings else WARM_UP_SECONDS,
                )
                rates[title].append(_posted(url, "/v1/composite?format=jpeg", jobs, seconds))
    for title, (helped, alone) in rates.items():
        yield Row(
            f"{title} over HTTP, jpeg",
            helped / alone,
            "one process",
            f"a second: {helped:.0f}, against {alone:.0f}",
        )


def _card(photo: str, number: int) -> dict[str, object]:
    lines = (f"Story {number} of a long series", 56, 430), (f"By author {number}", 28, 560)
    layers = [
        {"image": photo, "width": 1200, "height": 630, "fit": "cover"},
        {"fill": "#0008", "y": 400, "width": 1200, "height": 230},
        *({"text": text, "size": size, "color": "white", "x": 50, "y": y} for text, size, y in lines),
    ]
    return {"width": 1200, "height": 630, "layers": layers}


def client(art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    with our_server() as url, closing(Ours()) as local, closing(Ours(Client(url))) as remote:
        remote.name = "Client"
        for title, workload in (
            ("collage", collage(art, seed)),
            ("tiny", collage(art, seed, 1, (256, 256), 128)),
            ("6 megapixels", collage(art, seed, 50, (3000, 2000))),
        ):
            near, far = race([local, remote], workload, "raw", seconds).values()
            details = f"ms: {in_ms(far.ms)}, against {in_ms(near.ms)}"
            yield Row(f"{title} by the client", far.ms / near.ms, "in process", details, at_most=True)


def picks(art: Artwork, seed: int, _seconds: float) -> Iterator[Row]:
    workload = collage(art, seed, 999, side=128)
    points = np.random.default_rng(seed).integers(workload.size, size=(500, 2)).tolist()
    with our_server() as url, Client(url) as session, closing(connect(url)) as connection:
        board = session.create_scene(scene_of(workload.size, workload.frame(0)))

        def timed(path: str) -> float:
            start = perf_counter()
            call(connection, path)
            return 1000 * (perf_counter() - start)

        # In runs, so that what is left of a request after its answer falls on the next of its own kind.
        scattered, checks = [], []
        for run in np.split(np.array(points), 20):
            scattered += [timed(f"/v1/scenes/{board.id}/pick?x={x}&y={y}") for x, y in run]
            checks += [timed("/healthz") for _ in run]
        elsewhere, there = [], []
        for x, y in points[:40]:
            board.update("piece-1", x=x)
            elsewhere.append(timed(f"/v1/scenes/{board.id}/pick?x={x}&y={y}"))
        for x, y in points[:40]:
            board.update("piece-1", x=x, y=y)
            there.append(timed(f"/v1/scenes/{board.id}/pick?x={x}&y={y}"))
    health = median(checks)
    for title, each, target in (
        ("pick among 1,000 layers", scattered, 2),
        ("first pick of a revision", elsewhere, 5),
        ("… on the layer that moved", there, 5),
    ):
        details = f"ms: {in_ms(median(each))} (mean {in_ms(mean(each))}), against {in_ms(health)}"
        yield Row(title, median(each) / health, "/healthz", details, target, at_most=True)


def _posted(url: str, path: str, jobs: list[object], seconds: float) -> float:
    return rate([url], cycle([(path, json.dumps(job).encode()) for job in jobs]), seconds)


def rate(urls: list[str], requests: Iterator[tuple[str, bytes | None]], seconds: float) -> float:
    """Answers a second, to paths and bodies. The callers are shared out between the servers."""

    def caller(url: str, go_on: Callable[[int], bool]) -> int:
        with closing(connect(url)) as connection:
            done = 0
            while go_on(done):
                call(connection, *next(requests))
                done += 1
            return done

    with ThreadPoolExecutor(_CALLERS) as pool:
        list(pool.map(caller, cycle(urls), [lambda done: done < 3] * _CALLERS))
        start = perf_counter()
        done = sum(pool.map(caller, cycle(urls), [lambda _: perf_counter() < start + seconds] * _CALLERS))
        return done / (perf_counter() - start)


def connect(url: str) -> HTTPConnection:
    return HTTPConnection(url.removeprefix("http://").rstrip("/"), timeout=120)


def call(connection: HTTPConnection, path: str, body: bytes | None = None) -> bytes:
    connection.request(
        "POST" if body else "GET", path, body, {"Content-Type": "application/json"} if body else {}
    )
    response = connection.getresponse()
    answer = response.read()
    assert response.status == 200, answer
    return answer
