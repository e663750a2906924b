"""Which of a scene's own layers bear on each other, other than by lying over each other."""

from operator import attrgetter

from compositor.messages.queries import View
from compositor.render.display_list.tones import unclips
from compositor.render.layout.files import SceneFiles
from compositor.scene.document import Layer, Scene
from compositor.scene.links import LINKING, named_by
from compositor.scene.tree import every_layer, given_fields, ids

# With a knockout, all tiles are blended as a group, which rounds in another way.
_BEARING_ON_ALL = frozenset({"knockout", "state", "lens", "camera"})


def is_indivisible(scene: Scene, layers: list[Layer], files: SceneFiles, view: View) -> bool:
    """Whether the scene, or one of these, can make any layer's pixels depend on any other."""
    given = given_fields(inside := every_layer(layers))
    images = (files.image(each.image, each, "image") for each in inside if each.image is not None)
    return bool(
        scene.lens
        or scene.camera
        or any(any(map(attrgetter(field), inside)) for field in given & _BEARING_ON_ALL)
        or any(unclips(image.info, view) for image in images)
    )


def has_links(layers: list[Layer]) -> bool:
    given = given_fields(inside := every_layer(layers))
    varies = "depth" in given and any(map(attrgetter("depth_varies"), inside))
    return varies or (not LINKING.isdisjoint(given) and any(map(_names, inside)))


def linked(layers: list[Layer]) -> list[int]:
    """The places of those that name a layer or are named, be it within a group."""
    named = set[str | None]().union(*map(_names, every_layer(layers)))
    return [at for at, layer in enumerate(layers) if not named.isdisjoint(ids(every_layer([layer])))]


def _names(layer: Layer) -> set[str | None]:
    """Its own too, if it has a link. Depth maps share a scale, wherever they are."""
    others = named_by(layer)
    return {layer.id, *others} if others or layer.depth_varies else set()
