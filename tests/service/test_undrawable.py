"""What cannot be drawn is not stored, even where only the pixels show the fault."""

import io
from contextlib import closing

import numpy as np
import pytest

from compositor import InvalidInput, Settings
from compositor.service import Service, revisions
from tests.service.pictures import noise, png

FAULTS = {
    "white is near or far": {"image": "grey", "depth": {"map": "grey"}},
    "is not grey": {"image": "grey", "depth": {"map": "noise", "white": "near"}},
    "must lie from 0 to 1": {"image": "metres"},
    "not of one colour": {"image": "noise", "key": True},
    "is a .cube file": {"image": "grey", "adjust": [{"lookup": "noise"}]},
    "float samples": {"fill": {"pattern": "metres"}},
    "200,000 lines": {"fill": "red", "width": 90, "height": 90, "stroke": {"width": 1, "dash": [1e-4, 1e-4]}},
}


@pytest.fixture
def with_assets(server):
    np.save(metres := io.BytesIO(), np.linspace(1, 9, 1024, dtype="f4").reshape(32, 32))
    pixels = noise(1)
    files = {"noise": png(pixels | np.uint8([0, 0, 0, 255])), "metres": metres.getvalue()}
    files["grey"] = png(np.dstack([*[pixels[..., 0]] * 3, pixels[..., 3] | 255]))
    ids = {name: server.http.post("/v1/assets", content=data).json()["id"] for name, data in files.items()}

    def named(value):
        if isinstance(value, dict):
            return {name: named(each) for name, each in value.items()}
        return list(map(named, value)) if isinstance(value, list) else ids.get(value, value)

    return named


@pytest.mark.parametrize("cause", FAULTS)
def test_no_call_stores_it(server, with_assets, cause):
    http, fields, canvas = server.http, with_assets(FAULTS[cause]), {"width": 200, "height": 100}
    good = canvas | {"layers": [{"id": "a", "fill": "blue"}]}
    path = http.post("/v1/scenes", json=good).headers["Location"]
    patch = {"fill": None} | fields
    replies = [
        http.post("/v1/scenes", json=canvas | {"layers": [fields]}),
        http.put(path, json=canvas | {"layers": [{"layers": [fields]}]}),
        http.put(path, json=good | {"sizes": {"small": canvas | {"overrides": {"a": patch}}}}),
        http.post(f"{path}/layers", json=fields),
        http.patch(f"{path}/layers/a", json=patch),
    ]
    assert [(reply.status_code, cause in reply.text) for reply in replies] == [(422, True)] * 5
    assert http.get(path).json()["revision"] == 1


def test_one_that_was_stored_earlier_can_be_mended_step_by_step(tmp_path, monkeypatch):
    image = png(noise(1) | np.uint8([0, 0, 0, 255]))
    layers = [{"id": name, "image": image, "key": True, "x": x} for name, x in [("a", 0), ("b", 50)]]
    with closing(Service(Settings(data_dir=tmp_path))) as service:
        with monkeypatch.context() as earlier:
            earlier.setattr(revisions, "try_drawing", lambda *_: None)
            scene_id = service.scenes.create({"width": 99, "height": 99, "layers": layers}).id
        for name, patch in [("a", {"y": 5}), ("a", {"key": None}), ("b", {"key": None})]:
            service.scenes.update_layer(scene_id, name, patch, None)
        with pytest.raises(InvalidInput, match="not of one colour"):
            service.scenes.update_layer(scene_id, "a", {"key": True}, None)
