"""Writes into a scene the installed fonts and the estimates that it uses, so that it looks the same on any machine."""

from collections.abc import Container, Hashable, Iterable, Iterator
from contextlib import suppress
from operator import attrgetter, is_
from typing import TypeVar

from compositor.assets.library import Library
from compositor.assets.source import Resolver, Source
from compositor.errors import InvalidInput, TooLarge, UnsupportedFile
from compositor.messages.queries import Canvas
from compositor.render.display_list.builder import check_work
from compositor.render.layout.files import SceneFiles
from compositor.render.layout.photos import MODEL_WORK, Photo, runs_for
from compositor.render.layout.trimming import plan_cutouts
from compositor.scene.content import KeptEstimate, KeptFont
from compositor.scene.document import Layer, Scene, walk
from compositor.scene.raster import shows_raster, with_named_fonts
from compositor.scene.shares import without_shares
from compositor.scene.tree import ids
from compositor.scene.values import FileLike
from compositor.settings import Settings
from compositor.templates.template import instance_of

P = TypeVar("P", Scene, Layer)
Estimates = dict[str, list[KeptEstimate]]

_ANY_CANVAS = 100, 100  # A size has no part in the choice of a font.


class Keeper:
    """For one call. Its `resolve` also knows the files that it has named."""

    def __init__(self, settings: Settings, library: Library, files: Resolver) -> None:
        self._settings, self._library, self._files = settings, library, files
        self._found: dict[str, Source] = {}
        self._runs = set[Hashable]()

    def resolve(self, file: FileLike) -> Source:
        return (isinstance(file, str) and self._found.get(file)) or self._files(file)

    def keep(self, node: P) -> P:
        """With `kept_fonts` and `kept_estimates` up to date. What needs no change stays the same object."""
        if isinstance(node, Scene):
            sizes = None, *(node.sizes or ())
            instances = (
                instance_of(node, self._settings, Canvas.model_construct(size=size)) for size in sizes
            )
            shown = [layer for each in instances for layer in each.layers]
        else:
            shown = [node]
        return self._with(
            node, self.estimates_in(shown, walk([node] if isinstance(node, Layer) else node.layers))
        )

    def estimates_in(self, instance: list[Layer], template: Iterable[Layer]) -> Estimates:
        """Those that some layers are drawn with, under the ids of the template's layers that they come from."""
        found: Estimates = {}
        if not (layers := list(_shown_images(instance))):
            return found
        files, names = SceneFiles(self._settings, self._library, self.resolve), set(ids(template))
        alone = Scene.model_construct(width=1, height=1, layers=layers)
        check_work(self._settings, next(plan_cutouts(alone, files, hidden_too=False)))
        photos = [(layer.name, Photo(layer, files)) for layer in layers if layer.reads_photo]
        self._runs |= runs_for(photo for _, photo in photos)
        check_work(self._settings, MODEL_WORK * len(self._runs))
        for layer in layers:
            found[_origin_of(layer.name, names)] = []
        for name, photo in photos:
            own = found[_origin_of(name, names)]
            for kind in photo.needs:
                estimate = photo.estimate(kind)
                self._found |= {photo.source.id: photo.source, estimate.id: estimate}
                if (kept := KeptEstimate(kind=kind, of=photo.source.id, file=estimate.id)) not in own:
                    own.append(kept)
        return found

    def _with(self, node: P, estimates: Estimates) -> P:
        if node.layers:
            layers = [self._with(layer, estimates) for layer in node.layers]
            node = node if all(map(is_, layers, node.layers)) else node.model_copy(update={"layers": layers})
        if isinstance(node, Scene):
            return node
        kept = {
            "kept_fonts": self.fonts_of(node),
            "kept_estimates": estimates.get(node.name, node.kept_estimates),
        }
        if changes := {
            field: now or None for field, now in kept.items() if (now or None) != getattr(node, field)
        }:
            node = node.model_copy(update=changes)
            node.model_fields_set.difference_update(field for field in changes if not changes[field])
        return node

    def fonts_of(self, layer: Layer) -> list[KeptFont] | None:
        if layer.text is None or shows_raster(layer):
            return None
        from compositor.text.typesetter import Typesetter  # Slow to import, and many scenes have no text.

        # If the text shows, drawing it gives the same error, with its layer's name.
        with suppress(InvalidInput, TooLarge, UnsupportedFile):
            typesetter = Typesetter(self._settings, self._library, self.resolve)
            kept, files = typesetter.fonts_to_keep(with_named_fonts(without_shares(layer, _ANY_CANVAS)))
            self._found |= files
            return kept
        return layer.kept_fonts


def _shown_images(layers: list[Layer]) -> Iterator[Layer]:
    """Those that have estimates, or may need them. A hidden one keeps what it has."""
    for layer in filter(attrgetter("visible"), layers):
        if layer.layers:
            yield from _shown_images(layer.layers)
        elif layer.image is not None and (layer.reads_photo or layer.kept_estimates):
            yield layer


def _origin_of(name: str, names: Container[str]) -> str:
    """The copies that `repeat` makes have numbers after their ids."""
    while name not in names and "-" in name:
        name = name.rpartition("-")[0]
    return name
