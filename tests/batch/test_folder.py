"""What a batch may replace or delete in its folder."""

import json
import os
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from tqdm import tqdm

from compositor import Compositor, CompositorError, Conflict, on_processes
from compositor.cli import main
from tests.batch.project import SCENE, classes_by_picture, contents, files, pixel
from tests.service.pictures import BLUE, GREEN, RED, png, solid
from tests.service.web import website

pytestmark = pytest.mark.usefixtures("project")

MINE = b"the user's own"


def named(*names, **cells):
    return [{"file": name, "box.label": "box", **cells} for name in names]


def put(*names):
    for name in names:
        Path("out", name).parent.mkdir(parents=True, exist_ok=True)
        Path("out", name).write_bytes(MINE)


def interrupt(_):
    raise KeyboardInterrupt


def test_an_interrupted_overwrite_gives_no_later_run_the_users_files(compositor):
    rows = named(*map(str, range(40)))
    put(*(f"{row['file']}.png" for row in rows))
    with pytest.raises(KeyboardInterrupt):
        compositor.batch(SCENE, rows, "out", overwrite=True, progress=interrupt)
    mine = [name for name, data in contents().items() if data == MINE]
    rows[1:4] = named("1", "2", "3", **{"box.x": "far"})
    report = compositor.batch(SCENE, rows, "out")
    assert [name for name, data in contents().items() if data == MINE] == mine
    assert (len(mine), len(report.failures), report.kept) == (39, 39, 1)
    assert [path.name for path in Path("out").glob(".*")] == [".compositor-batch.db"]


def test_an_overwrite_whose_row_fails_leaves_the_users_labels_theirs(compositor):
    put("labels/mug.txt")
    assert compositor.batch(
        SCENE, named("mug", photo="gone.png"), "out", labels="yolo", overwrite=True
    ).failures
    (failure,) = compositor.batch(SCENE, named("mug"), "out", labels="yolo").failures
    assert ("'labels/mug.txt' is there" in str(failure), contents()["labels/mug.txt"]) == (True, MINE)


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("moved background", "cannot open"),
        ("damaged background", "damaged"),
        ("scale", "max_output"),
        ("no allowed_hosts", "allowed_hosts"),
        ("another host", "allowed_hosts"),
        ("small uploads", "max_upload_bytes"),
        (503, "503"),
        (403, "403"),
    ],
)
def test_a_fault_that_is_no_rows_is_an_error_and_removes_nothing(fault, words, overwrite):
    scene = SCENE | {"layers": [*SCENE["layers"], {"id": "logo", "image": "green.png", "x": 9}]}
    settings, options = {"allowed_hosts": "127.0.0.1"}, {"labels": "coco,yolo", "overwrite": overwrite}
    with website() as site:
        rows = named("a", "b", logo=site.add("/logo", png(solid(BLUE)) + bytes(2000)))
        with Compositor(**settings) as compositor:
            assert compositor.batch(scene, rows, "out", **options).drawn == 2
        before = contents()
        match fault:
            case "moved background":
                Path("red.png").rename("moved.png")
            case "damaged background":
                shutil.copy("cut.png", "red.png")
            case "scale":
                options["scale"] = 1000
            case "no allowed_hosts":
                settings.clear()
            case "another host":
                settings["allowed_hosts"] = "127.0.0.1:1"
            case "small uploads":
                settings["max_upload_bytes"] = 1000
            case status:
                site.pages["/logo"] = status, {}, b""
        with Compositor(**settings) as compositor, suppress(CompositorError):
            compositor.batch(scene, rows, "out", **options)
        assert contents() == before
        with Compositor(**settings) as compositor, pytest.raises(CompositorError, match=words):
            compositor.batch(scene, rows, "out", **options)


def test_a_row_whose_server_is_down_keeps_its_picture_and_its_labels():
    with website() as site, Compositor(allowed_hosts="127.0.0.1") as compositor:
        rows = [*named("a"), *(named(name, photo=site.add(f"/{name}", png(solid(BLUE))))[0] for name in "bc")]
        compositor.batch(SCENE, rows, "out", labels="coco")
        site.pages |= {"/b": (503, {}, b""), "/c": (404, {}, b"")}
        assert [failure.row for failure in compositor.batch(SCENE, rows, "out", labels="coco").failures] == [
            2,
            3,
        ]
    assert files() == ["a.png", "annotations.json", "b.png"]
    assert [each["file_name"] for each in json.loads(contents()["annotations.json"])["images"]] == [
        "a.png",
        "b.png",
    ]


@pytest.mark.parametrize(
    "fault", ["renamed layer", "moved photos", "emptied photos", "moved table", "other classes"]
)
def test_rows_that_fail_through_a_change_elsewhere_keep_their_pictures(compositor, fault):
    Path("photos").mkdir()
    shutil.copy("green.png", "photos")
    scene, rows, options = SCENE, named("a", "b", photo="photos/green.png"), {"labels": "coco"}
    if fault == "moved table":
        Path("t.csv").write_text("file,photo\na,green.png\nb,green.png")
        rows = "t.csv"
    compositor.batch(scene, rows, "out", **options)
    before = contents()
    match fault:
        case "renamed layer":
            scene = SCENE | {"layers": [SCENE["layers"][0], SCENE["layers"][1] | {"id": "square"}]}
        case "moved photos":
            Path("photos").rename("elsewhere")
        case "emptied photos":
            Path("photos/green.png").unlink()
        case "moved table":
            Path("tables").mkdir()
            rows = Path("t.csv").rename("tables/t.csv")
        case "other classes":
            options["classes"] = ["bxo"]
    with suppress(CompositorError):
        assert len(compositor.batch(scene, rows, "out", **options).failures) == 2
    assert contents() == before


@pytest.mark.parametrize("cells", [{}, {"box.x": 3}, {"box.x": "far"}, {"photo": "gone.png"}])
def test_a_retouched_picture_is_a_conflict_that_names_it(compositor, cells):
    compositor.batch(SCENE, named("lamp"), "out")
    put("lamp.png")
    (failure,) = compositor.batch(SCENE, named("lamp", **cells), "out").failures
    assert contents() == {"lamp.png": MINE}
    if "far" not in cells.values():
        assert isinstance(failure.error, Conflict) and "'lamp.png' has been changed" in str(failure)
    assert (
        compositor.batch(SCENE, named("lamp"), "out", overwrite=True).drawn == 1 and pixel("lamp.png") == RED
    )


def test_a_picture_that_is_saved_over_while_it_is_drawn_stays(compositor):
    compositor.batch(SCENE, named("a", "b"), "out")
    report = compositor.batch(SCENE, named("a", "b", **{"box.x": 1}), "out", progress=lambda _: put("b.png"))
    assert (report.drawn, [failure.row for failure in report.failures], contents()["b.png"]) == (1, [2], MINE)


def test_an_edited_data_yaml_stays_until_the_classes_change(compositor):
    compositor.batch(SCENE, named("a"), "out", labels="yolo")
    edited = contents()["data.yaml"].replace(b"val: images", b"val: ../real")
    Path("out/data.yaml").write_bytes(edited)
    assert compositor.batch(SCENE, named("a", "b", **{"box.x": 1}), "out", labels="yolo").drawn == 2
    assert (contents()["data.yaml"], classes_by_picture()) == (edited, {"a": ["box"], "b": ["box"]})

    rows = named("c", **{"box.label": "cat"})
    with pytest.raises(Conflict, match=r"""'data\.yaml' has been edited.*\["box", "cat"\]"""):
        compositor.batch(SCENE, rows, "out", labels="yolo")
    assert (contents()["data.yaml"], files("out/labels")) == (edited, ["a.txt", "b.txt", "c.txt"])
    Path("out/data.yaml").write_bytes(edited := edited + b"  1: cat\n")
    for overwrite in False, True:
        assert not compositor.batch(SCENE, rows, "out", labels="yolo", overwrite=overwrite).failures
    assert (contents()["data.yaml"], classes_by_picture()["c"]) == (edited, ["cat"])


def test_corrected_labels_stay_and_so_does_the_picture_that_they_describe(compositor):
    compositor.batch(SCENE, named("a", "b"), "out", labels="yolo")
    Path("out/labels/a.txt").write_bytes(b"")
    before = contents()
    assert compositor.batch(SCENE, named("a", "b"), "out", labels="yolo").kept == 2
    for cells in {"box.x": 1}, {"box.x": "far"}:
        assert compositor.batch(SCENE, named("a", **cells), "out", labels="yolo").failures
    rows = [*named("a", **{"box.x": "far"}), *named("b")]
    assert compositor.batch(SCENE, rows, "out", labels="yolo", overwrite=True).drawn == 1
    with pytest.raises(Conflict, match=r"'labels/a\.txt'"):
        compositor.batch(SCENE, [], "out", labels="yolo", classes="cat,box")
    assert contents() == before


def test_an_edited_coco_file_stays(compositor):
    compositor.batch(SCENE, named("a"), "out", labels="coco")
    put("annotations.json")
    before = contents()
    assert compositor.batch(SCENE, named("a"), "out", labels="coco").kept == 1
    (failure,) = compositor.batch(SCENE, named("a", **{"box.x": 1}), "out").failures
    assert ("'annotations.json' has been changed" in str(failure), contents()) == (True, before)
    compositor.batch(SCENE, named("a", **{"box.x": 1}), "out", overwrite=True)
    assert files() == ["a.png"]


def test_a_trainers_cache_is_set_aside_when_the_labels_change(compositor):
    compositor.batch(SCENE, named("a"), "out", labels="yolo")
    put("labels.cache")
    compositor.batch(SCENE, named("a"), "out", labels="yolo")
    assert contents()["labels.cache"] == MINE
    compositor.batch(SCENE, named("a", **{"box.x": 1}), "out", labels="yolo")
    assert "labels.cache" not in contents() and MINE in contents().values()


@pytest.mark.parametrize("given_as", [list, iter])
@pytest.mark.parametrize(
    "rows",
    [
        [{"file": "green", "photo": "green.png"}],
        [{"file": "red", "box.x": 1}],
        [{"file": "green", "box.x": 1}, *named(*map(str, range(30))), {"file": "z", "photo": "green.png"}],
        [{"file": "green", "box.x": 1}, {"file": "z", "photo": "sub/../green.png"}],
        [{"file": "green", "box.x": 1}, {"file": "z", "photo": "green.png", "box.shadow": "{"}],
        [{"file": "green", "box.x": 1}, {"file": "green", "photo": "green.png"}],
    ],
    ids=["its own", "the template's", "a later row's", "spelt otherwise", "a bad row's", "a nameless row's"],
)
def test_no_input_is_overwritten(compositor, rows, given_as):
    Path("sub").mkdir()
    before = contents(".")
    failure = compositor.batch(SCENE, given_as(rows), ".", overwrite=True).failures[0]
    assert contents(".").items() >= before.items()
    assert (failure.row, "one of this batch's inputs" in str(failure)) == (1, True)


def test_a_batchs_own_picture_is_an_input_like_any_other(compositor):
    compositor.batch(SCENE, named("a"), "out")
    before = contents()
    for cells in {"box.x": 1}, {"box.x": "far"}:
        assert compositor.batch(SCENE, named("a", photo="out/a.png", **cells), "out").failures
    assert contents() == before


def test_a_second_table_without_names_is_a_conflict(capsys):
    Path("may.csv").write_text("box.x\n1\n2")
    Path("june.csv").write_text("box.x\n3\n4")
    assert main(["batch", "scene.json", "may.csv", "-o", "out"]) == 0
    before = contents()
    assert (main(["batch", "scene.json", "june.csv", "-o", "out"]), contents()) == (1, before)
    assert "'00001.png' is from another table ('../may.csv')" in capsys.readouterr().err
    assert (main(["batch", "scene.json", "june.csv", "-o", "out", "--labels", "coco"]), files()) == (
        1,
        [*before],
    )

    for name, table, said in (
        ("copy.csv", "box.x\n1\n2", "0 drawn, 2"),
        ("may.csv", "box.x\n1\n9", "1 drawn, 1"),
    ):
        capsys.readouterr()
        Path(name).write_text(table)
        assert main(["batch", "scene.json", name, "-o", "out"]) == 0
        assert capsys.readouterr().out.startswith(said)
    assert main(["batch", "scene.json", "june.csv", "-o", "out", "--overwrite"]) == 0
    assert pixel("00001.png", 10) == BLUE


def test_each_picture_is_of_one_version_of_a_file_and_its_receipt_says_which(compositor):
    def swap(report):
        if report.drawn == 20:
            Path("new.png").write_bytes(png(solid(GREEN)))
            Path("new.png").replace("red.png")

    rows, original = [{"box.x": x % 30, "box.y": 20} for x in range(60)], Path("red.png").read_bytes()
    compositor.batch(SCENE, rows, "out", progress=swap)
    assert all(len(np.unique(np.asarray(Image.open(f"out/{name}"))[:20, :32, 0])) == 1 for name in files())
    Path("red.png").write_bytes(original)
    compositor.batch(SCENE, rows, "out")
    assert [pixel(name) for name in files()] == [RED] * 60


@pytest.mark.parametrize("kind", ["array", "image", "file"])
def test_an_iterator_may_use_again_what_it_has_handed_over(compositor, kind):
    def rows(first):
        array, image = solid(RED).copy(), Image.new("RGBA", (4, 4))
        for level in range(first, first + 12):
            array[..., 0] = level
            image.paste((level, 0, 0, 255), (0, 0, 4, 4))
            image.save("photo.png")
            yield {"photo": {"array": array, "image": image, "file": "photo.png"}[kind]}

    for first in 0, 100:
        compositor.batch(SCENE, tqdm(rows(first), total=12, disable=True), "out")
        assert [pixel(name)[0] for name in files()] == list(range(first, first + 12))


def test_a_broken_file_of_the_template_costs_no_picture_though_some_rows_do_without_it(compositor):
    scene = {"layers": [{"id": "photo", "image": "red.png", "mask": {"image": "green.png"}}]}
    rows = [{"photo.mask.invert": True}, {"photo.mask.image": "red.png"}]
    compositor.batch(scene, rows, "out")
    before = contents()
    for spoil in partial(shutil.copy, "cut.png"), os.remove:
        spoil("green.png")
        report = compositor.batch(scene, rows, "out")
        assert (report.kept, len(report.failures), contents()) == (1, 1, before)


def test_an_unreadable_row_costs_no_other_row_its_picture(compositor):
    lines = '{"file": "00007", "box.x": 1%s}\n{"file": "00001", "box.x": 2}\n{"box.x": 3}'
    for comma in "", ",":
        Path("t.jsonl").write_text(lines % comma)
        report = compositor.batch(SCENE, "t.jsonl", "out")
    assert (report.failures[0].row, pixel("00001.png", 2)) == (1, BLUE)


def test_a_project_that_has_moved_still_knows_its_table_and_its_bad_rows(compositor, tmp_path_factory):
    Path("t.csv").write_text("box.x\n1\n2\n3")
    compositor.batch("scene.json", "t.csv", "out")
    moved = Path(shutil.copytree(".", tmp_path_factory.mktemp("moved") / "project"))
    (moved / "t.csv").write_text("box.x\n1\nfar\n4")
    report = compositor.batch(moved / "scene.json", moved / "t.csv", moved / "out")
    assert (report.kept, report.drawn, files(moved / "out")) == (1, 1, ["00001.png", "00003.png"])


def test_processes_get_the_callers_uploads(compositor):
    green, blue = (compositor.upload(solid(color)).id for color in (GREEN, BLUE))
    scene, rows = {"layers": [{"id": "photo", "image": green}]}, [{"photo.x": 0}, {"photo": blue}]
    report = compositor.batch(
        scene, [*rows, {"photo": "sha256:" + "0" * 64}], "out", executor=on_processes(1)
    )
    assert [pixel(name) for name in files()] == [GREEN, BLUE]
    assert [(each.row, "no asset" in str(each)) for each in report.failures] == [(3, True)]
    assert compositor.batch(scene, rows, "out").kept == 2


def released(version):
    shutil.copytree(Path(__file__).with_name("released") / version, "out")


def test_a_yolo_folder_of_the_first_release_keeps_its_classes(compositor):
    released("0.1.0")
    compositor.batch(SCENE, named("ant", **{"box.label": "ant"}), "out", labels="yolo")
    assert Path("out/classes.names").read_text().split() == ["cat", "ant"]
    assert (Path("out/cat.txt").read_text()[0], classes_by_picture()) == ("0", {"ant": ["ant"]})
    compositor.batch(SCENE, [], "out", labels="yolo", classes="ant,cat")
    assert Path("out/cat.txt").read_text()[0] == "1"


@pytest.mark.parametrize("edited", [None, "data.yaml", "labels/cat.txt", "images/cat.png", "labels/mug.txt"])
def test_a_folder_of_the_second_release_tells_its_files_from_edited_ones(compositor, edited):
    """It has coco and yolo-seg of `cat` and `dog`, with the classes `dog,cat,emu`, and a failed row `mug`."""
    released("100d8c2")
    put(*filter(None, [edited]))
    rows = [named(name, **{"box.label": "cat", "box.x": 1})[0] for name in ("cat", "dog", "mug")]
    report = compositor.batch(SCENE, rows, "out", labels="coco,yolo-seg")
    assert [name for name, data in contents().items() if data == MINE] == [*filter(None, [edited])]
    assert report.drawn == (3 if edited in (None, "data.yaml") else 2)
    assert (contents()["classes.names"].split(), contents()["labels/dog.txt"][:1]) == (
        [b"dog", b"cat", b"emu"],
        b"1",
    )
