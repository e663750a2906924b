"""Photoshop documents as scenes. psd-tools parses the file; what it means for the picture is decided here."""

import logging

from compositor.layered.psd.scene import read_psd

# It remarks on every block that it does not know. Only a host that set up logging hears it.
logging.getLogger("psd_tools").addHandler(logging.NullHandler())

__all__ = ["read_psd"]
