"""A layer's blending options."""

from itertools import accumulate

from psd_tools.api.layers import AdjustmentLayer, Layer
from psd_tools.constants import BlendMode, Tag

from compositor.layered.draft import Fields
from compositor.layered.psd.descriptors import block
from compositor.layered.psd.document import Subject, children_of, mixes_colors

_EVERY_LEVEL = (0, 65535)


def blend_name(mode: BlendMode) -> str:
    return mode.name.lower().replace("_", "-")


def fraction(level: int) -> float:
    return round(level / 255, 5)


def is_self_contained(group: Layer, keeps_adjustments: bool = False) -> bool:
    """Whether its children look the same by themselves as straight on what is behind the group."""
    return all(
        child.low_level.clipping
        or (
            not block(child, Tag.KNOCKOUT_SETTING)
            and not _sees_behind(child)
            and (
                is_self_contained(child, keeps_adjustments)
                if child.blend_mode == BlendMode.PASS_THROUGH
                else not mixes_colors(child) or (keeps_adjustments and isinstance(child, AdjustmentLayer))
            )
        )
        for child in children_of(group)
        if child.visible
    )


def _sees_behind(layer: Layer) -> bool:
    ranges = layer.low_level.blending_ranges
    channels = [ranges.composite_ranges or [], *(ranges.channel_ranges or [])]
    return bool(
        any(tuple(levels) != _EVERY_LEVEL for channel in channels for levels in channel[1:])
        or block(layer, Tag.CHANNEL_BLENDING_RESTRICTIONS_SETTING)
        or any(getattr(effect, "blend_mode", None) != BlendMode.NORMAL for effect in layer.effects.active)
    )


def blending_options(subject: Subject) -> Fields:
    layer, ranges, colors = subject.layer, subject.layer.low_level.blending_ranges, subject.document.colors
    fields: Fields = {}
    names = ("gray", "gray") if colors.channels == 1 else ("gray", "red", "green", "blue")
    for at, pair in enumerate(
        [ranges.composite_ranges or [], *(ranges.channel_ranges or [])][: 1 + colors.channels]
    ):
        sides = {
            side: _levels(levels)
            for side, levels in zip(("this", "behind"), pair, strict=False)
            if tuple(levels) != _EVERY_LEVEL
        }
        if sides:
            fields.setdefault("blend_if", []).append({"channel": names[at % len(names)], **sides})
    if spared := block(layer, Tag.CHANNEL_BLENDING_RESTRICTIONS_SETTING):
        kept = [0 if colors.channels == 1 else at for at in range(3)]
        fields["channels"] = [
            name for at, name in zip(kept, ("red", "green", "blue"), strict=True) if at not in spared
        ]
    if colors.foreign and (fields or mixes_colors(layer)):
        what = (
            "blending options"
            if fields
            else "adjustment"
            if layer.blend_mode == BlendMode.NORMAL
            else blend_name(layer.blend_mode)
        )
        subject.report(f"{what} in {colors.foreign}")
    return fields


def _levels(sliders: tuple[int, int]) -> list[int]:
    """Each slider can be split in two, and has a byte for each half."""
    return list(accumulate((half for slider in sliders for half in divmod(slider, 256)), max))
