"""Callers arrive four times as fast as they are served, whether or not earlier ones have been answered."""

import http.client
import io
import json
import random
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import httpx
import numpy as np

from compositor.encode.formats import encode_npy
from tests.production import specimens
from tests.production.helpers import metric
from tests.servers import Server
from tests.service.pictures import RED, decoded, noise, solid

OVERLOAD = 4
CACHE_BYTES = 16 * 2**20
QUEUE = {"max_jobs": 2, "max_queue": 16}


class Refused(Exception):
    pass


class Callers:
    """Each visit makes one heavy call, and checks every pixel. httpx would cost more than the service."""

    def __init__(self, server):
        self.statuses, self.served, self.faults = Counter(), 0, []
        self._port, self._own, self._lock = httpx.URL(server.url).port, threading.local(), threading.Lock()
        image = server.http.post("/v1/assets", content=specimens.images()["rgba.png"]).json()["id"]
        self._scenes = [json.dumps(scene) for scene in specimens.scenes(image)]
        self._when_idle = [
            decoded(self._call("POST", "/v1/composite?scale=4", each)) for each in self._scenes
        ]

    def visit(self, seed):
        chance = random.Random(seed)
        try:
            chance.choice([self._effects, self._effects, self._unseen_image, self._stored_scene])(
                seed, chance
            )
        except Refused:
            return
        except Exception as error:
            self.faults.append((seed, error))
        with self._lock:
            self.served += 1

    def _effects(self, seed, chance):
        which = chance.randrange(len(self._scenes))
        drawn = decoded(self._call("POST", "/v1/composite?scale=4", self._scenes[which]))
        assert np.array_equal(drawn, self._when_idle[which])

    def _unseen_image(self, seed, chance):
        pixels = noise(seed, side=chance.randrange(32, 160))
        body = b'--b\r\nContent-Disposition: form-data; name="f"\r\n\r\n%b\r\n--b--\r\n' % encode_npy(pixels)
        drawn = self._call("POST", "/v1/composite?format=npy", body, "multipart/form-data; boundary=b")
        assert np.array_equal(np.load(io.BytesIO(drawn)), pixels)

    def _stored_scene(self, seed, chance):
        x, color = chance.randrange(200), tuple(chance.randbytes(3))
        layers = [{"fill": "red"}, {"id": "bar", "fill": "blue", "width": 9, "height": 128}]
        scene = json.dumps({"width": 256, "height": 128, "layers": layers})
        path = "/v1/scenes/" + json.loads(self._call("POST", "/v1/scenes", scene))["id"]
        self._call("PATCH", f"{path}/layers/bar", json.dumps({"x": x, "fill": f"rgb{color}"}))
        assert json.loads(self._call("GET", f"{path}/pick?x={x}&y=5"))["hit"]["layer"] == "bar"
        expected = solid(RED, 256, 128)
        expected[:, x : x + 9, :3] = color
        try:
            assert np.array_equal(decoded(self._call("GET", f"{path}/image")), expected)
        finally:
            self._call("DELETE", path)

    def _call(self, method, path, body=None, kind="application/json"):
        own = self._own
        if time.monotonic() > getattr(own, "fresh_until", 0):
            own.connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=120)
        own.connection.request(method, path, body, {"Content-Type": kind})
        answer = own.connection.getresponse()
        data, own.fresh_until = answer.read(), time.monotonic() + 5
        with self._lock:
            self.statuses[answer.status] += 1
        if answer.status == 429:
            raise Refused
        assert answer.status < 300, data
        return data


def test_overload_gives_right_pixels_or_429_in_flat_memory(tmp_path, long):
    seconds, seeds, memory = 1200 if long else 3, count(), []
    with (
        Server(tmp_path, image_cache_bytes=CACHE_BYTES, texture_cache_bytes=CACHE_BYTES, **QUEUE) as server,
        ThreadPoolExecutor(64) as pool,
    ):
        callers, worker, offered, start = Callers(server), server.worker, 0, time.monotonic()
        while (now := time.monotonic() - start) < seconds:
            while offered < OVERLOAD * (callers.served + sum(QUEUE.values())):
                pool.submit(callers.visit, next(seeds))
                offered += 1
            if now > len(memory):
                memory.append(worker.memory_info().rss / 2**20)
            time.sleep(0.005)
        pool.shutdown()
        assert metric(server, "compositor_image_cache_bytes") <= CACHE_BYTES
        assert metric(server, "compositor_texture_bytes") <= CACHE_BYTES
        assert server.events("worker died") == server.events("helper died") == []
    print(f"{offered} visits, {callers.served} served; answers: {dict(callers.statuses)}")
    assert callers.faults == []
    assert callers.statuses[429] > callers.served > 0
    if long:
        tenths = [round(statistics.median(part)) for part in np.array_split(memory, 10)]
        print(f"MiB in each tenth of the run: {tenths}")
        assert tenths[-1] < 1.05 * tenths[2]
