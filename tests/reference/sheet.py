"""What the model passes around: pictures, with what can be picked in them."""

from dataclasses import dataclass, replace

import numpy as np

from tests.reference.placement import Placed


@dataclass(frozen=True)
class Mark:
    """Where one layer can be hit."""

    node: Placed | None
    alpha: np.ndarray
    source_px: np.ndarray
    doubt: np.ndarray
    depth: np.ndarray | float = 1.0

    @classmethod
    def doubting(cls, where):
        return cls(None, np.zeros(where.shape), np.zeros((*where.shape, 2)), where)

    def times(self, share, doubt=False):
        doubt = (self.doubt & ((share > 0) | doubt)) | (doubt & (self.alpha > 0))
        return replace(self, alpha=self.alpha * share, doubt=doubt)


@dataclass(frozen=True)
class Sheet:
    rgba: np.ndarray
    """Premultiplied, in the blend space."""
    doubt: np.ndarray
    """Where accuracy is not promised."""
    marks: tuple[Mark, ...] = ()
    """In the order of drawing."""

    @property
    def alpha(self):
        return self.rgba[..., 3]

    def times(self, share, doubt=False):
        marks = tuple(mark.times(share, doubt) for mark in self.marks)
        doubt = (self.doubt & ((share > 0) | doubt)) | (doubt & (self.alpha > 0))
        return Sheet(self.rgba * share[..., None], doubt, marks)

    def where(self, chosen, drawn):
        """`drawn`, which is this sheet with more on it, in some pixels only."""
        kept = len(self.marks)
        marks = [
            replace(old, alpha=np.where(chosen, new.alpha, old.alpha), doubt=old.doubt | (new.doubt & chosen))
            for old, new in zip(self.marks, drawn.marks[:kept], strict=True)
        ]
        marks += [mark.times(chosen) for mark in drawn.marks[kept:]]
        rgba = np.where(chosen[..., None], drawn.rgba, self.rgba)
        return Sheet(rgba, np.where(chosen, drawn.doubt, self.doubt), tuple(marks))

    def doubting(self, where):
        return Sheet(self.rgba, self.doubt | where, (*self.marks, Mark.doubting(where)))
