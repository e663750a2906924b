"""Many pictures of one template: what they share is laid out once, and drawn once."""

from compositor.render.prepared.bound import Bound
from compositor.render.prepared.template import Prepared, bind_once

__all__ = ["Bound", "Prepared", "bind_once"]
