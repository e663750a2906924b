"""Folders with keypoints and oriented boxes."""

import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from compositor import Conflict, InvalidInput
from compositor.cli import main
from tests.batch.project import SCENE

pytestmark = pytest.mark.usefixtures("project")

FACE = {"box.label": "face", "box.keypoints": {"left_eye": [6, 2], "right_eye": [2, 2]}}
DOOR = {"box.label": "door", "box.keypoints": {"knob": [4, 4]}}


def numbers(name):
    return list(map(float, Path(f"out/labels/{name}.txt").read_text().split()))


def test_pycocotools_reads_and_scores_the_keypoints(compositor):
    compositor.batch(SCENE, [FACE, DOOR | {"photo.label": "wall"}], "out", labels="coco")
    truth = COCO("out/annotations.json")
    assert all(each["keypoints"] == ["left_eye", "right_eye", "knob"] for each in truth.cats.values())
    face, wall, door = truth.anns.values()
    assert (face["keypoints"], face["num_keypoints"]) == ([38, 2, 2, 34, 2, 2, 0, 0, 0], 2)
    assert (wall["num_keypoints"], door["keypoints"][6:], door["in_frame_fraction"]) == (0, [36, 4, 2], 1)

    found = [
        {name: each[name] for name in ("image_id", "category_id", "keypoints")} | {"score": 1}
        for each in (face, door)
    ]
    scores = COCOeval(truth, truth.loadRes(found), "keypoints")
    scores.params.kpt_oks_sigmas = np.full(3, 0.05)
    scores.evaluate()
    scores.accumulate()
    scores.summarize()
    assert scores.stats[0] == pytest.approx(1)


def test_a_later_batch_adds_its_keypoints_to_all_of_the_folders_lines(compositor):
    compositor.batch(SCENE, [FACE | {"file": "a"}], "out", labels="yolo-pose")
    assert numbers("a") == [0, 36 / 64, 4 / 32, 8 / 64, 8 / 32, 38 / 64, 2 / 32, 2, 34 / 64, 2 / 32, 2]
    assert (
        compositor.batch(SCENE, [FACE | {"file": "a"}, DOOR | {"file": "b"}], "out", labels="yolo-pose").kept
        == 1
    )
    data = yaml.safe_load(Path("out/data.yaml").read_text())
    assert (data["kpt_shape"], data["flip_idx"]) == ([3, 3], [1, 0, 2])
    assert (numbers("a")[11:], numbers("b")[5:]) == ([0, 0, 0], [0] * 6 + [36 / 64, 4 / 32, 2])


def test_the_command_line_chooses_the_order_of_the_keypoints(capsys):
    Path("t.jsonl").write_text("\n".join(map(json.dumps, [FACE, DOOR])))
    options = "--labels", "yolo-pose", "--keypoint-names", "right_eye,left_eye"
    assert main(["batch", "scene.json", "t.jsonl", "-o", "out", *options]) == 1
    assert "'knob' is not among" in capsys.readouterr().err
    assert numbers("00001")[5::3] == [34 / 64, 38 / 64]


def test_poses_need_keypoints(compositor):
    with pytest.raises(InvalidInput, match="needs `keypoints`"):
        compositor.batch(SCENE, [{"box.label": "box"}], "out", labels="yolo-pose")


def test_an_oriented_box_turns_with_its_layer(compositor):
    row = {"box": {"label": "bar", "x": 32, "y": 16, "anchor": "center", "width": 30, "rotation": 30}}
    compositor.batch(SCENE, [row], "out", labels="yolo-obb")
    corners = np.reshape(numbers("00001")[1:], (4, 2)) @ (64, 32j)
    expected = 32 + 16j + np.array([-15 - 4j, 15 - 4j, 15 + 4j, -15 + 4j]) * np.exp(1j * np.pi / 6)
    assert abs(corners - expected).max() < 1.5
    with pytest.raises(Conflict, match="draw it again"):
        compositor.batch(SCENE, [row | {"file": "other"}], "out", labels="yolo-seg")
