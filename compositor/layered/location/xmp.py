"""The properties of XMP that tell a place. It is searched and not parsed, since a broken packet tells as much."""

import hashlib
import re
from collections.abc import Callable, Iterator
from itertools import groupby

from compositor.util.watch import checkpoint

Clean = Callable[[bytes], bytes]
"""Gives the same text, as long as before, with the pictures in it cleaned."""

_PREFIX = rb"(?:[\w.\x80-\xfe-]{1,200}+:)?"  # A file may bind a namespace to any, or to none.
PLACE = rb"(?:(?i:gps[\w-]*|\w*(?:latitude|longt?itude)\w*|lat|lon|long|lng)|\w+(?:Lat|Lon))"
_RDF = re.compile(rb"<(/?)%bRDF(?=[\s>])" % _PREFIX)
_NAME = rb"(?!xmlns:)%b(?=[\w-]{3,60}+[\s/>=])%b" % (_PREFIX, PLACE)
_VALUE = rb"""\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+')"""
_PROPERTY = re.compile(rb"\s%b%b|<(%b)(?:\s++[^\s=<>]++%b)*+\s*+(/?)>" % (_NAME, _VALUE, _NAME, _VALUE))
_TEXT = re.compile(rb"[^\0-\x08\xff]*")
# A JPEG's segment with a part of a long packet: its length, the packet's hash, and the part's place in it.
_EXTENSION = re.compile(rb"\xff\xe1(..)http://ns\.adobe\.com/xmp/extension/\0(.{32})....(....)", re.DOTALL)


def blank_xmp(file: bytearray, clean: Clean) -> None:
    _blank_extended(file, clean)
    _blank_packets(file, clean)
    # Nothing that is drawn depends on a packet in UTF-16 or UTF-32, so all of it goes.
    for width in 2, 4:
        for first in range(width) if bytes(width - 1).join([b"R", b"D", b"F"]) in file else ():
            for start, end in _packets(bytes(file[first::width])):
                file[first + start * width : first + end * width : width] = b" " * (end - start)


def _blank_extended(file: bytearray, clean: Clean) -> None:
    """A property may lie across two of its parts."""
    found = sorted(_EXTENSION.finditer(bytes(file)), key=lambda part: part.group(2, 3))
    for digest, parts in groupby(found, lambda part: part[2]):
        spans = [slice(part.end(), part.start(1) + int.from_bytes(part[1])) for part in parts]
        packet = bytearray(before := b"".join(file[span] for span in spans))
        _blank_packets(packet, clean)
        if packet != before:
            at = 0
            for span in spans:
                file[span] = packet[at : (at := at + len(file[span]))]
            renewed = hashlib.md5(packet, usedforsecurity=False).hexdigest().upper()
            file[:] = file.replace(digest, renewed.encode())


def _blank_packets(file: bytearray, clean: Clean) -> None:
    data = bytes(file)
    for start, end in _packets(data):
        file[start:end] = clean(data[start:end])
        while found := _PROPERTY.search(data, start, end):
            checkpoint()
            start = found.end()
            if found[1] and not found[2]:  # Its value is all that it holds, up to its end tag.
                end_tag = re.compile(rb"</%b\s*>|(?=[\0-\x08\xff])" % re.escape(found[1]))
                start = rest.end() if (rest := end_tag.search(data, start, end)) else end
            file[found.start() : start] = b" " * (start - found.start())


def _packets(data: bytes) -> Iterator[tuple[int, int]]:
    """The start and end of each `RDF` element. One that was cut off lasts as long as its text."""
    tags = [*_RDF.finditer(data)] if b"RDF" in data else []
    for tag, after in zip(tags, [*tags[1:], None], strict=False):
        if tag[1]:
            continue
        if after and after[1]:
            yield tag.start(), after.end() + data.startswith(b">", after.end())
        elif text := _TEXT.match(data, tag.start(), after.start() if after else len(data)):
            yield text.span()
