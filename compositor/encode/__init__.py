"""Frames to files."""

from compositor.encode.animation import encode_animation
from compositor.encode.formats import (
    ANIMATIONS,
    MEDIA_TYPES,
    ONLY_ANIMATIONS,
    SUFFIXES,
    Format,
    check_encodable,
    encode,
    format_named,
    format_of,
    to_grey16,
)

__all__ = [
    "ANIMATIONS",
    "MEDIA_TYPES",
    "ONLY_ANIMATIONS",
    "SUFFIXES",
    "Format",
    "check_encodable",
    "encode",
    "encode_animation",
    "format_named",
    "format_of",
    "to_grey16",
]
