"""Files saved by Photoshop, GIMP and Drawpile, against the pictures that those programs stored in them."""

import numpy as np
import pytest
from psd_tools import PSDImage

from compositor import read_layered
from compositor.scene.document import Scene, walk
from tests.engine import art
from tests.engine.checks import premultiplied
from tests.layered.helpers import drawn, opened, unzipped


def error_of(compositor, path):
    stored = premultiplied(PSDImage.open(path).topil().convert("RGBA"))
    return abs(drawn(compositor, read_layered(path, approximate=True).scene) - stored)


def test_photoshop_files_match_their_previews(compositor, corpus):
    shares = {
        path.name: (error_of(compositor, path).max(-1) <= 3).mean() for path in corpus.glob("psd/*.psd")
    }
    assert len(shares) == 49
    assert len(missed := {name: share for name, share in shares.items() if share < 0.99}) <= 2, missed


def test_adjustments_match_their_previews(compositor, corpus):
    errors = {
        path.name: error_of(compositor, path)[..., :3].mean() for path in corpus.glob("adjustments/*.psd")
    }
    assert max(errors.values()) < 1, errors


def test_styled_files_match_their_previews_or_say_why_not(compositor, corpus):
    paths = sorted(corpus.glob("psd-styles/*.psd"))
    lost = {path.name: lost for path in paths if (lost := read_layered(path, approximate=True).unsupported)}
    assert len(paths) == 24
    assert lost == {"effect-stroke-gradient.psd": [("Text 2", "noise gradient")]}
    errors = {
        path.name: error_of(compositor, path)[..., :3].mean() for path in paths if path.name not in lost
    }
    assert max(errors.values()) < 2, errors


@pytest.mark.parametrize(("name", "gamma"), [("layer_effects", 1.53), ("text", 1)])
def test_the_merged_picture_tells_whether_text_was_blended_with_a_gamma(corpus, name, gamma):
    scene = Scene(**read_layered(corpus / "psd-styles" / f"{name}.psd").scene)
    assert {layer.edge_gamma for layer in scene.layers if layer.text} == {gamma}


def test_openraster_files_match_their_merged_images(compositor, corpus):
    shares = {}
    for path in corpus.glob("ora/*/*.ora"):
        merged = premultiplied(opened(unzipped(path.read_bytes())["mergedimage.png"]))
        shares[path.name] = (abs(drawn(compositor, path) - merged).max(-1) <= 3).mean()
    assert min(shares.values()) > 0.999, shares


@pytest.mark.parametrize("number", range(11))
def test_a_slot_gives_its_stored_pixels_and_puts_other_artwork_there(compositor, corpus, number):
    path = corpus / "smart-objects" / "smart_objects_transformed.psd"
    scene = Scene(**read_layered(path).scene)
    slot = [layer for layer in walk(scene.layers) if layer.image][number]
    layer = [each for each in PSDImage.open(path).descendants() if each.kind == "smartobject"][number]
    stored = np.zeros((512, 512, 4))
    stored[layer.top : layer.bottom, layer.left : layer.right] = premultiplied(layer.topil())

    scene.layers = [slot]
    own = drawn(compositor, scene)
    covered = (own[..., 3] > 0) | (stored[..., 3] > 0)
    assert abs(own - stored)[covered].mean() < 1.5
    slot.image = art.noise(0, 300, 700)
    assert abs(drawn(compositor, scene) - stored)[covered][:, 3].mean() < 1.5
