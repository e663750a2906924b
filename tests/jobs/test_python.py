"""`submit` gives what `batch` gives, in this process and through a service."""

import asyncio
import io
import uuid
import zipfile
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pytest
from PIL import Image

from compositor import AsyncClient, Client, Compositor, Conflict, InvalidInput, Job, NotFound, Unreadable
from tests.jobs.shop import by_batch, files_in, stock
from tests.service.pictures import BLUE, RED, decoded, png, solid, two_fills


@pytest.fixture(scope="module", params=["Compositor", "Client"])
def session(request, server, tmp_path_factory):
    local = request.param == "Compositor"
    with Compositor(data_dir=tmp_path_factory.mktemp("data")) if local else Client(server.url) as opened:
        yield opened


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"format": "jpeg", "quality": 70, "size": ["320x200", (100, 150)], "name": "{file}-{n}"},
        {"labels": "coco,yolo-seg", "check": True},
    ],
)
def test_a_job_is_a_batch(session, tmp_path, options):
    _, bad = stock(tmp_path, 12)
    report, expected = by_batch(tmp_path, **options)
    job, heard = session.create_scene(tmp_path / "scene.json").submit(tmp_path / "rows.csv", **options), []
    status = job.wait(progress=heard.append)
    assert (status.state, status.total, status.drawn, status.failed) == (
        "done",
        report.total,
        report.drawn,
        3,
    )
    assert [each.row for each in status.failures] == [place + 1 for place in bad]
    assert [each.detail for each in status.failures] == [str(each.error) for each in report.failures]
    assert status.findings and set(status.findings) == set(report.findings)
    assert heard[-1].drawn == status.drawn
    assert len(job.save(tmp_path / "job")) == len(expected)
    assert files_in(tmp_path / "job") == expected
    assert {each.name: job.read(each.name) for each in job.files()} == expected


def test_the_review_page_has_failures_and_findings(session, tmp_path):
    stock(tmp_path, 8)
    (job := session.create_scene(tmp_path / "scene.json").submit(tmp_path / "rows.csv", review=True)).wait()
    assert job.read("review.html") == by_batch(tmp_path, review=True)[1]["review.html"]


def test_rows_may_hold_pixels_paths_and_other_objects(session, tmp_path):
    (tmp_path / "red.png").write_bytes(png(solid(RED)))
    board, name = session.create_scene({"layers": [{"id": "photo", "image": solid(BLUE)}]}), uuid.uuid4()

    def rows():
        array = solid(RED)
        yield from (
            {"photo": each} for each in (tmp_path / "red.png", png(array), Image.fromarray(array), array)
        )
        array[...] = BLUE
        yield {"photo": array, "file": name, "photo.opacity": np.float32(1)}
        yield {"photo": session.upload(solid(RED)).id}
        yield 7
        yield {"photo": b"no picture"}

    status = (job := board.submit(rows())).wait()
    colors = {each.name: tuple(decoded(job.read(each.name))[0, 0]) for each in job.files()}
    assert colors == {f"0000{n}.png": RED for n in (1, 2, 3, 4, 6)} | {f"{name}.png": BLUE}
    assert [(each.row, each.layer) for each in status.failures] == [(7, None), (8, "photo")]


def test_rows_from_python_mean_what_they_do_in_a_batch(session, tmp_path):
    scene = {"layers": [{"id": "photo", "image": solid(RED)}, {"id": "title", "text": "?", "size": 9}]}

    def rows():
        for name, color in (Decimal("19.90"), RED), (np.float32(0.1), BLUE), (datetime(2024, 1, 2, 3), RED):
            (tmp_path / "one.png").write_bytes(png(solid(color)))
            yield {"file": name, "photo": tmp_path / "one.png", "title": b"Hi", date(2024, 1, 1): "x\ud83d"}
        yield {"photo": {"image": str(tmp_path / "one.png"), "scale": (0.5, 0.5)}, "x\ud83d": 1}
        yield {"title": "a", None: "a stray cell"}

    report = session.batch(scene, rows(), tmp_path / "batch")
    status = (job := session.create_scene(scene).submit(rows(), encoding="utf-16")).wait()
    job.save(tmp_path / "job")
    assert (status.drawn, status.failed) == (report.drawn, len(report.failures)) == (4, 1)
    assert files_in(tmp_path / "job") == files_in(tmp_path / "batch")


def test_a_folder_of_images_and_names_that_a_binding_makes(session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, color in ("red", RED), ("blue", BLUE):
        (tmp_path / f"{name}.png").write_bytes(png(solid(color)))
    layer = {"id": "photo", "image": "red.png"}
    samples = {"sku": session.upload("red.png").id, "suffix": ""}
    bound = {"data": samples, "layers": [layer | {"bind": {"image": "{{ sku }}{{ suffix }}"}}]}
    for scene, rows in (
        ({"layers": [layer]}, tmp_path),
        (bound, [{"sku": "blue", "suffix": ".png", "file": "blue"}]),
    ):
        (job := session.create_scene(scene).submit(rows)).wait()
        assert tuple(decoded(job.read("blue.png"))[0, 0]) == BLUE


def test_it_draws_its_revision_whatever_becomes_of_the_scene(session):
    board = session.create_scene({"layers": [{"id": "photo", "image": solid(RED, 7, 3)}]})
    board.update("photo", image=solid(BLUE))
    job = board.submit([{"photo.opacity": 1}], revision=1)
    asset = session.get_scene(board.id, 1).scene.layers[0].image
    board.delete()
    with pytest.raises(Conflict, match="job"):
        session.delete_asset(asset)
    assert (job.wait().revision, tuple(decoded(job.read("00001.png"))[0, 0])) == (1, RED)
    assert session.get_job(job.id).status() == session.list_jobs()[0]
    job.delete()
    session.delete_asset(asset)
    with pytest.raises(NotFound):
        session.get_job(job.id)


def test_cancel_keeps_the_pictures_and_retry_draws_the_rest(session, tmp_path):
    stock(tmp_path, 3000)
    job = session.create_scene(tmp_path / "scene.json").submit(tmp_path / "rows.csv", labels="coco")
    with pytest.raises(Conflict, match="not ended"):
        job.retry()
    next(status for status in job.polls() if status.drawn)
    stopped, first = job.cancel(), job.files()
    assert (stopped.state, job.wait().drawn) == ("cancelled", len(first))
    assert 0 < len(first) < 2997
    assert job.retry().state in ("queued", "running")
    assert (job.wait().drawn, job.status().failed, job.files()[: len(first)]) == (2997, 3, first)
    labels = job.read("annotations.json")
    job.retry()
    assert (job.wait().drawn, len(job.files()), job.read("annotations.json")) == (2997, 2998, labels)


def test_save_replaces_no_other_file(session, tmp_path):
    (job := session.create_scene(two_fills()).submit([{"blue.x": 1}, {"blue.x": 2}])).wait()
    (tmp_path / "00002.png").write_text("mine")
    with pytest.raises(Conflict, match=r"00002\.png"):
        job.save(tmp_path)
    assert files_in(tmp_path) == {"00002.png": b"mine"}
    assert job.save(tmp_path, overwrite=True) == job.save(tmp_path)


@pytest.mark.parametrize("name", ["../up.png", "/root.png", "a\\..\\..\\up.png", "C:up.png"])
def test_save_stays_in_its_folder(tmp_path, name):
    class Server:
        def zip(self, _):
            with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
                archive.writestr(name, "")
            return [file.getvalue()]

    with pytest.raises(Unreadable, match="outside"):
        Job(Server(), "id").save(tmp_path / "out")


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([], {}, "no rows"),
        ([{"blue.x": 1}], {"formt": "png"}, "format"),
        ([{}], {"size": "huge"}, "huge"),
    ],
)
def test_what_would_spoil_every_row_is_refused(session, rows, options, cause):
    with pytest.raises(InvalidInput, match=cause):
        session.create_scene(two_fills()).submit(rows, **options)


def test_a_program_runs_only_its_own_jobs_and_leaves_them_in_the_store(tmp_path):
    stock(tmp_path, 300)
    with Compositor(data_dir=tmp_path / "data") as first:
        job_id = first.create_scene(tmp_path / "scene.json").submit(tmp_path / "rows.csv").id
    with Compositor(data_dir=tmp_path / "data") as second:
        assert second.create_scene(two_fills()).submit([{"blue.x": 1}]).wait().drawn == 1
        assert second.get_job(job_id).status().state == "queued"
        assert second.get_job(job_id).wait().drawn == 297


def test_async(server, tmp_path):
    async def run():
        async with AsyncClient(server.url) as client:
            job = await (await client.create_scene(two_fills())).submit([{"blue.x": 1}], format="webp")
            status = await (await client.get_job(job.id)).wait(heard.append)
            return status.drawn, await job.save(tmp_path)

    heard = []
    assert asyncio.run(run()) == (1, [tmp_path / "00001.webp"])
    assert heard[-1].state == "done"
