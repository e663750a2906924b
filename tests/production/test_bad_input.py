"""Whatever is sent, the answer is a result or a 4xx, and the worker lives."""

import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import httpx
import pytest

from tests.production import specimens
from tests.production.mutating import mutate_file, mutate_scene
from tests.servers import Server
from tests.service.pictures import two_fills

SCENE_CALLS = [
    "/v1/composite",
    "/v1/composite",
    "/v1/composite?output=ids",
    "/v1/composite?output=depth&scale=0.3",
    "/v1/composite?scale=3&region=5,5,40,40",
    "/v1/pick?x=30&y=20&all=true&radius=2",
    "/v1/labels",
    "/v1/export?format=ora",
    "/v1/scenes",
]
# Or most calls would end at a 404. Those that would take the scene or its layer away find their own.
SCHEMATHESIS = """
[[operations]]
exclude-method = ["DELETE", "PUT"]
parameters = {{ "path.scene_id" = "{stored}", "path.layer_id" = "blue", "body.scene" = "{stored}" }}

[[operations]]
include-operation-id = "watch_scene"  # Its answer never ends.
enabled = false
"""


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    """Its pictures are small, or a few valid giants would take most of the time."""
    limits = {"max_image_pixels": 4_000_000, "max_output_pixels": 250_000}
    with Server(tmp_path_factory.mktemp("data"), **limits) as running:
        yield running


def mutated_request(seed, files, scenes):
    """Its kind, its path and httpx's arguments."""
    chance = random.Random(seed)
    if chance.random() < 0.4:
        scene = mutate_scene(chance.choice(scenes), scenes, chance)
        return "scene", chance.choice(SCENE_CALLS), {"content": json.dumps(scene)}
    name = chance.choice(list(files))
    parts = {"f": (name, mutate_file(files[name], chance))}
    if name in specimens.layered():
        return name, "/v1/composite", {"files": parts}
    if name in specimens.fonts():
        layer = {"text": "Ha fi", "font": name, "weight": 700}
    else:
        uses = [{"image": name}, {"image": name, "width": 9}, {"fill": "red", "mask": {"image": name}}]
        layer = chance.choice(uses)
    scene = {"width": 64, "height": 48, "layers": [layer]}
    return name, "/v1/composite", {"files": parts, "data": {"scene": json.dumps(scene)}}


def test_mutated_files_and_scenes(target, long):
    http, files = target.http, specimens.images() | specimens.fonts() | specimens.layered()
    scenes = specimens.scenes(http.post("/v1/assets", content=files["rgba.png"]).json()["id"])
    for scene in scenes:
        http.post("/v1/composite", json=scene).raise_for_status()
    for data in specimens.layered().values():
        http.post("/v1/composite", content=data).raise_for_status()
    statuses, faults, slowest = Counter(), [], (0, None, None)
    for seed in range(10_000 if long else 200):
        kind, path, arguments = mutated_request(seed, files, scenes)
        try:
            answer = http.post(path, **arguments)
        except httpx.TransportError as error:
            faults.append((seed, kind, repr(error)))
            continue
        statuses[answer.status_code] += 1
        slowest = max(slowest, (answer.elapsed.total_seconds(), seed, kind))
        if answer.status_code >= 500:
            faults.append((seed, kind, answer.text))
    print(f"answers: {dict(statuses)}; the slowest (seconds, seed, kind): {slowest}")
    assert faults == [], [line.get("traceback") for line in target.events("request") if line["status"] >= 500]
    assert statuses[200] > statuses.total() / 10 < statuses[422]


def test_schemathesis_finds_no_server_error(target, tmp_path, long):
    effort = ["--max-examples=100"] if long else ["--max-examples=3", "--phases=examples,fuzzing"]
    options = ["--checks=not_a_server_error", "--seed=7", "--suppress-health-check=all", "--max-redirects=0"]
    stored = target.http.post("/v1/scenes", json=two_fills()).json()["id"]
    (tmp_path / "schemathesis.toml").write_text(SCHEMATHESIS.format(stored=stored))
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{target.url}/openapi.json"]
    done = subprocess.run([*command, *options, *effort], cwd=tmp_path, capture_output=True, text=True)
    print(done.stdout, done.stderr)
    assert done.returncode == 0
