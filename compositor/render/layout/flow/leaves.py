"""The boxes of texts, images and QR codes."""

from compositor.render.layout.files import SceneFiles
from compositor.render.layout.flow.box import TINY, Area, Box, Room, remembered
from compositor.scene.document import Layer


class TextBox(Box):
    def __init__(self, layer: Layer, files: SceneFiles) -> None:
        super().__init__(layer)
        self._typesetter, self._text = files.typesetter, files.typesetter.shape(layer)

    @property
    def takes_room(self) -> bool:
        return self.layer.visible and bool(self.layer.characters.strip())

    def content_widths(self, room: Room, height: float | None) -> tuple[float, float]:
        return self._text.min_width + self.padded[0], self._text.max_width + self.padded[0]

    def content_height(self, room: Room, width: float) -> float:
        return self._height(width)

    @remembered
    def _height(self, width: float) -> float:
        return self._text.wrapped(width - self.padded[0], None).height + self.padded[1]

    def baseline(self, area: Area) -> float:
        box = max(area.width, TINY), max(area.height, TINY), None, self.layer.padding
        return self._typesetter.set(self.layer, box).baseline


class CurvedTextBox(Box):
    """It is not wrapped, and shrinks as a whole."""

    def __init__(self, layer: Layer, files: SceneFiles) -> None:
        super().__init__(layer)
        self._block = files.typesetter.set(layer, (None, None, None, layer.padding))

    @property
    def takes_room(self) -> bool:
        return self.layer.visible and bool(self.layer.characters.strip())

    def content_widths(self, room: Room, height: float | None) -> tuple[float, float]:
        return self._block.width, self._block.width

    def content_height(self, room: Room, width: float) -> float:
        share = min(1, (width - self.padded[0]) / max(self._block.width - self.padded[0], TINY))
        return (self._block.height - self.padded[1]) * share + self.padded[1]


class ImageBox(Box):
    """An image or a QR code. It has a size of its own, whose proportions it keeps where it can."""

    def __init__(self, layer: Layer, files: SceneFiles) -> None:
        super().__init__(layer)
        self.natural: tuple[float, float] = 1, 1
        """Without the padding."""
        if layer.image is not None:
            self.natural = layer.crop[2:] if layer.crop else files.image(layer.image, layer, "image").info[:2]
        elif layer.qr:
            side = files.typesetter.set(layer, (None, None, None, layer.padding)).width - self.padded[0]
            self.natural = side, side

    @property
    def takes_room(self) -> bool:
        return self.layer.visible and self.layer.qr != ""

    def content_widths(self, room: Room, height: float | None) -> tuple[float, float]:
        if height is None:
            height = self.clamped(1, self.natural[1] + self.padded[1], room)
        width = (height - self.padded[1]) * self.natural[0] / self.natural[1] + self.padded[0]
        return width, width

    def width_in(self, room: Room, available: float, height: float | None) -> float:
        # As in CSS, one whose width is a percentage does not hold a narrow parent open.
        if room[0] is None and str in (type(self.layer.width), type(self.layer.max_width)):
            return self.clamped(0, min(available, super().width_in(room, available, height)), room)
        return super().width_in(room, available, height)

    def content_height(self, room: Room, width: float) -> float:
        return (width - self.padded[0]) * self.natural[1] / self.natural[0] + self.padded[1]
