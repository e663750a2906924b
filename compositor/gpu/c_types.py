"""Spares a second of every start.

wgpu names its C types to cffi as text, such as "WGPUColor *". For each new one, cffi has pycparser read all of
the header's type names again, which takes 50 ms. A pointer to a known type, or an array of one, needs no parser.
"""

import re

from cffi import model
from wgpu.backends.wgpu_native._ffi import ffi

_SIMPLE = re.compile(r"(\w+) *(?:(\*)|\[(\d*)\])")

parse_slowly = ffi._parser.parse_type


def parse_type(text: str) -> object:
    match = _SIMPLE.fullmatch(text)
    if not (match and (known := ffi._parser._declarations.get(f"typedef {match[1]}"))):
        return parse_slowly(text)
    return (
        model.PointerType(*known)
        if match[2]
        else model.ArrayType(known[0], int(match[3]) if match[3] else None)
    )


def install() -> None:
    ffi._parser.parse_type = parse_type
