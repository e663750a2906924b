"""Layered files, in and out: Photoshop documents, OpenRaster, and zips of a scene with its files.

Reading one takes no device. It gives an ordinary scene whose images are bytes, so every interface can use it.
"""

from compositor.layered.reading import Imported, import_file, is_layered, read_layered

__all__ = ["Imported", "import_file", "is_layered", "read_layered"]
