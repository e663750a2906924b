"""The boxes of texts, images and QR codes."""

from functools import cached_property

from compositor.render.layout.flow.box import Box, Frame, Room
from compositor.render.layout.flow.cutouts import cut_out
from compositor.render.layout.flow.files import Files
from compositor.scene.document import Layer


class TextBox(Box):
    def __init__(self, layer: Layer, files: Files) -> None:
        super().__init__(layer)
        self._text = files.shaped(layer)
        self._heights: dict[float, float] = {}

    @property
    def takes_room(self) -> bool:
        return self.layer.visible and bool(self.layer.characters.strip())

    def content_widths(self, room: Room, height: float | None) -> tuple[float, float]:
        return self._text.min_width + self.padded[0], self._text.max_width + self.padded[0]

    def content_height(self, room: Room, width: float) -> float:
        if width not in self._heights:
            self._heights[width] = self._text.wrapped(width - self.padded[0], None).height + self.padded[1]
        return self._heights[width]

    def baseline(self, frame: Frame) -> float:
        from compositor.text.placing import first_baseline

        return first_baseline(self._text, self.layer, frame.width, frame.height)


class PictureBox(Box):
    """It has a size of its own, whose proportions it keeps where it can."""

    def __init__(self, layer: Layer, files: Files) -> None:
        super().__init__(cut_out(layer, files))
        self._files = files

    @property
    def takes_room(self) -> bool:
        return self.layer.visible and self.layer.qr != ""

    @cached_property
    def natural(self) -> tuple[float, float]:
        """Without the padding."""
        layer = self.layer
        if layer.image is None:
            bare = layer.model_copy(update={"width": None, "height": None, "min_height": None})
            side = self._files.text(bare).width - self.padded[0] if layer.qr else 1
            return side, side
        _, info = self._files.image(layer.image, layer, "image")
        return layer.crop[2:] if layer.crop else (info.width, info.height)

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
