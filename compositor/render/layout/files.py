"""The files that one scene names, each found and described once."""

from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from compositor.assets.library import ImageInfo, Library
from compositor.assets.source import Resolver, Source
from compositor.errors import CompositorError, blaming
from compositor.scene.document import Layer
from compositor.scene.files import files_in
from compositor.scene.values import FileLike
from compositor.settings import Settings

if TYPE_CHECKING:
    from compositor.text.typesetter import Typesetter


class Asset(NamedTuple):
    source: Source
    info: ImageInfo


class SceneFiles:
    def __init__(self, settings: Settings, library: Library, resolve: Resolver) -> None:
        self.settings, self.library, self._resolve = settings, library, resolve
        self.sources: dict[Hashable, Source] = {}
        """All that have been found, under their ids."""
        self.untrimmed: set[str] = set()
        """The ids of the last scene's layers that stay whole, since their boxes change no pixel: see trimming.py."""
        self.unseen: set[str] = set()
        """Those of its hidden layers that ask for a subject or a depth."""
        self._found: dict[str | int, Asset] = {}
        self._alive: list[object] = []
        """So that no other object takes the `id` of one."""

    def image(self, file: FileLike | Source, layer: Layer, field: str) -> Asset:
        key = file if isinstance(file, str) else id(file)
        if (asset := self._found.get(key)) is None:
            try:
                source = file if isinstance(file, Source) else self._resolve(file)
                asset = self._found[key] = Asset(source, self.library.describe(source))
            except CompositorError:
                with blaming(layer.id, field):
                    raise
            self.sources[source.id] = source
            self._alive.append(file)
        return asset

    def ids_in(self, layer: Layer) -> list[Hashable]:
        """Of all the files that it names. One that cannot be found may never be needed, so that is no error yet."""
        return [self._id_of(file) for file in files_in(layer)]

    def _id_of(self, file: FileLike) -> Hashable:
        try:
            return self._resolve(file).id
        except CompositorError:
            return object()

    @cached_property
    def typesetter(self) -> "Typesetter":
        from compositor.text.typesetter import Typesetter  # Slow to import, and many scenes have no text.

        return Typesetter(self.settings, self.library, self._resolve)
