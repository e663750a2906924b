"""What the service says that it can write, and that a table needs."""

import sys

from compositor.api.routes.health import list_formats

from tests.service.pictures import RED, png, solid


def test_every_format_that_is_listed_is_written(server):
    formats, scene = server.http.get("/v1/formats").json(), {"width": 8, "height": 8, "duration": 0.1}
    assert "png" in formats["stills"] and "gif" in formats["animations"]
    for format in {*formats["stills"], *formats["animations"]}:
        assert server.http.post("/v1/composite", params={"format": format}, json=scene).is_success


def test_video_is_not_listed_without_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.delitem(sys.modules, "compositor.encode.video", raising=False)
    assert set(list_formats().animations) == {"gif", "webp", "avif"}


def test_a_row_lists_the_files_that_it_names(server):
    image = server.http.post("/v1/assets", content=png(solid(RED))).json()["id"]
    layers = [
        {"id": "photo", "image": image},
        {"image": image, "repeat": "shots", "bind": {"image": "{{ item }}"}},
        {"image": image, "bind": {"image": "{{ sku }}" + image[-1]}},
    ]
    scene = {"width": 9, "height": 9, "data": {"shots": [image], "sku": image[:-1]}, "layers": layers}
    stored = server.http.post("/v1/scenes", json=scene).raise_for_status().headers["location"]
    (row,) = server.http.post(f"{stored}/rows", content=f"photo,shots,sku\na.png,{image}|b.png,c\n").json()[
        "rows"
    ]
    assert row["files"] == [
        {"name": "a.png", "at": ["overrides", "photo", "image"]},
        {"name": "b.png", "at": ["data", "shots", 1]},
        {"name": f"c{image[-1]}", "at": None},
    ]
