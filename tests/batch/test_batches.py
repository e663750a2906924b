import json
import os
import pickle
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image
from pycocotools.coco import COCO

from compositor import Compositor, Conflict, InvalidInput
from compositor.assets.formats.png import Png
from compositor.batch.worker import Worker
from compositor.cli import main
from tests.batch.project import SCENE, classes_by_picture, files, pixel
from tests.servers import COMMAND, has_ended, until
from tests.service.pictures import BLUE, GREEN, RED, decoded, png, solid

pytestmark = pytest.mark.usefixtures("project")


def test_bad_rows_are_reported_and_the_others_finished(capsys):
    rows = "a,green.png,,x", "b,gone.png,", "c,cut.png,", "d,red.png,wide", "A,red.png,", "../e,red.png,40"
    Path("t.csv").write_text("\n".join(["file,photo.image,box.x,note", *rows]))
    assert main(["batch", "scene.json", "t.csv", "-o", "out"]) == 1
    said = capsys.readouterr()
    assert said.out == "2 drawn, 0 kept from before, 4 failed\n"
    for words in (
        "row 3 (b.png): layer 'photo', field 'image': cannot open",
        "row 4 (c.png): layer 'photo', field 'image': the PNG file is damaged",
        "row 5 (d.png): layer 'box', field 'x': should be a number",
        "row 6: row 2 has taken the name 'A'",
        "not used: 'note'",
    ):
        assert words in said.err
    assert files() == ["_e.png", "a.png"]
    assert (pixel("a.png"), pixel("a.png", 32), pixel("_e.png"), pixel("_e.png", 40)) == (
        GREEN,
        BLUE,
        RED,
        BLUE,
    )


def test_a_folder_of_images_fills_one_layer(compositor):
    Path("art").mkdir()
    for name, color in ("a.PNG", GREEN), ("b.png", BLUE), ("b.gif", GREEN), ("._a.PNG", RED):
        Image.fromarray(solid(color)).save(Path("art", name))
    Path("art/notes.txt").touch()
    report = compositor.batch("scene.json", "art", "out")
    assert (report.drawn, report.ignored, files()) == (3, ["notes.txt"], ["a.png", "b-gif.png", "b-png.png"])
    assert (pixel("a.png"), pixel("b-png.png")) == (GREEN, BLUE)
    with pytest.raises(InvalidInput, match="'box' is not among the scene's image layers: 'photo'"):
        compositor.batch("scene.json", "art", "out", layer="box")


def test_one_image_is_a_batch_and_may_keep_its_proportions():
    wide = {"layers": [{"image": "red.png", "width": 64, "height": 32}]}
    Path("wide.json").write_text(json.dumps(wide))
    assert main(["batch", "wide.json", "green.png", "-o", "out"]) == 0
    assert (files(), pixel("green.png")) == (["green.png"], GREEN)
    assert main(["batch", "wide.json", "green.png", "-o", "out", "--fit", "contain"]) == 0
    assert (pixel("green.png")[3], pixel("green.png", 32)) == (0, GREEN)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("scene.json gone -o out --layer photo", "no such file or folder"),
        ("t.csv scene.json -o out", "give the scene first"),
        (". scene.json -o out", "give the scene first"),
        ("scene.json . -o . --overwrite", "another folder than the images"),
        ("scene.json green.png -o . --overwrite", "another folder than the images"),
    ],
)
def test_mistaken_arguments_write_nothing(capsys, arguments, words):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(["batch", *arguments.split()]) == 1
    assert words in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_rows_that_are_not_dicts(compositor):
    (failure,) = compositor.batch(SCENE, [Path("green.png")], "out").failures
    assert "a row is a dict" in str(failure)
    for rows in {"box.x": 1}, None:
        with pytest.raises(InvalidInput, match="an iterable of dicts"):
            compositor.batch(SCENE, rows, "out")


def test_a_second_run_draws_what_has_changed_and_nothing_else(compositor):
    rows = [{"photo.image": "green.png"}, {"box.x": 40}, {"box.x": 50}]

    def counts(scene=SCENE, **options):
        report = compositor.batch(scene, rows, "out", **options)
        assert not report.failures
        return report.drawn, report.kept

    assert [counts(), counts()] == [(3, 0), (0, 3)]
    rows[1] = {"box.x": 41}
    assert counts() == (1, 2)
    Path("green.png").write_bytes(png(solid(BLUE)))
    assert counts() == (1, 2) and pixel("00001.png") == BLUE
    Path("out/00002.png").unlink()
    Path("out/00003.png").write_bytes(b"")
    assert counts() == (2, 1)
    assert counts(overwrite=True) == counts(scale=2) == counts(SCENE | {"width": 60}, scale=2) == (3, 0)


def test_other_peoples_files_are_not_replaced_unless_that_is_asked_for(compositor):
    rows, before = [{"file": "green", "box.x": 1}], Path("green.png").read_bytes()
    for _ in range(2):
        (failure,) = compositor.batch(SCENE, rows, ".").failures
        assert "no batch wrote it" in str(failure) and Path("green.png").read_bytes() == before
    assert compositor.batch(SCENE, [{"file": "green", "box.x": "far"}], ".", overwrite=True).failures
    assert Path("green.png").read_bytes() == before and compositor.batch(SCENE, rows, ".").failures
    assert compositor.batch(SCENE, rows, ".", overwrite=True).drawn == 1
    assert Path("green.png").read_bytes() != before


def test_two_batches_do_not_share_a_folder(compositor):
    def second(_):
        with pytest.raises(Conflict, match="another batch"):
            compositor.batch(SCENE, [{"box.x": 2}], "out")

    for _ in range(2):
        assert not compositor.batch(SCENE, [{"box.x": 1}], "out", progress=second).failures


def test_a_batch_that_is_killed_halfway_is_resumed(compositor):
    Path("t.csv").write_text("box.x\n" + "\n".join(str(n % 50) for n in range(200)))
    with subprocess.Popen([*COMMAND, "batch", "scene.json", "t.csv", "-o", "out", "--scale", "4"]) as process:
        while process.poll() is None and len(files()) < 60:
            time.sleep(0.002)
        process.kill()
    before = files()
    assert 60 <= len(before) < 200
    assert all(pixel(name, 255, 127) == (0, 0, 0, 0) for name in before)
    Path("out/.compositor-0123.partial").write_bytes(b"\x89PNG")

    report = compositor.batch("scene.json", "t.csv", "out", scale=4)
    assert report.kept >= 40 and report.kept + report.drawn == 200
    assert [path.name for path in Path("out").glob(".*")] == [".compositor-batch.db"]
    assert all(pixel(f"{n + 1:05}.png", n % 50 * 4) == BLUE for n in range(200))


def test_rows_are_read_only_a_little_ahead_of_the_pictures(compositor):
    taken, ahead = [], []
    rows = (taken.append(n) or {"box.x": n} for n in range(60))
    compositor.batch(SCENE, rows, "out", progress=lambda report: ahead.append(len(taken) - report.drawn))
    assert len(ahead) == 60 and max(ahead) <= 4 * os.cpu_count()


def test_tasks_can_be_sent_to_other_processes(compositor):
    def executor(recipe, tasks):
        sent.extend(pickle.loads(pickle.dumps([recipe, *tasks])))
        return []

    sent = []
    compositor.batch(SCENE, [{"photo.image": "green.png"}], "out", executor=executor)
    recipe, task = sent
    assert (recipe.folder, task.overrides["photo"]["image"]) == (Path.cwd() / "out", Path.cwd() / "green.png")
    assert recipe.files[recipe.scene.layers[0].image].read() == Path("red.png").read_bytes()


def test_labels_cover_kept_and_new_pictures_and_no_failed_ones(compositor):
    rows = [{"photo.label": "wall", "box.label": "käfer", "box.x": x} for x in (0, "far", 28)]
    compositor.batch(SCENE, rows[:1], "out", labels=["coco", "yolo"])
    report = compositor.batch(SCENE, rows, "out", labels=["coco", "yolo"])
    assert (report.kept, report.drawn, [failure.row for failure in report.failures]) == (1, 1, [2])

    coco = COCO("out/annotations.json")
    assert [image["file_name"] for image in coco.imgs.values()] == ["images/00001.png", "images/00003.png"]
    wall, beetle = coco.imgToAnns[2]
    assert [coco.cats[each["category_id"]]["name"] for each in (wall, beetle)] == ["wall", "käfer"]
    picture = decoded(Path("out/images/00003.png").read_bytes())
    assert (coco.annToMask(wall) == (picture == RED).all(-1)).all()
    assert (wall["area"], wall["whole_area"], beetle["bbox"]) == (992, 1024, [28, 0, 8, 8])
    assert Path("out/classes.names").read_text("utf-8") == "käfer\nwall\n"
    assert Path("out/labels/00003.txt").read_text().splitlines()[1] == "0 0.500000 0.125000 0.125000 0.250000"

    (failure,) = compositor.batch(SCENE, rows[:1], "out", labels="coco", classes=["wall"]).failures
    assert "'käfer' is not among" in str(failure)
    assert files() == ["annotations.json", "classes.names", "data.yaml", "images", "labels"]


def test_later_yolo_batches_leave_earlier_pictures_their_classes(compositor):
    def run(name, **options):
        assert not compositor.batch(
            SCENE, [{"file": name, "box.label": name}], "out", **{"labels": "yolo"} | options
        ).failures
        return Path("out/classes.names").read_text().split()

    assert [run("cat"), run("ant"), run("no", classes="no,ant")] == [
        ["cat"],
        ["cat", "ant"],
        ["no", "ant", "cat"],
    ]
    assert classes_by_picture() == {name: [name] for name in ("cat", "ant", "no")}
    run("cat", format="jpg")
    assert files("out/images") == ["ant.png", "cat.jpg", "no.png"]
    with pytest.raises(Conflict, match="boxes alone"):
        run("dog", labels="yolo-seg")
    assert "data.yaml" not in files()


def test_yolo_polygons_beside_coco(compositor):
    compositor.batch(SCENE, [{"box.label": "box"}], "out", labels="coco, yolo-seg")
    _, *numbers = map(float, Path("out/labels/00001.txt").read_text().split())
    xs, ys = numbers[::2], numbers[1::2]
    assert (min(xs), max(xs), min(ys), max(ys), len(xs)) == (0.5, 0.625, 0, 0.25, 8)
    assert "polygon" not in COCO("out/annotations.json").anns[1]


@pytest.mark.parametrize(
    "spoilt", [{"photo.image": "gone.png"}, {"photo.image": ""}, {"box.x": "far"}, {"box.shadow": "{"}]
)
def test_a_row_that_now_fails_leaves_no_picture_and_no_labels(compositor, spoilt):
    rows = [{"file": name, "box.label": "box"} for name in "ab"]
    compositor.batch(SCENE, rows, "out", labels="yolo")
    report = compositor.batch(SCENE, [rows[0] | spoilt, rows[1], rows[1]], "out", labels="yolo")
    assert [failure.row for failure in report.failures] == [1, 3]
    assert (files("out/images"), files("out/labels")) == (["b.png"], ["b.txt"])


def test_an_empty_image_cell_fails_unless_its_layer_is_hidden(compositor):
    Path("t.csv").write_text("photo.image,photo.visible,box.x\n,,1\n,no,1\n,TRUE,1")
    report = compositor.batch(SCENE, "t.csv", "out")
    assert [(each.row, "cell is empty" in str(each)) for each in report.failures] == [(2, True), (4, True)]
    assert pixel("00002.png") == (0, 0, 0, 0)


def test_each_row_is_drawn_at_each_size(capsys):
    Path("t.csv").write_text("file,box.x\na.jpg,1\nb,far")
    command = ["batch", "scene.json", "t.csv", "-o", "out", "--size", "10x20", "--size", "30x10"]
    for said in "2 drawn, 0 kept from before, 1 failed\n", "0 drawn, 2 kept from before, 1 failed\n":
        assert (main(command), capsys.readouterr().out) == (1, said)
    assert {name: Image.open(f"out/{name}").size for name in files()} == {
        "a-10x20.jpg": (10, 20),
        "a-30x10.jpg": (30, 10),
    }


def test_a_row_is_validated_once(compositor, monkeypatch):
    checked = []
    monkeypatch.setattr(
        "compositor.scene.parse.check_layers", lambda scene: checked.append(len(scene.layers))
    )
    compositor.batch(SCENE, [{"box.x": x} for x in range(3)], "out")
    assert checked == [2, 1, 1, 1]


@pytest.mark.parametrize("alike", [{}, {"photo.image": "green.png"}])
def test_a_layer_that_rows_share_is_laid_out_once(compositor, monkeypatch, laid_out, alike):
    monkeypatch.setattr("compositor.batch.processes.THREADS", 1)
    compositor.batch(SCENE, [alike | {"box.x": 32 + n} for n in range(6)], "out")
    assert len(files()) == 6 and sum(laid_out) == 1 + 6
    if alike:
        assert [pixel(name) for name in files()] == [GREEN] * 6


def test_a_new_photo_in_each_row_takes_no_memory_and_shared_ones_are_kept(monkeypatch):
    decoded, decode = [], Png.colors
    monkeypatch.setattr(Png, "colors", lambda png, size: decoded.append(size) or decode(png, size))
    monkeypatch.setattr("compositor.batch.processes.THREADS", 1)
    monkeypatch.setattr("compositor.batch.processes.CORES", 1)
    layers = [{"id": name, "image": "red.png", "width": 150, "height": 150} for name in ("photo", "badge")]
    photos = [
        png(np.random.default_rng(n).integers(256, size=(200, 200, 3), dtype=np.uint8)) for n in range(40)
    ]
    badges = [png(np.full((99, 99, 3), n, np.uint8)) for n in range(2)]
    rows = [{"photo": photo, "badge": badges[n % 2], "badge.x": 99} for n, photo in enumerate(photos)]
    with Compositor(backend="CPU") as compositor:
        assert (
            compositor.batch(
                {"width": 200, "height": 200, "layers": layers}, rows, "out", size="200x200,210x200"
            ).drawn
            == 80
        )
        engine = compositor._service.engine
        assert (
            engine.library.cache.bytes_used + engine.texture_bytes < 2 * 200 * 200 * 4 + 2 * 2 * 99 * 99 * 4
        )
    assert decoded.count((200, 200)) == 40 and decoded.count((99, 99)) <= 4


def test_a_photo_that_a_table_repeats_is_decoded_once(monkeypatch):
    decoded, decode = [], Png.colors
    monkeypatch.setattr(Png, "colors", lambda png, size: decoded.append(size) or decode(png, size))
    Path("blue.png").write_bytes(png(solid(BLUE)))
    Path("t.csv").write_text("photo\n" + "green.png\nblue.png\n" * 9)
    with Compositor(backend="CPU") as compositor:
        assert (compositor.batch(SCENE, "t.csv", "out").drawn, len(decoded)) == (18, 2)


def test_processes_give_the_same_files_and_failures(capsys):
    Path("t.csv").write_text(
        "box.x,photo.image\n1,cut.png\n" + "\n".join(f"{n},green.png" for n in range(20))
    )
    assert main(["batch", "scene.json", "t.csv", "-o", "here"]) == 1
    said = capsys.readouterr()
    assert main(["batch", "scene.json", "t.csv", "-o", "out", "--processes", "2"]) == 1
    assert capsys.readouterr() == said and len(files()) == 20
    assert all(Path("out", name).read_bytes() == Path("here", name).read_bytes() for name in files("here"))


@pytest.mark.parametrize("victim", ["parent", "child"])
def test_no_process_outlives_a_batch_that_loses_one(victim):
    Path("t.csv").write_text("box.x\n" + "1\n" * 5000)
    command = [*COMMAND, "batch", "scene.json", "t.csv", "-o", "out", "--processes", "2"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        until(files)
        children = process.children()
        (process if victim == "parent" else children[0]).kill()
        said = process.communicate(timeout=30)[1]
    assert len(children) == 2 and until(lambda: all(map(has_ended, children)))
    assert victim == "parent" or said.endswith("processes died; run it again to go on\n")


def test_processes_join_threads_once_the_work_proves_long(compositor, monkeypatch):
    """Here the threads take turns, as they do for the GIL. Half the rows name an upload that only they have."""
    turn, here, draw = threading.Lock(), set(), Worker._written

    def in_turn(worker, wanted, picture):
        with turn:
            here.add(wanted.task.row)
            time.sleep(0.01)
        return draw(worker, wanted, picture)

    monkeypatch.setattr(Worker, "_written", in_turn)
    monkeypatch.setattr("compositor.batch.processes.CORES", 2)
    monkeypatch.setattr("compositor.batch.processes.most_helpers", lambda *_: 1)
    monkeypatch.setattr("compositor.batch.processes._SECONDS_FOR_A_HELPER", 0.001)
    images, deadline, reports = ["green.png", compositor.upload(solid(BLUE)).id], time.monotonic() + 60, []

    def rows():
        while not (reports and reports[-1].drawn > len(here) + 9) and time.monotonic() < deadline:
            yield from ({"photo": image} for image in images)

    report = compositor.batch(SCENE, rows(), "out", progress=reports.append)
    assert (report.failures, report.drawn > len(here)) == ([], True)
    assert [pixel(name) for name in files()] == [GREEN, BLUE] * (report.drawn // 2)
    assert not [each for each in psutil.Process().children() if "pool.child" in " ".join(each.cmdline())]
