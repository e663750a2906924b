"""Smart filters. A Gaussian blur is drawn, and the others are reported."""

import math

from psd_tools.compression import decompress
from psd_tools.constants import Compression, Tag

from compositor.layered.psd.descriptors import Descriptor
from compositor.layered.psd.document import Subject


def blur_of(subject: Subject, placed: Descriptor) -> float:
    """A sigma, in pixels of the canvas."""
    stack, sigmas = placed.get("filterFX", {}), []
    for each in stack.get("filterFXList", ()) if stack.get("enab", True) else ():
        if not each.get("enab", True):
            continue
        blending, name = each.get("blendOptions", {}), each.get("Nm", "").rstrip(".…\0")
        if each.get("filterID") != int.from_bytes(b"GsnB"):
            subject.report(f"smart filter {name}".strip())
        elif blending.get("Opct", 100) < 100 or blending.get("Md", "Nrml") not in ("Nrml", "normal"):
            subject.report("smart filter that is faded or has a blend mode")
        else:
            sigmas.append(each["Fltr"]["Rds"])
    if sigmas and stack.get("filterMaskEnable") and _is_masked(subject, placed):
        subject.report("smart filter with a mask")
    return round(math.hypot(*sigmas), 3)


def _is_masked(subject: Subject, placed: Descriptor) -> bool:
    blocks = subject.document.psd.tagged_blocks
    caches = [
        blocks.get_data(tag) for tag in (Tag.FILTER_EFFECTS1, Tag.FILTER_EFFECTS2) if blocks and tag in blocks
    ]
    for each in (each for cache in caches for each in cache):
        if each.uuid == placed.get("placed", "").rstrip("\0") and each.extra and each.extra.is_written:
            top, left, bottom, right = each.extra.rectangle
            subject.document.draft.spend(max(right - left, 0) * max(bottom - top, 0))
            packing = Compression(each.extra.compression)
            return bool(
                decompress(each.extra.data, packing, right - left, bottom - top, each.depth, 2).strip(b"\xff")
            )
    return False
