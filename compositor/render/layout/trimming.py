"""Which images are keyed, cut out and trimmed, and what that costs, before any of it is done."""

from collections.abc import Hashable, Iterator

from compositor.assets.source import Source
from compositor.errors import blaming
from compositor.render.layout.files import SceneFiles
from compositor.render.layout.photos import MODEL_WORK, Photo, runs_for
from compositor.scene.document import Layer, Scene, first_image

# For each pixel of the file, as `max_work` counts.
_KEY_WORK, _TRIM_WORK = 8, 2
# A group with no other fields than these looks the same whatever its box is.
_WITHOUT_BOX = {
    "id",
    "layers",
    "x",
    "y",
    "visible",
    "opacity",
    "blend",
    "pickable",
    "label",
    "keypoints",
    "allow",
}


def plan_cutouts(scene: Scene, files: SceneFiles, hidden_too: bool) -> Iterator[float]:
    """Notes in `files` the hidden layers that need none of it, and yields the work of the others.

    That is first what the files' headers tell. Then come the models too, since an image with alpha may need none.
    """
    sizing = None if scene.width and scene.height else first_image(scene)
    work, photos, files.untrimmed, files.unseen = dict[Hashable, float](), list[Photo](), set(), set()
    for layer, shown, measured in _cutouts(scene.layers, True, False):
        shown |= hidden_too
        trims = layer.trim and (shown or measured or layer is sizing)
        if not trims:
            files.untrimmed.add(layer.name)
        if not shown:
            files.unseen.add(layer.name)
        if layer.image is not None and (shown or trims):
            photos += [Photo(layer, files)] * layer.reads_photo
            source, info = files.image(layer.image, layer, "image")
            pixels, keyed = info.width * info.height, (source.id, repr(layer.key or layer.cutout))
            frames = _frames(files, source, layer, "image") if trims else 1
            work[keyed] = max(
                _KEY_WORK * bool(layer.key or layer.reads_photo) * pixels * frames, work.get(keyed, 0)
            )
            if trims:
                mask = files.image(layer.mask.image, layer, "mask.image").source if layer.mask else None
                frames += _frames(files, mask, layer, "mask.image") if mask else 0
                work[keyed, layer.crop, mask and mask.id] = _TRIM_WORK * pixels * frames
    yield sum(work.values())
    yield sum(work.values()) + MODEL_WORK * len(runs_for(photos))


def _frames(files: SceneFiles, source: Source, layer: Layer, field: str) -> int:
    with blaming(layer.id, field):
        return len(timing.ends) if (timing := files.library.timing(source)) else 1


def _cutouts(layers: list[Layer], shown: bool, measured: bool) -> Iterator[tuple[Layer, bool, bool]]:
    """Each with whether it is shown, and whether its box counts even if it is not: in that of a group with no size."""
    for layer in layers:
        if layer.layers:
            shows, hugs = shown and layer.visible, not (layer.width and layer.height)
            uses_box = shows and not (layer.layout or layer.model_fields_set <= _WITHOUT_BOX)
            yield from _cutouts(layer.layers, shows, hugs and (uses_box or measured))
        elif layer.key or layer.trim or layer.reads_photo:
            yield layer, shown and layer.visible, measured
