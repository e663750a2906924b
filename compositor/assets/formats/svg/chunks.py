"""Sees to it that resvg can set a text that mixes fonts or scripts.

It shapes a whole chunk (text up to the next `x` or `y`) in the first span's font, with one script for each direction.
Then it swaps in each later span's glyphs one for one, which garbles a ligature or a letter of several glyphs.
"""

import unicodedata
from collections.abc import Callable
from itertools import groupby, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

import uharfbuzz as hb
from fontTools.unicodedata import script, script_horizontal_direction

from compositor.assets.formats.svg.instances import Instance
from compositor.assets.formats.svg.limits import not_drawn
from compositor.assets.formats.svg.tree import numbers_in

RIGHT_TO_LEFT = "\u202b"
_NO_SCRIPT = ("Zyyy", "Zinh", "Zzzz")
_HEBREW = "\u0590"
"""The scripts before it in Unicode can be shaped as any other."""


class _Character(NamedTuple):
    text: str
    family: str
    starts: Element | None
    """The element whose position it takes."""


def keep_glyphs(text: Element, instances: dict[str, Instance]) -> None:
    """Puts an unseen span first, in the font and script that would be garbled. If that fails, it refuses."""
    characters: list[_Character] = []
    # A direction mark may have no font.
    _collect(text, characters, next(filter(None, (each.get("font-family") for each in text.iter())), ""))
    counts_characters = any(map(is_placed_singly, text.iter()))
    starts = [at for at, each in enumerate(characters) if each.starts is not None or not at]
    for start, end in pairwise([*starts, len(characters)]):
        chunk = characters[start:end]
        if not (garbled := _garbled(chunk, instances)):
            continue
        letter = garbled.text * (unicodedata.bidirectional(garbled.text) == "L")
        lead = [_Character(each, garbled.family, None) for each in f"{letter}\u200b"]
        if counts_characters or _garbled(lead + chunk, instances):
            words = "".join(each.text for each in chunk).strip(f" {RIGHT_TO_LEFT}")[:40]
            raise not_drawn(
                f"a mixture of fonts or scripts in {words!r}",
                "give each part a text element of its own, or turn the text into paths",
            )
        parent = text if chunk[0].starts is None else chunk[0].starts
        unseen = {"font-size": "0.001", "letter-spacing": "0", "visibility": "hidden"}
        parent.insert(0, span := Element("tspan", unseen | {"font-family": garbled.family}))
        span.text, span.tail, parent.text = f"{letter}\u200b", parent.text, None


def is_placed_singly(element: Element) -> bool:
    return any(len(numbers_in(element.get(name, ""))) > 1 for name in ("x", "y", "dx", "dy", "rotate"))


def _collect(element: Element, characters: list[_Character], family: str) -> None:
    first = len(characters)
    for words, child in [(element.text, None), *((child.tail, child) for child in element)]:
        if child is not None:
            _collect(child, characters, family)
        characters += [_Character(each, element.get("font-family", family), None) for each in words or ""]
    placed = max(element.tag == "textPath", *(len(numbers_in(element.get(name, ""))) for name in "xy"))
    for at in range(first, min(first + placed, len(characters))):
        if characters[at].starts is None:
            characters[at] = characters[at]._replace(starts=element)


def _garbled(chunk: list[_Character], instances: dict[str, Instance]) -> _Character | None:
    """The first that would be wrong."""
    text, families = "".join(each.text for each in chunk), {each.family for each in chunk}
    if len(families) < 2 and (max(text) < _HEBREW or "" in families):
        return None
    shaped = {each: _clusters(text, instances[each], script_horizontal_direction) for each in families}
    proper = {each: _clusters(text, instances[each], str) for each in families if max(text) >= _HEBREW}
    first = shaped[chunk[0].family]
    for at, character in enumerate(chunk):
        own = shaped[character.family]
        needs_script = character.text >= _HEBREW and character.text.isalpha()
        if needs_script and own.get(at) != proper[character.family].get(at):
            return character
        before = chunk[max(at - 1, 0)].family
        if before != character.family and not (at in own and at in first and at in shaped[before]):
            return character
        for one, other in ((own, first), (first, own)) if own is not first else ():
            end, glyphs = one.get(at, (at, []))
            is_alike = end <= at + 1 or (at in other and other[at][0] == end)
            # It counts bytes for glyphs, which is right for a ligature of ASCII letters in only one of the fonts.
            is_apart = text[at:end].isascii() and all(each in other for each in range(at, end))
            if len(glyphs) > 1 or not (is_alike or is_apart):
                return character
    return None


def _clusters(
    text: str, instance: Instance, part_by: Callable[[str], str]
) -> dict[int, tuple[int, list[tuple[int, int, int]]]]:
    """By where each starts: where it ends, and its glyphs with their offsets."""
    scripts = list(map(script, text))
    last = next((each for each in scripts if each not in _NO_SCRIPT), "Latn")
    parts = [part_by(last := last if each in _NO_SCRIPT else each) for each in scripts]
    font, start, glyphs = hb.Font(instance.face), 0, dict[int, list[tuple[int, int, int]]]()
    embedded = text.find(RIGHT_TO_LEFT)  # Where `direction: rtl` starts, so does another run.
    for _, part in groupby(enumerate(parts), lambda each: (each[0] < embedded, each[1])):
        buffer, length = hb.Buffer(), len(list(part))
        buffer.add_str(text[start : start + length])
        buffer.guess_segment_properties()
        buffer.invisible_glyph = 1  # Or a font with no space would lose direction marks.
        hb.shape(font, buffer, dict(instance.features))
        for glyph, position in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            glyphs.setdefault(start + glyph.cluster, []).append(
                (glyph.codepoint, position.x_offset, position.y_offset)
            )
        start += length
    return {at: (end, glyphs[at]) for at, end in pairwise([*sorted(glyphs), len(text)])}
