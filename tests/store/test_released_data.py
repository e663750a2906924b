"""Every later version must open what each folder under `released` holds. Never rewrite one.

`python -m tests.store.test_released_data` adds a folder for the present version, when its schema or its scene
document has changed. Its `postgresql.sql` is then added by hand.
"""

import json
import shutil
from importlib.metadata import version
from pathlib import Path

import numpy as np
import psycopg
import pytest
from obstore.store import S3Store

from compositor import Compositor, Conflict
from compositor.assets.source import asset_id
from tests.servers import Server
from tests.service.pictures import decoded

RELEASED = Path(__file__).with_name("released")


def assert_close(drawn, kept):
    """Edges may be smoothed differently one day. A field that has lost its meaning changes far more."""
    assert np.mean(np.abs(drawn.astype(int) - decoded(kept.read_bytes())) > 4) < 0.02


def load_into_shared_storage(folder, place):
    """`postgresql.sql` is what `pg_dump --inserts` made of the same rows, in that release's schema."""
    if not (folder / "postgresql.sql").exists():
        pytest.skip("this release has no dump of PostgreSQL")
    with psycopg.connect(place["database_url"]) as connection:
        connection.execute((folder / "postgresql.sql").read_text())
    for file in folder.glob("data/assets/*/*"):
        S3Store.from_url(place["bucket_url"]).put(f"assets/{file.name}", file.read_bytes())


@pytest.mark.parametrize("folder", sorted(RELEASED.iterdir()), ids=lambda folder: folder.name)
def test_it_opens_draws_and_can_be_edited(folder, place, tmp_path):
    if "data_dir" in place:
        shutil.copytree(folder / "data", tmp_path, dirs_exist_ok=True)
    else:
        load_into_shared_storage(folder, place)
    kept = json.loads((folder / "contents.json").read_text())
    shared = {name: value for name, value in place.items() if name != "data_dir"}
    with Server(tmp_path, **shared) as server, Compositor(**place) as compositor:
        assert {scene.id: scene.revision for scene in compositor.list_scenes()} == kept["revisions"]
        assert asset_id(compositor.download(kept["unused"])) == kept["unused"]
        with pytest.raises(Conflict):
            compositor.delete_asset(kept["used"])
        for scene_id, revision in kept["revisions"].items():
            board = compositor.get_scene(scene_id)
            assert_close(board.render().array, folder / f"{scene_id}.png")
            link = server.http.get(
                kept["links"][scene_id].removeprefix("http://old.example")
            ).raise_for_status()
            assert_close(decoded(link.content), folder / f"{scene_id}.png")
            board.add(fill="red", if_revision=revision)
            assert_close(board.render(revision=revision).array, folder / f"{scene_id}.png")


def write(folder):
    from tests.production import specimens

    with Compositor(data_dir=folder / "data") as compositor:
        used, unused = (
            compositor.upload(specimens.images()[name]).id for name in ("rgba.png", "drawing.svg")
        )
        boards = [compositor.create_scene(scene) for scene in specimens.scenes(used)]
        boards[0].add(id="é ?#%", image=specimens.images()["tagged.jpg"], x=60, y=20)
        boards[0].move("layer-1", "front")
        for board in boards:
            board.render().save(folder / f"{board.id}.png")
        contents = {
            "revisions": {board.id: board.revision for board in boards},
            "links": {board.id: board.link(base="http://old.example") for board in boards},
            "used": used,
            "unused": unused,
        }
    (folder / "contents.json").write_text(json.dumps(contents, indent=1) + "\n")


if __name__ == "__main__":
    (new := RELEASED / version("compositor")).mkdir()
    write(new)
