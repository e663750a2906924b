"""Whether Photoshop blended a document's text with a gamma. It is a preference, which only the merged picture shows."""

from collections.abc import Callable

import numpy as np
from psd_tools import PSDImage
from psd_tools.api.layers import Layer
from psd_tools.constants import ColorMode

from compositor.layered.draft import Draft
from compositor.layered.psd.channels import ALPHA, Box, has_channel, merged_planes, stored_box
from compositor.util.pixels import Pixels

# Photoshop's default setting, 1.45, acts as this power of the stored values.
_GAMMA = 1.53
_MOST_LAYERS = 16


def text_gamma(psd: PSDImage, plane: Callable[[Layer, int, Box], Pixels], draft: Draft) -> float:
    if psd.color_mode != ColorMode.RGB or psd.depth == 32:
        return 1
    texts = [
        each
        for each in psd.descendants()
        if each.kind == "type" and each.is_visible() and has_channel(each, ALPHA)
    ]
    if not texts or not psd.has_preview():
        return _GAMMA
    draft.spend(psd.width * psd.height)
    merged, misfits = np.dstack(merged_planes(psd, 3)[:3]), np.zeros(2)
    for layer in texts[:_MOST_LAYERS]:
        box = stored_box(layer)
        seen = merged[max(box.top, 0) : box.bottom, max(box.left, 0) : box.right]
        if not box.area or seen.shape[1::-1] != box.size:
            continue
        alpha = plane(layer, ALPHA, box)
        edges, paper, ink = (alpha > 64) & (alpha < 192), alpha == 0, alpha >= max(alpha.max() - 4, 192)
        if edges.any() and paper.any() and ink.any():
            ends, share = [np.median(seen[where], axis=0) for where in (paper, ink)], alpha[edges, None] / 255
            for at, power in enumerate((1, _GAMMA)):
                mixed = (ends[0] ** power * (1 - share) + ends[1] ** power * share) ** (1 / power)
                misfits[at] += abs(np.median(seen[edges] - mixed, axis=0)).sum()
    return 1 if misfits[0] + 1 < misfits[1] else _GAMMA  # The default, unless it is a level worse.
