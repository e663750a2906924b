"""A table to pictures: `compositor batch` against scripts, on a short table and on one that takes them ten seconds."""

import csv
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.processes import BATCH, SCRIPTS, Command, Race, race_commands
from benchmarks.report import Row

_SUFFIXES = {"png": ".png", "jpeg": ".jpg"}
# How long the fastest peer takes for the long table, in units of `--seconds`.
_LONG = 5


class Job(NamedTuple):
    title: str
    prepare: Callable[[Path, int], None]
    """Fills an empty folder with the template, a table of so many rows, and their files."""
    template: str
    table: str
    scripts: Mapping[str, str]
    """By peer. Each takes the table, a folder and a suffix."""
    rows: int
    """Of the short table, on which the target is to be no slower."""
    apart: float
    """The mean by which a peer's pictures may differ, in levels."""
    targets: Mapping[str, float] = {"png": 2, "jpeg": 2}
    options: Sequence[str] = ()

    def ours(self, folder: Path, format: str, out: Path) -> Command:
        files = folder / self.template, folder / self.table
        return *BATCH, *files, *self.options, "--format", format, "-o", out

    def script(self, peer: str, folder: Path, format: str, out: Path) -> Command:
        return sys.executable, SCRIPTS / self.scripts[peer], folder / self.table, out, _SUFFIXES[format]


def race_job(job: Job, seconds: float) -> Iterator[Row]:
    """The long table is run once, and only against the peer that was the fastest on the short one."""
    for format, target in job.targets.items():
        short = _race(job, job.rows, format, list(job.scripts), 3 * seconds)
        yield short.row(f"{job.rows:,} {job.title}, {format}", 1)
        rows = 50 * ceil(job.rows * _LONG * seconds / short.costs[short.fastest].seconds / 50)
        rows, long = (
            (rows, _race(job, rows, format, [short.fastest], 0)) if rows > job.rows else (job.rows, short)
        )
        yield long.row(f"{rows:,} {job.title}, {format}", target)


def _race(job: Job, rows: int, format: str, peers: list[str], seconds: float) -> Race:
    with TemporaryDirectory() as name:
        job.prepare(folder := Path(name), rows)
        commands = {"Compositor": partial(job.ours, folder, format)}
        commands |= {peer: partial(job.script, peer, folder, format) for peer in peers}
        return race_commands(commands, folder, seconds, job.apart)


def write_table(path: Path, rows: Sequence[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
