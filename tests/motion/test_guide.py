import re
import shlex
from pathlib import Path

import numpy as np
from PIL import Image

from compositor.cli import main

GUIDE = Path(__file__).parents[2] / "docs" / "animation.md"


def test_the_guide_runs_as_it_stands(tmp_path, monkeypatch):
    found = re.findall(r"```(\w+)\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)
    blocks = dict(reversed(found))  # The first of each kind.
    monkeypatch.chdir(tmp_path)
    Path("ball.json").write_text(blocks["json"])
    assert main(shlex.split(blocks["sh"])[1:]) == 0
    exec(blocks["python"], names := {})
    assert len(names["arrays"]) == 60
    for file in "ball.gif", "ball.webp":
        with Image.open(file) as film:
            film.seek(film.n_frames - 1)
            assert np.allclose(film.convert("RGB").getpixel((450, 180)), (255, 215, 0), atol=12)
