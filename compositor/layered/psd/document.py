"""An open document, held to the limits before any of its pixels are decoded."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from psd_tools import PSDImage
from psd_tools.api.layers import AdjustmentLayer, Group, Layer
from psd_tools.compression import DecompressionLimitError
from psd_tools.constants import BlendMode, ColorMode, Resource, Tag
from psd_tools.psd.linked_layer import LinkedLayers
from psd_tools.psd.parse_limits import ParseLimitError

from compositor.assets.formats import check_pixels
from compositor.errors import LimitExceeded, blaming
from compositor.layered.draft import Draft, Fields
from compositor.layered.psd.channels import ALPHA, Box, check_whole, has_channel, merged_planes, plane_of
from compositor.layered.psd.colors import Colors
from compositor.layered.psd.gamma import text_gamma
from compositor.util.pixels import Pixels

_LINKS = (Tag.LINKED_LAYER1, Tag.LINKED_LAYER2, Tag.LINKED_LAYER3, Tag.LINKED_LAYER_EXTERNAL)


class Original(NamedTuple):
    image: bytes
    size: tuple[int, int]


class Document:
    """`scene_of` reads the documents that its smart objects hold."""

    def __init__(self, data: bytes, draft: Draft, scene_of: Callable[["Document"], Fields]) -> None:
        self.draft, self.scene_of = draft, scene_of
        draft.check_layers(_stated_layers(data))
        try:
            self.psd = PSDImage.open(io.BytesIO(data))
        except (ParseLimitError, DecompressionLimitError) as error:
            raise LimitExceeded(f"the PSD file is too intricate to read ({error})") from None
        self.canvas = Box(0, 0, *self.psd.size)
        self.sized = {"width": self.psd.width, "height": self.psd.height}
        check_whole(self.psd)
        self.originals: dict[str, Original | str] = {}
        """The contents of smart objects, or why they cannot be shown. Several layers may share one."""
        self.tiles: dict[str, bytes | None] = {}
        """The patterns that are used, as image files."""

    @cached_property
    def layers(self) -> list[Layer]:
        return list(self.psd.descendants())

    @cached_property
    def colors(self) -> Colors:
        return Colors(
            self.psd, any(mixes_colors(each) or each.effects.active for each in self.layers if each.visible)
        )

    @cached_property
    def text_gamma(self) -> float:
        return text_gamma(self.psd, self.plane, self.draft)

    @cached_property
    def embedded(self) -> dict[str, bytes]:
        """By id. A file that is only linked to is never opened."""
        blocks = [self.psd.tagged_blocks.get_data(tag) for tag in _LINKS] if self.psd.tagged_blocks else []
        files = [file for block in blocks if isinstance(block, LinkedLayers) for file in block]
        return {file.uuid: file.data for file in files if file.data}

    @cached_property
    def _layer_info(self) -> Any:
        """Past eight bits, the layers are in a block of their own."""
        section = self.psd.low_level.layer_and_mask_information
        blocks: Any = section.tagged_blocks or {}
        deep = (blocks[tag].data for tag in (Tag.LAYER_16, Tag.LAYER_32) if tag in blocks)
        return next(deep, section.layer_info)

    @cached_property
    def _channels(self) -> dict[int, Any]:
        """By the identity of each layer's record."""
        info = self._layer_info
        return dict(zip(map(id, info.layer_records), info.channel_image_data, strict=True))

    def stored_channel(self, layer: Layer, channel_id: int) -> Any:
        ids = [int(info.id) for info in layer.low_level.channel_info]
        if channel_id not in ids:
            raise ValueError(f"{layer.name!r} lacks a channel")
        return self._channels[id(layer.low_level)][ids.index(channel_id)]

    def plane(self, layer: Layer, channel_id: int, box: Box) -> Pixels:
        return plane_of(self.psd, self.stored_channel(layer, channel_id), box, is_color=channel_id >= 0)

    def check_limits(self) -> None:
        self.draft.check_canvas(*self.psd.size)
        for layer in self.layers:
            with blaming(layer.name):
                for size in (sizes := set(layer.low_level.channel_sizes)):
                    check_pixels(size, self.draft.settings)
            self.draft.spend(sum(width * height for width, height in sizes))

    def pixels_of(self, layer: Layer, box: Box) -> Pixels:
        planes = [self.plane(layer, channel, box) for channel in range(self.colors.channels)]
        alpha = self.plane(layer, ALPHA, box) if has_channel(layer, ALPHA) else None
        return self.colors.picture(planes, alpha)

    def merged(self) -> Pixels:
        """All there is of a flattened file, and what a smart object shows of a document inside it."""
        check_pixels(self.psd.size, self.draft.settings)
        self.draft.spend(self.canvas.area * max(1, self.psd.channels * self.psd.depth // 32))
        colors = Colors(self.psd, mixes=False)
        planes = merged_planes(self.psd, colors.channels)
        color, extra = planes[: colors.channels], planes[colors.channels :]
        if self.psd.color_mode == ColorMode.INDEXED:
            clear = self.psd.image_resources.get_data(Resource.TRANSPARENCY_INDEX)
            return colors.picture(color, None if clear is None else (color[0] != clear) * np.uint8(255))
        if not extra or not self._merged_has_alpha():
            return colors.picture(color)
        if self.psd.color_mode != ColorMode.LAB:
            color = [_without_white(plane, extra[0]) for plane in color]
        return colors.picture(color, extra[0])

    def _merged_has_alpha(self) -> bool:
        """A further channel may as well be a saved selection."""
        info = self._layer_info
        if info is not None and info.layer_count:
            return bool(info.layer_count < 0)
        return not any(self.psd.image_resources.get_data(Resource.ALPHA_IDENTIFIERS, [])[:1])


@dataclass(frozen=True)
class Subject:
    """The layer that is being converted."""

    document: Document
    layer: Layer
    id: str
    shown: bool

    def report(self, feature: str) -> None:
        self.document.draft.report(self.id, feature, self.shown)


def children_of(layer: Layer) -> list[Layer]:
    return list(layer) if isinstance(layer, Group) else []


def mixes_colors(layer: Layer) -> bool:
    plain = (BlendMode.NORMAL, BlendMode.PASS_THROUGH, BlendMode.DISSOLVE)
    return isinstance(layer, AdjustmentLayer) or layer.blend_mode not in plain


def _stated_layers(data: bytes) -> int:
    """Ahead of psd-tools, which would parse them all before it told. A group counts twice, for its two ends."""
    file, long = io.BytesIO(data), 8 if data[4:6] == b"\0\2" else 4

    def number(size: int) -> int:
        return int.from_bytes(file.read(size))

    file.seek(26)  # The header; then the palette and the resources.
    for _ in range(2):
        file.seek(number(4), io.SEEK_CUR)
    if not number(long):
        return 0
    if not number(long):  # Past eight bits, the layers are in a block after the global mask.
        file.seek(number(4), io.SEEK_CUR)
        while (tag := file.read(8))[4:] in (b"Mt16", b"Mt32"):
            file.seek(min(number(long), len(data)), io.SEEK_CUR)
        if tag[4:] not in (b"Lr16", b"Lr32") or not number(long):
            return 0
    return abs(int.from_bytes(file.read(2), signed=True))


def _without_white(plane: Pixels, alpha: Pixels) -> Pixels:
    """The merged picture is stored as it would look on white."""
    white = np.iinfo(plane.dtype).max
    darkness = (white - plane) * np.float32(255) / np.maximum(alpha, 1)
    return np.asarray(white + 0.5 - np.minimum(darkness, white), plane.dtype)
