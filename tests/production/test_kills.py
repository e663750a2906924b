"""Writers add and drop layers with new files, and the whole service is killed at a random moment."""

import json
import random
import time
from itertools import count

import httpx

from compositor.assets.source import asset_id
from tests.servers import Server, until
from tests.service.pictures import noise, png

KEPT_LAYERS = 6


class Writer:
    """Knows what its scene holds at the last revision that was acknowledged, and at the next."""

    def __init__(self, http, number):
        self.path = http.post("/v1/scenes", json={"width": 8, "height": 8}).headers["location"]
        self.seeds = count(number * 10**6)
        self.revision, self.images, self.next_images = 1, {}, {}

    def write_until_cut_off(self, http):
        while True:
            try:
                answer = self._edit(http).raise_for_status()
            except httpx.TransportError:
                return
            self.revision, self.images = self.revision + 1, self.next_images
            assert answer.json()["revision"] == self.revision

    def check(self, http):
        """Returns whether the edit that was cut off had been made."""
        saved = http.get(self.path).json()
        images = {layer["id"]: layer["image"] for layer in saved["scene"].get("layers", [])}
        assert (saved["revision"], images) in [
            (self.revision, self.images),
            (self.revision + 1, self.next_images),
        ]
        for image in images.values():
            assert asset_id(http.get(f"/v1/assets/{image}").content) == image
        http.get(f"{self.path}/image").raise_for_status()
        made = saved["revision"] > self.revision
        self.revision, self.images = saved["revision"], images
        return made

    def _edit(self, http):
        if len(self.images) > KEPT_LAYERS:
            (oldest, _), *rest = self.images.items()
            self.next_images = dict(rest)
            return http.delete(f"{self.path}/layers/{oldest}")
        seed = next(self.seeds)
        file, layer = png(noise(seed, side=64)), {"id": str(seed), "image": "f"}
        self.next_images = self.images | {str(seed): asset_id(file)}
        return http.post(f"{self.path}/layers", files={"f": ("f", file)}, data={"layer": json.dumps(layer)})


def test_no_acknowledged_edit_is_lost(tmp_path, pool, long):
    kills, chance, writers, unacknowledged = 100 if long else 2, random.Random(7), [], 0
    for done in range(kills + 1):
        with Server(tmp_path) as server:
            writers = writers or [Writer(server.http, number) for number in range(4)]
            unacknowledged += sum(writer.check(server.http) for writer in writers)
            if done < kills:
                first, before = writers[0], writers[0].revision
                writing = [pool.submit(writer.write_until_cut_off, server.http) for writer in writers]
                until(lambda first=first, before=before: first.revision > before)
                time.sleep(chance.uniform(0, 0.3))
                server.kill()
                for each in writing:
                    each.result()
    edits = sum(writer.revision - 1 for writer in writers)
    print(f"{kills} kills, {edits} edits, of which {unacknowledged} were stored but never acknowledged")
