"""A slow, plain float64 model of what a scene looks like. It shares no code with the product.

Scenes are dicts whose images are NumPy arrays, and whose colours are CSS names or hex. Every layer is
worked out at every pixel. Beside each result comes a mask of the pixels where the accuracy promise does not
hold: geometric edges, and the thresholds of step-like modes. Text, `warp` and `dissolve` are not modelled.
A depth that varies under a lens or a camera has models of its own, in `optics`.
"""

from tests.reference.picture import Picture, render

__all__ = ["Picture", "render"]
