"""Names, revisions, and what links keep, in each kind of database."""

import json
import random
import time
from contextlib import closing
from itertools import count

import pytest
from sqlalchemy import func, select

from compositor import Compositor, Conflict, InvalidInput, LimitExceeded, MissingFile, NotFound, Settings
from compositor.assets.source import asset_id
from compositor.messages.links import Link, LinkRequest, sign
from compositor.scene.document import walk
from compositor.service import Service
from compositor.store.tables import revisions
from tests.service.pictures import BLUE, GREEN, RED, at, noise, png, solid, two_fills
from tests.store.records import let_months_pass

FILES = [png(noise(seed, side=4)) for seed in range(5)]


@pytest.fixture
def service(place):
    with closing(Service(Settings(**place, max_revisions=3))) as opened:
        yield opened


def follow(service, path):
    link, _, stored = service.scenes.links.follow(*path.split("/")[-2:])
    return service.scenes.rendition(stored, link, link.overrides).still().array


def collected(service):
    let_months_pass(service.storage.open())
    return set(service.storage.collect(30, dry_run=False))


def edit_at_random(board, chance):
    layers = list(walk(board.scene.layers))
    some, groups = chance.choice(layers), [None, *(each.id for each in layers if each.layers is not None)]
    content = chance.choice([{"fill": "red"}, {"text": 'é"},{"id":"a"'}, {"image": chance.choice(FILES)}])
    match chance.randrange(8):
        case 0 | 1:
            board.add(chance.choice([content, {"layers": [content]}]), parent=chance.choice(groups))
        case 2 if len(layers) > 12:
            board.remove(some.id)
        case 3:
            board.move(some.id, chance.choice(["front", "back", "forward", "backward"]))
        case 4 if some.image:
            board.update(some.id, image=chance.choice(FILES))
        case 5 if chance.random() < 0.3:
            board.replace(board.scene.model_copy(update={"background": chance.choice(["red", "blue"])}))
        case _:
            board.update(some.id, x=chance.randrange(4))


def test_every_revision_reads_back_as_it_was_written(place):
    chance, written = random.Random(3), {}
    with Compositor(**place, max_revisions=500) as writer, Compositor(**place, max_revisions=500) as reader:
        layers = [{"id": f"g{number}", "layers": [{"fill": "red"}] * number} for number in range(6)]
        board = writer.create_scene({"width": 8, "height": 8, "layers": layers})
        for _ in range(150):
            edit_at_random(board, chance)
            stored = writer._backend.scenes.get(board.id)
            assert json.loads(stored.document) == stored.scene.model_dump(mode="json", exclude_unset=True)
            assert sorted(stored.assets.elements()) == sorted(
                each.image for each in walk(stored.scene.layers) if each.image
            )
            written[board.revision] = stored.scene
        assert [each.revision for each in board.revisions()] == list(range(board.revision, 0, -1))
        assert {number: reader.get_scene(board.id, number).scene for number in written} == written


def test_an_edit_writes_only_its_layer_and_shares_the_others(service):
    group = {"id": "group", "layers": [{"id": str(number), "fill": "red"} for number in range(200)]}
    scene = {"width": 8, "height": 8, "layers": [{"id": "other", "layers": [{"fill": "red"}]}, group]}
    first = service.scenes.create(scene)
    second = service.scenes.update_layer(first.id, "77", {"x": 1}, None)
    with service.storage.open().database.transaction() as connection:
        text = connection.scalar(select(revisions.c.text).where(revisions.c.revision == 2))
    assert [json.loads(layer) for *_, layer in json.loads(text)] == [{"id": "77", "fill": "red", "x": 1}]
    for later in second, service.scenes.replace(first.id, scene | {"background": "red"}, None):
        pairs = zip(walk(first.scene.layers), walk(later.scene.layers), strict=True)
        assert [old.id for old, new in pairs if old is not new] == ["group", "77"]


def test_names_are_searched_by_words_in_any_case(place):
    with Compositor(**place) as compositor:
        for name in "Große Äpfel", "100% apples", None:
            compositor.create_scene(two_fills(), name=name)

        def found(search):
            return [scene.name for scene in compositor.list_scenes(search=search)]

        assert found("äpfel GROSSE") == ["Große Äpfel"]
        assert (found("%"), found("_"), len(found(""))) == (["100% apples"], [], 3)
        with pytest.raises(InvalidInput, match="control characters"):
            found("\0")


def test_history_is_bounded_but_keeps_what_links_need(service):
    old, shown, brief, dropped = (
        service.assets.upload(png(solid(color))).id for color in (RED, GREEN, BLUE, (0,) * 4)
    )
    scenes = service.scenes
    scene_id = scenes.create({"layers": [{"id": "a", "image": old, "width": 8, "height": 8}]}).id
    pinned = scenes.link(scene_id, LinkRequest())
    following = scenes.link(scene_id, LinkRequest(follow=True, overrides={"a": {"image": shown}}))
    scenes.link(scene_id, LinkRequest(overrides={"a": {"image": brief}}, expires_in=-1))
    scenes.update_layer(scene_id, "a", {"image": dropped}, None)
    scenes.replace(scene_id, {"width": 8, "height": 8, "layers": [{"id": "a", "image": FILES[0]}]}, None)
    assert collected(service) == {brief}

    for x in range(1, 9):
        scenes.update_layer(scene_id, "a", {"x": x / 100}, None)
    assert [(each.revision, each.linked) for each in scenes.revisions(scene_id)] == [
        (11, False),
        (10, False),
        (9, False),
        (1, True),
    ]
    with pytest.raises(NotFound, match="no revision 2"):
        scenes.get(scene_id, 2)
    with service.storage.open().database.transaction() as connection:
        assert connection.scalar(select(func.count()).select_from(revisions)) == 4
    assert collected(service) == {dropped}
    assert (at(follow(service, pinned), 0, 0), at(follow(service, following), 0, 0)) == (RED, GREEN)
    with pytest.raises(Conflict, match="link"):
        service.assets.delete(old)

    scenes.revoke_links()
    assert collected(service) == {old, shown}
    assert len(scenes.revisions(scene_id)) == 3


def test_a_link_that_was_signed_elsewhere_is_kept_from_its_first_fetch(service):
    green = service.assets.upload(png(solid(GREEN))).id
    scene_id = service.scenes.create(two_fills()).id
    link = Link(
        scene=scene_id,
        revision=1,
        overrides={"blue": {"fill": None, "image": green}},
        expires=int(time.time()) + 99,
    )
    path = sign(link, "png", service.scenes.links.secret())
    service.scenes.links.follow(*path.split("/")[-2:])  # All that a 304 does.
    for x in range(1, 60):
        service.scenes.update_layer(scene_id, "blue", {"x": x}, None)
    assert collected(service) == set()
    assert at(follow(service, path), 0, 0) == GREEN


def test_a_link_writes_only_what_earlier_ones_have_not_kept(service, monkeypatch):
    links, soon = service.scenes.links, int(time.time()) + 99
    first, second = (service.assets.upload(file).id for file in FILES[:2])
    scene_id, store, writes = service.scenes.create(two_fills()).id, service.storage.open().links, []
    keep = store.keep
    monkeypatch.setattr(store, "keep", lambda *arguments: writes.append(keep(*arguments)))

    def wrote(image, expires):
        overrides, before = {"blue": {"fill": None, "image": image, "x": next(places)}}, len(writes)
        link = Link(scene=scene_id, revision=1, overrides=overrides, expires=expires)
        links.follow(*sign(link, "png", links.secret()).split("/")[-2:])
        return len(writes) > before

    places = count()
    assert [wrote(first, until) for until in (soon, soon - 1, None, soon + 1)] == [True, False, True, False]
    assert [wrote(second, None), wrote(second, None)] == [True, False]
    links.revoke()
    assert wrote(first, soon) and collected(service) == {second}


def test_a_scene_is_stored_though_its_file_is_deleted_that_instant(service, monkeypatch):
    store, name = service.storage.open(), service.assets.upload(FILES[0]).id
    write = store.scenes.write

    def delete_and_write(*arguments):
        if name in store.assets:
            store.assets.delete(name)
        return write(*arguments)

    monkeypatch.setattr(store.scenes, "write", delete_and_write)
    service.scenes.create({"layers": [{"image": FILES[0]}]})
    assert asset_id(service.assets.download(name)) == name


def test_a_revision_whose_asset_was_deleted_says_so(service):
    stored = service.scenes.create({"layers": [{"id": "a", "image": FILES[0]}]})
    service.scenes.remove_layer(stored.id, "a", None)
    service.assets.delete(asset_id(FILES[0]))
    with pytest.raises(MissingFile, match="upload it"):
        service.scenes.restore(stored.id, 1, None)


def test_a_scene_that_is_past_a_lowered_limit_can_be_mended_step_by_step(tmp_path):
    layers = [{"id": name, "fill": "red", "blur": 9} for name in "ab"]
    with Compositor(data_dir=tmp_path) as before, Compositor(data_dir=tmp_path, max_blur=5) as after:
        board = after.get_scene(before.create_scene({"width": 8, "height": 8, "layers": layers}).id)
        board.update("a", blur=1)
        board.update("b", blur=1)
        with pytest.raises(LimitExceeded):
            board.update("a", blur=9)
