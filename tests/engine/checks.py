"""Comparisons of pictures. One that fails leaves an image: got, expected, and the faults in red."""

import tempfile

import numpy as np
import pytest
from PIL import Image

from compositor import Settings
from compositor.assets.library import Library
from compositor.assets.source import Source
from compositor.render.layout.files import SceneFiles
from tests import reference

LEVELS = 2
# A sampler weighs neighbours in steps of 1/256, so this is what a map's depth can be off by.
DEPTH_TOLERANCE = 2e-3
NO_FILES = SceneFiles(Settings(), Library(Settings()), Source.of)


def premultiplied(straight):
    values = np.array(straight, float)
    values[..., :3] *= values[..., 3:] / 255
    return values


def _viewable(values, top):
    if values.shape[2:] == (4,):
        return values[..., :3] + (255 - values[..., 3:]) * 0.8
    return np.atleast_3d(values * 255.0 / top) * np.ones(3)


def assert_close(got, expected, tolerance=LEVELS, excused=None, least_compared=0.6):
    __tracebackhide__ = True
    got, expected = np.asarray(got, float), np.asarray(expected, float)
    if expected.ndim > 1:
        assert got.shape == expected.shape
    expected = np.broadcast_to(expected, got.shape)
    excused = np.zeros(got.shape[:2], bool) if excused is None else excused
    assert 1 - excused.mean() >= least_compared, "too little of the picture was compared"
    error = np.atleast_3d(abs(got - expected)).max(-1) * ~excused
    wrong = ~(error <= tolerance + 1e-9)
    if wrong.any():
        top = max(got.max(), expected.max(), 1e-9)
        faults = np.dstack([wrong * 255, excused * 80, excused * 80])
        strip = np.hstack([_viewable(got, top), _viewable(expected, top), faults]).clip(0, 255)
        with tempfile.NamedTemporaryFile(prefix="difference-", suffix=".png", delete=False) as file:
            Image.fromarray(strip.astype(np.uint8)).save(file, "PNG")
        y, x = np.unravel_index(error.argmax(), error.shape)
        pytest.fail(
            f"{wrong.sum()} pixels are off by up to {error.max():.3g}: "
            f"({x}, {y}) is {got[y, x].round(3)}, not {expected[y, x].round(3)}; see {file.name}"
        )


def assert_same(compositor, scene, simpler, tolerance=LEVELS, excused=None):
    """Two scenes give one picture, and it is not a blank one."""
    __tracebackhide__ = True
    got, expected = (premultiplied(compositor.render(each).array) for each in (scene, simpler))
    assert np.ptp(expected, axis=(0, 1)).max() > 10 * LEVELS
    assert_close(got, expected, tolerance, excused)


def assert_color(compositor, scene, exact_edges=False, **view):
    __tracebackhide__ = True
    expected = reference.render(scene, exact_edges=exact_edges, **view)
    assert_close(premultiplied(compositor.render(scene, **view).array), expected.rgba, LEVELS, expected.doubt)
    return expected


def assert_matches(compositor, scene, threshold=0.1, picks=4, exact_edges=False, **view):
    """Colour, ids, depth and some point picks are the reference's."""
    __tracebackhide__ = True
    expected = assert_color(compositor, scene, exact_edges, threshold=threshold, **view)
    ids, depth = (
        compositor.render(scene, output=output, threshold=threshold, **view).array
        for output in ("ids", "depth")
    )
    assert_close(ids, expected.ids, 0, expected.ids_doubt)
    assert_close(depth, expected.depth, DEPTH_TOLERANCE, expected.ids_doubt)
    candidates = np.argwhere(~expected.stack_doubt & (expected.ids > 0) & (not view))
    for y, x in np.random.default_rng(0).permutation(candidates)[:picks].tolist():
        stack = compositor.pick_all(scene, x + 0.3, y + 0.8, threshold=threshold)
        assert_hits(stack, expected.stack(x, y), f"at ({x}, {y})")
        assert compositor.pick(scene, x, y, threshold=threshold) == stack[0]


def assert_hits(hits, expected, where):
    assert [(hit.layer, hit.groups) for hit in hits] == [(hit["layer"], hit["groups"]) for hit in expected], (
        where
    )
    for hit, wanted in zip(hits, expected, strict=True):
        for name, tolerance in (
            ("alpha", LEVELS / 255),
            ("depth", DEPTH_TOLERANCE),
            ("u", 0.05),
            ("v", 0.05),
        ):
            assert getattr(hit, name) == pytest.approx(wanted[name], abs=tolerance), (
                f"{name} of {hit} {where}"
            )


def picked(compositor, scene, x, y, **options):
    hit = compositor.pick(scene, x, y, **options)
    return hit and hit.layer
