"""All that the engine can tell of one picture's labelled layers."""

from functools import cached_property

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.devices.protocol import Texels
from compositor.render.picking.excerpt import Excerpt
from compositor.render.picking.keypoints import Keypoints
from compositor.render.picking.silhouettes import silhouettes_of
from compositor.render.picking.subjects import subjects_of


class Labelling:
    """It draws a `picture` too, if it is given one: see `silhouettes_of`."""

    def __init__(self, excerpt: Excerpt, with_depth: bool, picture: Texels | None) -> None:
        self._excerpt, content = excerpt, excerpt.in_view.content
        self.size, self.tree = excerpt.in_view.rect[2:], content.tree
        varies = with_depth and any(map(excerpt.roots.__contains__, content.varying))
        self.subjects = list(subjects_of(excerpt, every_root=with_depth and not varies))
        self.visible, self.whole = silhouettes_of(excerpt, self.subjects, picture)
        self.depth_map = excerpt.hit_map(WGSL.RECORD_DEPTH).view(np.float32) if varies else None
        """That of each pixel's owner. If there is none, `depth_of` the subjects makes it up."""

    def depth_of(self, at: int) -> float | None:
        """Of one of the scene's own layers. Any other has that of its outermost group."""
        depths = self._excerpt.in_view.content.depth
        return depths.item(self.tree.bases.get(at, at)) if at in self._excerpt.roots else None

    @cached_property
    def keypoints(self) -> Keypoints:
        return Keypoints(self._excerpt)

    @property
    def keypoint_names(self) -> list[str]:
        """As they are written, those of hidden layers too."""
        layers = self._excerpt.layers() if self.tree.having("keypoints") else ()
        return [name for at in layers for name in self.tree.layers[at].keypoints or ()]
