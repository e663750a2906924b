"""Frames to files."""

from compositor.encode.formats import (
    MEDIA_TYPES,
    SUFFIXES,
    Format,
    check_encodable,
    encode,
    format_named,
    format_of,
    to_grey16,
)

__all__ = [
    "MEDIA_TYPES",
    "SUFFIXES",
    "Format",
    "check_encodable",
    "encode",
    "format_named",
    "format_of",
    "to_grey16",
]
