"""The files that one scene names: each found and described once, and all of them held to one limit."""

from typing import TYPE_CHECKING, NamedTuple

from compositor.assets.library import ImageInfo, Library
from compositor.assets.source import Resolver, Source
from compositor.errors import LimitExceeded, blaming
from compositor.scene.document import Layer
from compositor.scene.values import FileLike
from compositor.settings import Settings

if TYPE_CHECKING:
    from compositor.text import ShapedText, TextBlock, Typesetter


class Asset(NamedTuple):
    source: Source
    info: ImageInfo


class SceneFiles:
    def __init__(self, settings: Settings, library: Library, resolve: Resolver) -> None:
        self._settings, self.library, self._resolve = settings, library, resolve
        self._found: dict[str | int, Asset] = {}
        self._counted: set[str] = set()
        self._decoded_bytes = 0

    def image(self, file: FileLike | Source, layer: Layer, field: str) -> Asset:
        key = file if isinstance(file, str) else id(file)
        if (asset := self._found.get(key)) is None:
            with blaming(layer.id, field):
                source = file if isinstance(file, Source) else self._resolve(file)
                asset = self._found[key] = Asset(source, self.library.describe(source))
                self._count(asset)
        return asset

    def text(self, layer: Layer) -> "TextBlock":
        with blaming(layer.id, "text"):
            return self._typesetter().set(layer, self._resolve)

    def shaped(self, layer: Layer) -> "ShapedText":
        with blaming(layer.id, "text"):
            return self._typesetter().shape(layer, self._resolve)

    def _typesetter(self) -> "Typesetter":
        from compositor.text import Typesetter  # Slow to import, and many scenes have no text.

        return Typesetter(self._settings, self.library.cache)

    def _count(self, asset: Asset) -> None:
        if asset.source.id not in self._counted:
            self._counted.add(asset.source.id)
            self._decoded_bytes += 4 * asset.info.width * asset.info.height
        if self._decoded_bytes > (limit := self._settings.max_decoded_bytes):
            raise LimitExceeded(f"the scene's images decode to more than {limit:,} bytes (max_decoded_bytes)")
