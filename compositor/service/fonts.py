"""Writes into a scene the installed fonts that it uses, so that it looks the same on a machine without them."""

from contextlib import suppress
from operator import is_
from typing import TypeVar

from compositor.assets.library import Library
from compositor.assets.source import Resolver, Source
from compositor.errors import InvalidInput, TooLarge, UnsupportedFile
from compositor.scene.content import KeptFont
from compositor.scene.document import Layer, Scene
from compositor.scene.raster import shows_raster, with_named_fonts
from compositor.scene.shares import without_shares
from compositor.scene.values import FileLike
from compositor.settings import Settings

P = TypeVar("P", Scene, Layer)

_ANY_CANVAS = 100, 100  # A size has no part in the choice of a font.


class FontKeeper:
    """For one call. Its `resolve` also knows the installed files that it has named."""

    def __init__(self, settings: Settings, library: Library, files: Resolver) -> None:
        self._settings, self._library, self._files = settings, library, files
        self._found: dict[str, Source] = {}

    def resolve(self, file: FileLike) -> Source:
        return (isinstance(file, str) and self._found.get(file)) or self._files(file)

    def keep(self, node: P) -> P:
        """With `kept_fonts` up to date in all its texts. What needs no change stays the same object."""
        if node.layers:
            layers = list(map(self.keep, node.layers))
            node = node if all(map(is_, layers, node.layers)) else node.model_copy(update={"layers": layers})
        if isinstance(node, Scene) or (kept := self._used_by(node) or None) == node.kept_fonts:
            return node
        node = node.model_copy(update={"kept_fonts": kept})
        if kept is None:
            node.model_fields_set.discard("kept_fonts")
        return node

    def _used_by(self, layer: Layer) -> list[KeptFont] | None:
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
