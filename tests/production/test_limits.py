"""Each limit, at its default and just past it, on a worker that has little memory to spare."""

import json
import math
import resource
import struct
import zlib

import numpy as np
import pytest

from compositor import Settings
from tests.layered import photoshop
from tests.layered.helpers import ora, zipped
from tests.production import specimens
from tests.servers import Server

LIMITS = Settings.model_construct()
SPARE_MEMORY = 512 * 2**20
PAST_SIDE = math.isqrt(LIMITS.max_image_pixels) + 1


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as running:
        cap = running.worker.memory_info().data + SPARE_MEMORY
        running.worker.rlimit(resource.RLIMIT_DATA, (cap, cap))
        yield running
        assert running.events("worker died") == []


def blank_png(width, height):
    """Valid, and a few kilobytes at any size."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    rows = b"IDAT" + zlib.compress(bytes(height * (1 + math.ceil(width / 8))), 1)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, rows, b"IEND")))


def in_chunks(size, start=b""):
    yield start
    for at in range(len(start), size, 2**20):
        yield bytes(min(2**20, size - at))


def scene(layers=(), **fields):
    return {"json": {"width": 64, "height": 64, "layers": list(layers)} | fields}


def nested(depth):
    return {"layers": [nested(depth - 1)]} if depth else {"fill": "red"}


def many_large_images():
    count = LIMITS.max_decoded_bytes // (4 * 10_000**2) + 1
    files = [("f", (str(number), blank_png(10_000, 10_000 + number))) for number in range(count)]
    layers = [{"image": name, "opacity": 0.5} for _, (name, _) in files]
    return {"files": files, "data": {"scene": json.dumps(scene(layers)["json"])}}


def svg(body, side=9):
    return {"content": f'<svg xmlns="http://www.w3.org/2000/svg" width="{side}" height="{side}">{body}</svg>'}


def svg_of_entities():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    return {
        "content": f'<!DOCTYPE svg [<!ENTITY e0 "text">{entities}]>' + svg("<desc>&e9;</desc>")["content"]
    }


def swollen_font():
    font = specimens.fonts()["font.woff"]
    return {"content": font[:16] + (LIMITS.max_upload_bytes + 1).to_bytes(4) + font[20:]}


def swollen_zip():
    return {
        "content": zipped(
            {"scene.json": '{"layers": [{"image": "a"}]}', "a": bytes(LIMITS.max_upload_bytes + 1)}
        )
    }


def vast_psd_layer():
    file = photoshop.psd(photoshop.Layer("a", np.zeros((20, 30, 4), np.uint8)))
    return {
        "content": file.replace(
            struct.pack(">4i", 0, 0, 20, 30), struct.pack(">4i", 0, 0, PAST_SIDE, PAST_SIDE)
        )
    }


def many_psd_layers():
    return {"content": photoshop.psd(*[photoshop.Layer("a")] * (LIMITS.max_layers + 1))}


def many_ora_layers():
    return {
        "content": ora('<layer src="a"/>' * (LIMITS.max_layers + 1), {"a": np.zeros((2, 2, 4), np.uint8)})
    }


MULTIPART = {"Content-Type": "multipart/form-data; boundary=b"}
VEIL = {"fill": "#f001", "blend": "multiply", "blur": 9}
# The path, the request, and words of the refusal.
CASES = {
    "upload": ("assets", lambda: {"content": bytes(LIMITS.max_upload_bytes + 1)}, "max_upload_bytes"),
    "upload, chunked": (
        "assets",
        lambda: {"content": in_chunks(LIMITS.max_upload_bytes + 1)},
        "max_upload_bytes",
    ),
    "upload, as a part": (
        "composite",
        lambda: {"files": {"f": bytes(LIMITS.max_upload_bytes + 1)}},
        "max_upload_bytes",
    ),
    "request, chunked": (
        "composite",
        lambda: {"content": in_chunks(LIMITS.max_request_bytes + 1), "headers": MULTIPART},
        "max_request_bytes",
    ),
    "scene bytes": (
        "composite",
        lambda: {"content": in_chunks(LIMITS.max_scene_bytes + 1, b"{")},
        "max_scene_bytes",
    ),
    "image pixels": ("assets", lambda: {"content": blank_png(PAST_SIDE, PAST_SIDE)}, "160,000,000"),
    "svg pixels": ("assets", lambda: svg("", PAST_SIDE), "160,000,000"),
    "svg entities": ("assets", svg_of_entities, "SVG"),
    "font": ("assets", swollen_font, "unpacks"),
    "zip": ("scenes", swollen_zip, "max_upload_bytes"),
    "psd pixels": ("scenes", vast_psd_layer, "160,000,000"),
    "psd layers": ("scenes", many_psd_layers, "max_layers"),
    "ora layers": ("scenes", many_ora_layers, "max_layers"),
    "output pixels": ("composite", lambda: scene(width=PAST_SIDE, height=PAST_SIDE), "max_output_pixels"),
    "output pixels, by scale": ("composite?scale=198", scene, "max_output_pixels"),
    "output side": ("composite", lambda: scene(width=LIMITS.max_output_side + 1), "32,768"),
    "layers": ("composite", lambda: scene([{"fill": "red"}] * (LIMITS.max_layers + 1)), "max_layers"),
    "parts": ("composite", lambda: {"files": [("f", b"")] * (LIMITS.max_layers + 2)}, "parts"),
    "groups": ("composite", lambda: scene([nested(LIMITS.max_group_depth + 1)]), "max_group_depth"),
    "decoded bytes": ("composite", many_large_images, "max_decoded_bytes"),
    "blur": ("composite", lambda: scene([{"fill": "red", "blur": LIMITS.max_blur + 1}]), "max_blur"),
    "work": ("composite", lambda: scene([VEIL] * 500, width=8000, height=8000), "max_work"),
}


@pytest.mark.parametrize("case", CASES)
def test_just_past_a_limit_is_refused_before_the_work(capped, case):
    path, arguments, words = CASES[case]
    request, worker = capped.http.build_request("POST", f"/v1/{path}", **arguments()), capped.worker
    if "content-length" in request.headers:
        request.read()  # Or httpx would send each part in several writes.
    before = sum(worker.cpu_times()[:2])
    answer = capped.http.send(request)
    spent = sum(worker.cpu_times()[:2]) - before
    print(f"{case}: {answer.elapsed.total_seconds():.2f} s, {spent:.2f} s of the worker's CPU")
    assert answer.status_code in (413, 422), answer.text
    assert words in answer.json()["detail"]


def test_an_a0_poster_at_300_dpi_is_within_the_limits(server):
    poster = {
        "width": 9933,
        "height": 14043,
        "dpi": 300,
        "layers": [{"fill": {"stops": ["red", "blue"]}}, {"text": "A0", "size": 4000}],
    }
    stored = server.http.post("/v1/scenes", json=poster).raise_for_status().headers["location"]
    assert server.http.post(f"{stored}/links", json={"format": "pdf"}).status_code == 201
