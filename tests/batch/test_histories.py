"""Seeded histories of a batch's folder: runs, kills, edits and failures.

The model knows only what a user would: what they put in the folder, and what they asked to overwrite.
"""

import csv
import itertools
import os
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from compositor import CompositorError, Conflict
from tests.batch.project import contents
from tests.service.pictures import png, solid

HISTORIES, AT_A_TIME = 500, 50
NAMES = "lamp", "mug", "00001"
LABEL_FILES = "annotations.json", "classes.names", "data.yaml", "labels.cache"
SCENE = {
    "width": 40,
    "height": 8,
    "layers": [
        {"id": "wall", "image": "wall.png"},
        {"id": "photo", "image": "photo.png", "width": 4, "height": 4, "label": "thing"},
    ],
}


class Reaper:
    """Copies the folder just before one of a run's SQL statements, renames or deletions: a kill leaves the same."""

    def __init__(self, monkeypatch):
        self.steps_left = None
        connect = sqlite3.connect

        def traced(*arguments, **options):
            (database := connect(*arguments, **options)).set_trace_callback(
                lambda statement: statement.startswith("SELECT") or self.step()
            )
            return database

        monkeypatch.setattr(sqlite3, "connect", traced)
        for name in "replace", "unlink":
            monkeypatch.setattr(os, name, self.stepping(getattr(os, name)))

    def stepping(self, call):
        return lambda *arguments, **options: self.step() or call(*arguments, **options)

    def step(self):
        if self.steps_left is not None:
            self.steps_left -= 1
            if self.steps_left == -1:
                with suppress(shutil.Error):  # A worker's hidden file may be gone by its turn.
                    shutil.copytree("out", "killed")

    def finish(self):
        """Whether the run was killed."""
        self.steps_left = None
        if killed := Path("killed").exists():
            shutil.rmtree("out")
            Path("killed").rename("out")
        return killed


class History:
    def __init__(self, seed, compositor, reaper):
        self.dice, self.compositor, self.reaper = Random(seed), compositor, reaper
        self.counter = itertools.count(1)
        self.mine = {}
        """The user's files in the folder, by name."""
        self.labels = self.dice.choice([(), "coco", "yolo", "coco,yolo"])
        self.rows = {name: self.good_row(name) for name in NAMES}
        Path("out").mkdir()
        self.paint("wall.png", "photo.png")

    def new_picture(self):
        return png(solid((next(self.counter), 9, 9, 255))[:8, :8].copy())

    def paint(self, *names):
        for name in names:
            Path(name).write_bytes(self.new_picture())

    def good_row(self, name):
        label = self.dice.choice(["thing", "thing", "thing", "other"])
        return {"file": name, "photo": "photo.png", "photo.x": self.dice.randrange(5), "photo.label": label}

    def some_picture(self):
        return f"{'images/' * ('yolo' in self.labels)}{self.dice.choice(NAMES)}.png"

    def put_or_retouch(self):
        labels = f"labels/{self.dice.choice(NAMES)}.txt", self.dice.choice(LABEL_FILES)
        name = self.dice.choice([self.some_picture(), *labels] if self.labels else [self.some_picture()])
        (path := Path("out", name)).parent.mkdir(exist_ok=True)
        self.mine[name] = self.new_picture() if name.endswith(".png") else b"edit %d\n" % next(self.counter)
        path.write_bytes(self.mine[name])

    def delete(self):
        if names := sorted(contents()):
            Path("out", name := self.dice.choice(names)).unlink()
            self.mine.pop(name, None)

    def edit_a_row(self):
        name, source = self.dice.choice(NAMES), f"out/{self.some_picture()}"
        cells = self.dice.choice([{}, {}, {"photo": "gone.png"}, {"photo.x": "far"}, {"photo": source}])
        self.rows[name] = self.good_row(name) | cells

    def edit_a_file(self):
        self.paint(self.dice.choice(["wall.png", "photo.png"]))

    def batch(self, out="out", **options):
        with Path("rows.csv").open("w", newline="") as file:
            csv.writer(file).writerows([self.rows["mug"], *(row.values() for row in self.rows.values())])
        return self.compositor.batch(SCENE, "rows.csv", out, **{"labels": self.labels} | options)

    def run(self):
        dice, before = self.dice, contents()
        options = {"overwrite": dice.random() < 0.25, "format": dice.choice(["png"] * 5 + ["jpeg"])}
        options |= dice.choice([{}] * 5 + [{"labels": ()}, {"classes": ["other", "thing"]}])
        fault = dice.choice([None] * 6 + ["option", "template"])
        if fault == "template":
            Path("wall.png").rename("moved.png")
        self.reaper.steps_left = dice.randrange(60) if dice.random() < 0.5 else None
        with suppress(CompositorError):
            self.batch(**options, scale=1000 if fault == "option" else 1)
        killed = self.reaper.finish()
        if fault == "template":
            Path("moved.png").rename("wall.png")

        after = contents()
        inputs = {row["photo"].removeprefix("out/") for row in self.rows.values()} & before.keys()
        assert all(after.get(name) == before[name] for name in inputs)
        if fault and all(
            row["photo.x"] != "far" and Path(row["photo"]).exists() for row in self.rows.values()
        ):
            assert after == before
        for name, data in list(self.mine.items()):
            if after.get(name) != data:
                del self.mine[name]
                is_set_aside = name == "labels.cache" and data in after.values()
                assert is_set_aside or options["overwrite"], f"{name} is lost"
        return killed

    def end(self):
        """The user mends the rows, and moves their own files away. No other may then be in the way."""
        self.rows = {name: self.good_row(name) for name in NAMES}
        with suppress(Conflict):
            self.batch()
        for name, data in self.mine.items():
            assert data in contents().values(), f"{name} is lost"
            Path("out", name).unlink(missing_ok=True)
        classes = ["thing", "other"]
        assert not self.batch(classes=classes).failures and not self.batch("clean", classes=classes).failures
        found, clean = contents(), contents("clean")
        for name, data in clean.items():
            assert found[name] == data, name


@pytest.mark.parametrize("first", range(0, HISTORIES, AT_A_TIME))
def test_no_history_loses_a_users_byte_and_each_ends_as_a_clean_run(compositor, tmp_path, monkeypatch, first):
    reaper, kills = Reaper(monkeypatch), 0
    for seed in range(first, first + AT_A_TIME):
        (tmp_path / str(seed)).mkdir()
        monkeypatch.chdir(tmp_path / str(seed))
        history = History(seed, compositor, reaper)
        steps = [history.put_or_retouch, history.delete, history.edit_a_row, history.edit_a_file, history.run]
        for step in history.dice.choices(steps, [3, 1, 3, 1, 6], k=10):
            kills += bool(step())
        history.end()
    assert kills > AT_A_TIME / 2
