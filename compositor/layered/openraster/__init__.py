"""OpenRaster (openraster.org): a zip of PNGs and their order, which Krita, GIMP and MyPaint share."""

from compositor.layered.openraster.read import STACK, read_openraster
from compositor.layered.openraster.write import write_openraster

__all__ = ["STACK", "read_openraster", "write_openraster"]
