import io

import numpy as np
import pytest
from PIL import Image

from compositor import Compositor, InvalidInput, LimitExceeded
from tests.engine import art
from tests.engine.art import scene
from tests.engine.checks import assert_same, picked
from tests.engine.dice import seeds
from tests.photos import stand_ins
from tests.photos.stand_ins import composite


def alone(photo, **fields):
    return {"layers": [{"id": "photo", "image": photo, **fields}]}


def reduced(alpha, size):
    return np.asarray(Image.fromarray(np.uint8(alpha * 255 + 0.5)).resize(size, Image.Resampling.BOX))


def enlarged(matte, like):
    return np.asarray(Image.fromarray(matte).resize(like.shape[1::-1], Image.Resampling.BILINEAR)) / 255


def fringe(pixels, thing):
    """How far its soft pixels are from the thing's own colours, as far as they show."""
    soft = (pixels[..., 3] > 25) & (pixels[..., 3] < 230)
    return (abs(pixels[..., :3] - thing).max(-1) * pixels[..., 3] / 255)[soft].mean()


@pytest.mark.parametrize("seed", seeds(6))
def test_a_small_matte_is_enlarged_along_the_photos_edges(compositor, runs, seed):
    photo, thing, alpha = composite(seed, softness=(0.6, 1.5, 3)[seed % 3])
    matte = reduced(alpha, (64, 48))
    got = compositor.render(alone(photo, cutout={"matte": matte})).array
    assert abs(got[..., 3] / 255 - alpha).mean() < 0.5 * abs(enlarged(matte, photo) - alpha).mean()
    assert fringe(got, thing) < 0.25 * fringe(np.dstack([photo, got[..., 3]]), thing)
    assert (got[200:300, 280:360, :3] == photo[200:300, 280:360]).all() and not got[:40].any() and not runs


def test_a_finished_matte_is_the_alpha(compositor):
    photo, thing, alpha = composite(1, softness=5)
    got = compositor.render(alone(photo, cutout={"matte": (matte := reduced(alpha, (640, 480)))})).array
    assert (got[..., 3] == matte).all() and fringe(got, thing) < 5


def test_a_hard_mask_gets_soft_edges(compositor):
    photo, _, alpha = composite(2)
    got = compositor.render(alone(photo, cutout={"matte": np.uint8(alpha > 0.5) * 255})).array
    assert abs(got[..., 3] / 255 - alpha).mean() < 0.6 * abs((alpha > 0.5) - alpha).mean()


@pytest.mark.parametrize("size", [(1, 1), (1, 300), (300, 1), (2, 3), (3000, 7)])
@pytest.mark.parametrize("matte", [np.full((1, 1), 255, np.uint8), art.grey(0, 50, 2000)])
def test_any_shapes_go_together(compositor, size, matte):
    got = compositor.render(alone(art.solid((9, 99, 199, 255), *size), cutout={"matte": matte})).array
    assert got.shape[1::-1] == size and (got[got[..., 3] > 0][:, :3] == (9, 99, 199)).all()


@pytest.mark.parametrize("last", ["Identity", "Sigmoid"])
def test_a_model_finds_the_subject(tmp_path, last):
    photo, thing, alpha = composite(3)
    with Compositor(cutout_model=stand_ins.cutout_model(tmp_path / "other", last=last)) as compositor:
        got = compositor.render(alone(photo, cutout=True)).array
    assert abs(got[..., 3] / 255 - alpha).mean() < 0.003 and fringe(got, thing) < 8


def test_all_else_follows_the_cut_out(compositor):
    photo, _, alpha = composite(4, (200, 150))
    cut = compositor.render(alone(photo, cutout=True)).array
    fields = {
        "trim": True,
        "x": 20,
        "y": 10,
        "label": "thing",
        "outline": {"width": 3},
        "shadow": {"x": 9, "blur": 2},
    }
    board, simpler = (
        scene({"id": "it", **each, **fields}, size=(160, 130))
        for each in ({"image": photo, "cutout": True}, {"image": cut})
    )
    assert_same(compositor, board, simpler, 0)
    assert (picked(compositor, board, 70, 60), picked(compositor, board, 22, 12)) == ("it", None)
    (area,) = compositor.labels(alone(photo, cutout=True, label="thing")).masks.sum((1, 2))
    assert area == pytest.approx((alpha > 0.5).sum(), rel=0.02)


def test_what_is_cut_out_already_needs_no_model(compositor, runs):
    disc = art.cut_out(art.smooth(0, 60, 60))
    assert_same(compositor, alone(disc, cutout=True), alone(disc), 0)
    depth = compositor.render(scene({"image": disc, "depth": "subject"}), output="depth").array
    assert depth[30, 30] == 0.25 and not runs


def test_a_hidden_layer_needs_none_either(compositor, runs):
    hidden = {
        "image": composite(0)[0],
        "cutout": True,
        "trim": True,
        "depth": "auto",
        "focus": "auto",
        "fit": "cover",
    }
    compositor.create_scene(scene({"layers": [hidden], "visible": False})).render()
    assert not runs


@pytest.mark.parametrize("fields", [{"cutout": True}, {"depth": "subject"}])
@pytest.mark.parametrize("color", [(20, 160, 30, 255), (120, 119, 0, 255)], ids=["nothing", "all unsure"])
def test_a_photo_with_no_subject_is_refused(compositor, fields, color):
    with pytest.raises(InvalidInput, match="no clear subject") as refused:
        compositor.render(alone(art.solid(color, 50, 50), **fields))
    assert (refused.value.layer, refused.value.field) == ("photo", *fields)


@pytest.mark.parametrize("fields", [{"cutout": True, "trim": True}, {"depth": "subject"}])
def test_an_unsure_one_is_a_finding(compositor, fields):
    clear = composite(5)[0]
    unsure = clear.copy()
    unsure[:, :170] = 120, 119, 0
    assert compositor.check(alone(clear, **fields)) == []
    assert [(each.kind, each.layer) for each in compositor.check(alone(unsure, **fields))] == [
        ("doubtful-cutout", "photo")
    ]
    assert compositor.check(alone(unsure, allow=["doubtful-cutout"], **fields)) == []
    report = compositor.batch(
        alone(clear, **fields), [{"photo.image": each} for each in (clear, unsure)], "out"
    )
    assert [(each.row, each.kind) for each in report.findings] == [(2, "doubtful-cutout")]


def test_a_title_stands_behind_the_subject(compositor):
    photo, _, alpha = composite(6, softness=0.7)
    board = {"layers": [{"image": photo, "depth": "subject"}, {"fill": "blue", "y": 200, "height": 80}]}
    got, depth = (compositor.render(board, output=output).array for output in ("color", "depth"))
    inside, outside = alpha[200:280] > 0.9, alpha[200:280] < 0.1
    assert (got[200:280, :, :3] == photo[200:280])[inside].all() and (got[200:280, :, :3] == (0, 0, 255))[
        outside
    ].all()
    assert (got[:200, :, :3] == photo[:200]).all()
    assert abs(depth - (0.75 - alpha / 2))[:200].mean() < 0.002


def test_auto_depth_is_estimated_and_enlarged(compositor, runs):
    photo = np.zeros((300, 500, 3), np.uint8)
    photo[..., 0] = np.linspace(0, 100, 300)[:, None]
    photo[90:210, 133:301, 0] = 250
    depth = compositor.render(alone(photo, depth="auto"), output="depth").array
    assert [each.shape for each in runs] == [(1, 3, 70, 112)]
    assert np.corrcoef(depth.ravel(), photo[..., 0].ravel())[0, 1] < -0.998
    assert depth[150, 135] < 0.15 and depth[150, 131] > 0.7


def test_auto_depth_prefers_the_files_own(compositor, runs, corpus):
    portrait = corpus / "depth" / "pillow_heif" / "pug.heic"
    auto, own, subject = (
        compositor.render(alone(portrait, depth=word, width=200), output="depth").array
        for word in ("auto", "embedded", "subject")
    )
    assert (auto == own).all() and len(runs) == 1 and subject.min() == 0.25 and subject.max() <= 0.75


@pytest.mark.parametrize("seed", seeds(12))
def test_cover_keeps_the_subject_in_view(compositor, seed):
    rng = np.random.default_rng(seed)
    (left, top), (across, down) = rng.integers(5, 200, 2), rng.integers(60, 190, 2)
    photo = composite(seed, (400, 400), (left, top, left + across, top + down))[0]
    size = [(400, int(rng.integers(40, 300))), (int(rng.integers(40, 300)), 400)][seed % 2]
    layer = {"image": photo, "fit": "cover", "focus": "auto", "width": size[0], "height": size[1]}
    hit = compositor.pick(scene(layer, size=size), 0, 0)
    for start, shown, low, length in (hit.u, size[0], left, across), (hit.v, size[1], top, down):
        seen = min(start + shown, low + length) - max(start, low)
        assert seen >= min(length, 0.94 * shown) - 6
    assert hit.v <= top + 5


def test_focus_follows_a_crop_and_rests_in_the_middle_with_no_subject(compositor):
    photo = composite(0, (400, 200), (300, 50, 380, 150))[0]
    box = {"fit": "cover", "width": 50, "height": 100}
    assert compositor.pick(
        alone(photo, focus="auto", crop=[100, 0, 300, 200], **box), 25, 50
    ).u == pytest.approx(340, abs=4)
    for image, fit in (photo[:, :280], "cover"), (photo, "contain"):
        assert_same(
            compositor,
            alone(image, **box | {"fit": fit, "focus": "auto"}),
            alone(image, **box | {"fit": fit}),
            0,
        )


def test_an_animation_is_refused_unless_the_matte_is_given(compositor):
    frames = [Image.fromarray(composite(seed, (80, 60))[0]) for seed in range(2)]
    frames[0].save(file := io.BytesIO(), "PNG", save_all=True, append_images=frames[1:], duration=500)
    with pytest.raises(InvalidInput, match="only stills"):
        compositor.render(alone(file.getvalue(), cutout=True))
    matte = {"matte": reduced(composite(0, (80, 60))[2], (40, 30))}
    later = compositor.render(alone(file.getvalue(), cutout=matte), time=0.7).array
    assert (later == compositor.render(alone(frames[1], cutout=matte)).array).all()


@pytest.mark.parametrize("call", ["render", "create_scene"])
def test_too_many_runs_are_refused_before_any(compositor, runs, call):
    layers = [{"image": composite(seed, (20, 20))[0], "cutout": True} for seed in range(16)]
    with pytest.raises(LimitExceeded, match="max_work"):
        getattr(compositor, call)(scene(*layers))
    assert not runs
    getattr(compositor, call)(scene(*[layers[0]] * 16))
    assert len(runs) == 1


@pytest.mark.parametrize(
    ("layer", "field"),
    [
        ({"fill": "red", "cutout": True}, "cutout"),
        ({"fill": "red", "depth": "subject"}, "depth"),
        ({"text": "a", "depth": "auto"}, "depth"),
        ({"image": "a.png", "cutout": True, "key": True}, "key"),
        ({"image": "a.png", "cutout": {"model": "another"}}, "cutout"),
    ],
)
def test_mistakes(compositor, layer, field):
    with pytest.raises(InvalidInput) as refused:
        compositor.render(scene(layer))
    assert refused.value.field.startswith(field)


def test_an_openraster_file_has_the_cut_out(compositor):
    board = scene(
        {"id": "wall", "fill": "navy"},
        {"id": "it", "image": composite(1, (64, 48))[0], "cutout": True, "adjust": [{"match": "wall"}]},
        {"fill": "gold", "width": 20, "height": 20, "printed_on": "it"},
    )
    compositor.export(board, "scene.ora")
    assert_same(compositor, "scene.ora", board)
