"""What a template's bindings and its findings cost, on the sample ads."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.artwork import Artwork
from benchmarks.cards import WORDS
from benchmarks.processes import BATCH, race_commands
from benchmarks.report import Row, in_ms
from compositor import Compositor, Scene, Settings
from compositor.scene.document import walk
from compositor.scene.parse import parse_scene
from compositor.templates.filling import filled

SAMPLE = Path(__file__).parents[1] / "samples" / "ads"
ROWS = 250
MARKETS = ("en-US", "USD"), ("de-DE", "EUR"), ("en-GB", "GBP")


def _row(random: Random, folder: Path) -> dict:
    def words(least: int, most: int) -> str:
        return " ".join(random.sample(WORDS.split(), random.randint(least, most))).capitalize()

    (locale, currency), price = random.choice(MARKETS), random.randint(500, 30_000) / 100
    return {
        "name": words(2, 4),
        "photo": str(random.choice(sorted(folder.glob("products/*")))),
        "price": price,
        "was": random.choice([None, round(price * random.uniform(1.1, 2))]),
        "stars": random.randint(3, 5),
        "reviews": random.randint(10, 20_000),
        "perks": [words(1, 2) for _ in range(random.randint(1, 6))],
        "action": words(1, 1),
        "seal": words(2, 2),
        "locale": locale,
        "currency": currency,
    }


def _worked_out(template: Scene, rows: list[dict]) -> tuple[dict, list[dict]]:
    """A scene with no variables that has every copy, and the overrides that give each row's picture."""

    def instance(values: dict) -> Scene:
        return filled(template, values, str, Settings())

    fullest = instance(rows[0] | {"perks": ["a"] * 6, "stars": 5, "price": 1, "was": 2})
    plain = json.loads(fullest.model_dump_json(exclude_unset=True, exclude={"data"}))
    layers = {layer.id: layer for layer in walk(fullest.layers)}
    for size in plain["sizes"].values():
        given, size["overrides"] = size.get("overrides", {}), {}
        for name in layers:
            stem, _, number = name.partition("-")
            patch = dict(given.get(stem, {}))
            if patch.pop("when", None) and int(number) > 2:
                patch["visible"] = False
            size["overrides"] |= {name: patch} if patch else {}

    def overrides(values: dict) -> Iterator[tuple[str, object]]:
        own = {layer.id: layer for layer in walk(instance(values).layers)}
        for name, layer in layers.items():
            if name not in own or not own[name].visible:
                yield f"{name}.visible", False
            elif layer.kind in ("text", "image"):
                yield f"{name}.{layer.kind}", getattr(own[name], layer.kind)

    return plain, [dict(overrides(each)) for each in rows]


def ads(_art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    with TemporaryDirectory() as name:
        shutil.copytree(SAMPLE, folder := Path(name, "ads"), ignore=shutil.ignore_patterns("out"))
        random = Random(seed)
        rows = [_row(random, folder) for _ in range(ROWS)]
        plain, overrides = _worked_out(parse_scene((folder / "ad.json").read_bytes(), Settings()), rows)
        (folder / "plain.json").write_text(json.dumps(plain))
        for table, lines in ("ad", rows), ("plain", overrides):
            (folder / f"{table}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in lines))

        def command(stem: str):
            files = folder / f"{stem}.json", folder / f"{stem}.jsonl"
            return lambda out: (*BATCH, *files, "--size=all", "--format=jpeg", "-o", out)

        race = race_commands(
            {"Values": command("ad"), "Overrides": command("plain")}, folder, 10 * seconds, 0.01
        )
        ratio = race.costs["Values"].seconds / race.costs["Overrides"].seconds
        yield Row(f"{4 * ROWS:,} ads from values", ratio, "overrides", race.details, 1.15, at_most=True)
        yield _findings(folder, rows)


def _findings(folder: Path, rows: list[dict]) -> Row:
    """Two copies of the template take turns on the same rows, as JPEG."""
    with Compositor(data_dir=folder / "data") as compositor:
        boards = {asked: compositor.create_scene(folder / "ad.json") for asked in (True, False)}
        times = {True: [], False: []}
        for number, values in enumerate(rows):
            for asked in sorted(boards, reverse=number % 2):
                start = perf_counter()
                for size in "link", "story", "box", "banner":
                    boards[asked].render(data=values, size=size, findings=asked).encode("jpeg")
                times[asked].append(perf_counter() - start)
    # Whichever comes second finds the row's texts shaped already.
    ms = {asked: 125 * (median(own[::2]) + median(own[1::2])) for asked, own in times.items()}
    details = f"ms a picture: {in_ms(ms[True])}, against {in_ms(ms[False])}"
    return Row("an ad with its findings", ms[True] / ms[False], "without", details, 1.05, at_most=True)
