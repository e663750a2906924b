"""Seeded damage to files and scenes."""

import copy
import re
import zlib

_EDGES = [0, 1, 2, 127, 128, 255, 256, 32_767, 32_768, 65_535, 2**31 - 1, 2**31, 2**32 - 1]
_NUMBERS = [0, -1, 1, 0.5, 1e-9, 1e-300, 0.999999, 3, 255, 499, 2000, 9999, 1e7, -1e7, 1e39, float("nan")]
_OTHERS = [None, True, "", "\0", "x" * 300, "none", "base", [], {}, [0, 0], [[0, 0]] * 4, {"layers": []}]


def mutate_file(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 8])):
        # Headers decide the most, so half of the damage lands there.
        at = chance.randrange(min(len(data), chance.choice([200, 10**9])) or 1)
        match chance.randrange(7):
            case 0 | 1:
                data[at : at + 1] = chance.randbytes(1)
            case 2 | 3:
                size = chance.choice([2, 4])
                edge = chance.choice(_EDGES) % 256**size
                data[at : at + size] = edge.to_bytes(size, chance.choice(["big", "little"]))
            case 4:
                del data[at : at + chance.choice([1, 16, 10**9])]
            case 5:
                data[at:at] = data[at : at + chance.randrange(100)] * chance.choice([1, 50])
            case 6 if numbers := list(re.finditer(rb"[0-9]+", bytes(data))):
                data[slice(*chance.choice(numbers).span())] = str(chance.choice(_NUMBERS)).encode()
    return bytes(_with_right_checksums(data) if data.startswith(b"\x89PNG") else data)


def _with_right_checksums(png):
    """Or the decoder would look no further."""
    at = 8
    while (end := at + 8 + int.from_bytes(png[at : at + 4])) + 4 <= len(png):
        png[end : end + 4] = zlib.crc32(png[at + 4 : end]).to_bytes(4)
        at = end + 4
    return png


def mutate_scene(scene, others, chance):
    """Most changes keep a value's type, so that most scenes get past validation to the engine."""
    scene = copy.deepcopy(scene)
    donors = [layer for other in others for layer in other["layers"]]
    for _ in range(chance.choice([1, 1, 2, 3])):
        places = list(_places(scene))
        holder, key = chance.choice(places)
        numbers = [place for place in places if type(place[0][place[1]]) in (int, float)]
        match chance.randrange(8):
            case 0:
                holder[key] = copy.deepcopy(chance.choice(_OTHERS))
            case 1:
                del holder[key]
            case 2 | 3 if isinstance(holder, dict):
                holder.update([copy.deepcopy(chance.choice(list(chance.choice(donors).items())))])
            case _ if numbers:
                holder, key = chance.choice(numbers)
                holder[key] = chance.choice(_NUMBERS)
    return scene


def _places(node):
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from _places(node[key])
