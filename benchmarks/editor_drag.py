"""Drags a layer in the editor, in real Chromium, and counts the pictures that reach the screen."""

import math
import tempfile
import time
from collections.abc import Iterator

import numpy as np
from PIL import Image

from benchmarks.artwork import Artwork
from benchmarks.report import Row
from tests.editor.driver import Editor, launched
from tests.servers import Server
from tests.service.pictures import png

WIDTH, HEIGHT, LAYERS = 1920, 1080, 50
SECONDS = 5
# The stage is then just large enough to show the canvas at half size.
WINDOW = {"width": 1578, "height": 800}

# Counts a display refresh only if the engine's picture has changed since the last one.
_COUNT_FRAMES = """() => {
    const context = document.getElementById("picture").getContext("2d");
    const show = context.drawImage.bind(context);
    let due = 0;
    window.frameTimes = [];
    context.drawImage = (...given) => {
        show(...given);
        due ||= requestAnimationFrame(() => { due = 0; frameTimes.push(performance.now()); });
    };
}"""


def photograph(dice, width, height):
    """Broad colour with fine grain, which costs an encoder about what a photograph does."""
    coarse = Image.fromarray(dice.integers(30, 225, (height // 40, width // 40, 3), np.uint8))
    smooth = np.asarray(coarse.resize((width, height), Image.Resampling.BICUBIC))
    return np.clip(smooth + dice.normal(0, 6, smooth.shape), 0, 255).astype(np.uint8)


def cutout(dice, side):
    reach = np.hypot(*np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j])
    alpha = np.clip((1 - reach) * side / 4, 0, 1) * 255
    return np.dstack([photograph(dice, side, side), alpha.astype(np.uint8)])


def layers_for(http, seed):
    """A photograph under 49 different cut-outs of 200 to 500 pixels, every other one turned."""

    def upload(pixels):
        return http.post("/v1/assets", content=png(pixels)).raise_for_status().json()["id"]

    dice = np.random.default_rng(seed)
    layers = [{"image": upload(photograph(dice, WIDTH, HEIGHT))}]
    for number in range(1, LAYERS):
        x, y = dice.uniform(0, (WIDTH, HEIGHT)).round().tolist()
        image = upload(cutout(dice, int(dice.integers(200, 500))))
        layers.append(
            {"image": image, "x": x, "y": y, "anchor": "center", "rotation": number % 2 * 7 * number}
        )
    layers[-1] |= {"x": WIDTH / 2, "y": HEIGHT / 2}
    return layers


def title_behind(http, portrait):
    photo, depths = (
        http.post("/v1/assets", content=file.read_bytes()).json()["id"]
        for file in (portrait.photo, portrait.map)
    )
    title = {"id": "title", "text": "Behind the subject", "size": 200, "color": "white", "depth": 0.5}
    return [
        {"image": photo, "depth": {"map": depths, "white": "far"}, "pickable": False},
        title | {"x": WIDTH / 2, "y": HEIGHT / 2, "anchor": "center"},
    ]


def drag(editor):
    """The times at which pictures were shown, in milliseconds, while a mouse circles at 60 Hz."""
    page, (x, y) = editor.page, editor.on_page(WIDTH / 2, HEIGHT / 2)
    page.locator("#layers .choose").first.click()  # The front one, which a subject may cover.
    page.wait_for_timeout(2000)  # For the thumbnails. The stream of revisions never lets the network go idle.
    assert page.locator("#picture").evaluate("({width, height}) => [width, height]") == [960, 540]
    page.evaluate(_COUNT_FRAMES)
    page.mouse.move(x, y)
    page.mouse.down()
    start = time.monotonic()
    while (elapsed := time.monotonic() - start) < SECONDS:
        # Chromium answers each move at its next refresh, which paces this loop.
        page.mouse.move(x + 300 * math.sin(2 * elapsed), y + 180 * math.sin(3 * elapsed))
    times = page.evaluate("frameTimes")
    page.mouse.up()
    editor.layers(revision=2)
    assert editor.errors == []
    return times


def editor_drag(art: Artwork, seed: int, _seconds: float) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, launched() as browser:
        layers = layers_for(server.http, seed)
        scenes = {
            "opaque": {"background": "white", "layers": layers},
            "transparent": {"layers": layers},
            "behind a portrait": {"layers": title_behind(server.http, art.portraits(WIDTH, HEIGHT)[0])},
        }
        for name, fields in scenes.items():
            scene = {"width": WIDTH, "height": HEIGHT, **fields}
            scene_id = server.http.post("/v1/scenes", json=scene).raise_for_status().json()["id"]
            editor = Editor(browser.new_page(viewport=WINDOW), server).visit(f"/scenes/{scene_id}")
            gaps = np.diff(drag(editor))
            editor.page.close()
            rate, (usual, long) = 1000 / gaps.mean(), np.percentile(gaps, [50, 95])
            details = (
                f"{rate:.1f} a second; between frames {usual:.0f} ms, and {long:.0f} at the 95th percentile"
            )
            yield Row(f"editor drag, {name}", rate / 60, "60 fps", details, 1)
