"""A layer's blending options."""

from psd_tools.api.layers import AdjustmentLayer, Layer
from psd_tools.constants import BlendMode, Tag

from compositor.layered.psd.descriptors import block
from compositor.layered.psd.document import Subject, children_of, mixes_colors

_EVERY_LEVEL = (0, 65535)


def blend_name(mode: BlendMode) -> str:
    return mode.name.lower().replace("_", "-")


def fraction(level: int) -> float:
    return round(level / 255, 5)


def is_self_contained(group: Layer, keeps_adjustments: bool = False) -> bool:
    """Whether its children look the same on a clear sheet as straight on what is behind the group."""
    return all(
        child.low_level.clipping
        or (
            not block(child, Tag.KNOCKOUT_SETTING)
            and (
                is_self_contained(child, keeps_adjustments)
                if child.blend_mode == BlendMode.PASS_THROUGH
                else not mixes_colors(child) or (keeps_adjustments and isinstance(child, AdjustmentLayer))
            )
        )
        for child in children_of(group)
        if child.visible
    )


def report_options(subject: Subject) -> None:
    """Those that a scene has no field for."""
    layer, ranges = subject.layer, subject.layer.low_level.blending_ranges
    channels = [ranges.composite_ranges or [], *(ranges.channel_ranges or [])]
    if any(tuple(levels) != _EVERY_LEVEL for channel in channels for levels in channel):
        subject.report("blend if")
    if block(layer, Tag.CHANNEL_BLENDING_RESTRICTIONS_SETTING):
        subject.report("blending of only some channels")
    if mixes_colors(layer) and (foreign := subject.document.colors.foreign):
        what = "adjustment" if layer.blend_mode == BlendMode.NORMAL else blend_name(layer.blend_mode)
        subject.report(f"{what} in {foreign}")
