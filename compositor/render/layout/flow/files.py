"""What layout asks of a scene's files."""

from typing import TYPE_CHECKING, Protocol

from compositor.assets.library import ImageInfo, Library
from compositor.assets.source import Source
from compositor.scene.document import Layer
from compositor.scene.values import FileLike

if TYPE_CHECKING:
    from compositor.text.block import TextBlock
    from compositor.text.wrap import ShapedText


class Files(Protocol):
    library: Library
    untrimmed: set[str]

    def image(self, file: FileLike | Source, layer: Layer, field: str) -> tuple[Source, ImageInfo]: ...

    def text(self, layer: Layer) -> "TextBlock": ...

    def shaped(self, layer: Layer) -> "ShapedText": ...
