"""The cards over HTTP, each by a signed link that nobody has fetched before, against a Pillow server."""

import csv
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import cards
from benchmarks.artwork import Artwork
from benchmarks.processes import SCRIPTS, difference
from benchmarks.report import Row
from benchmarks.serving import WARM_UP_SECONDS, call, connect, our_server, rate, started
from compositor import Client
from compositor.messages.links import Link, sign
from compositor.util.bands import CORES

_LINKS_A_SECOND = 1000 * CORES  # More than either answers.
_ROUNDS = 3


class Servers(NamedTuple):
    urls: dict[str, list[str]]
    paths: list[str]


@contextmanager
def servers(seed: int, links: int) -> Iterator[Servers]:
    """Both take the same links. Pillow has a process for each core, and the callers are shared out evenly."""
    with ExitStack() as stack:
        cards.prepare(folder := Path(stack.enter_context(TemporaryDirectory())), seed, links)
        client = stack.enter_context(Client(url := stack.enter_context(our_server())))
        assets = {file.name: client.upload(file).id for file in folder.glob("*.jpg")}
        board = client.create_scene(folder / "card.json")
        for name, asset in assets.items():
            (folder / name).rename(folder / asset)
        with closing(connect(url)) as connection:
            secret = json.loads(call(connection, "/v1/link-secret"))["secret"]
        paths = []
        with (folder / "cards.csv").open(encoding="utf-8") as table:
            for row in csv.DictReader(table):
                overrides = {name: {"text": row[f"{name}.text"]} for name in ("title", "byline")}
                overrides |= {name: {"image": assets[row[f"{name}.image"]]} for name in ("photo", "avatar")}
                paths.append(sign(Link(scene=board.id, revision=1, overrides=overrides), "jpeg", secret))
        script = sys.executable, SCRIPTS / "serve_pillow.py", folder / "cards.csv", "", ".jpg", secret
        peers = [stack.enter_context(started(*script)) for _ in range(CORES)]
        yield Servers({"Compositor": [url], "Pillow": peers}, paths)


def links(_art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    """They take turns, after some seconds in which caches fill and helpers start."""
    with servers(seed, int(_LINKS_A_SECOND * (WARM_UP_SECONDS + _ROUNDS * seconds))) as (urls, paths):
        pictures = []
        for first, *_ in urls.values():
            with closing(connect(first)) as connection:
                pictures.append(BytesIO(call(connection, paths[0])))
        assert (apart := difference(*pictures)) < 8, f"Pillow drew another picture: {apart:.1f} levels apart"
        requests = {name: iter([(path, None) for path in paths]) for name in urls}
        rounds = [
            [rate(urls[name], requests[name], length) for name in urls]
            for length in (WARM_UP_SECONDS, *[seconds] * _ROUNDS)
        ]
    ours, theirs = (sorted(own)[_ROUNDS // 2] for own in zip(*rounds[1:], strict=True))
    details = f"a second: Compositor {ours:.0f}, Pillow {theirs:.0f}"
    yield Row("cards by signed link, jpeg", ours / theirs, "Pillow", details, 2, is_race=True)
