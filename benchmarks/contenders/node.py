"""The peers that run in Node, which times them itself. `npm install` in benchmarks/node first."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.contenders import Contender, Result
from benchmarks.workloads import SHADOW

FOLDER = Path(__file__).parents[1] / "node"


def job_of(size, pieces, format):
    listed = [
        {
            **vars(piece),
            "file": str(piece.file),
            "mask": piece.mask and str(piece.mask),
            "shadow": piece.shadow and SHADOW,
        }
        for piece in pieces
    ]
    return {"size": size, "pieces": listed, "format": format}


class InNode(Contender):
    def __init__(self):
        command = ["node", FOLDER / "timed.js", self.name]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def run(self, size, pieces, format):
        job = job_of(size, pieces, format)

        def picture():
            with tempfile.NamedTemporaryFile() as file:
                self._ask(job | {"format": "raw", "save": file.name})
                return np.fromfile(file.name, np.uint8).reshape(*size[::-1], -1)[..., :3]

        return Result(*self._ask(job), picture)

    def close(self):
        self._process.communicate()

    def _ask(self, job):
        print(json.dumps(job), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


class Skia(InNode):
    name = "Skia"
    features = frozenset({"plain", "modes", "masks", "shadows"})


class Sharp(InNode):
    name = "sharp"
    features = frozenset({"plain", "modes"})
