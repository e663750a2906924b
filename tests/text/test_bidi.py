"""Against Unicode's own conformance files. With --long, all of their cases run."""

import time
import timeit
import unicodedata
from functools import partial
from pathlib import Path

import pytest

from compositor.text.bidi import embedding_levels

# One character of each class.
CLASSES = {
    unicodedata.bidirectional(character): character
    for character in "aאا1+$\u0661,\u0301\xad\u2029\t !\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
}
# A leading mark sets the paragraph's direction and changes nothing else.
MARKS = "\u200e", "\u200f", ""


def lines_of(name):
    path = Path("/usr/share/unicode") / name
    if not path.exists():
        pytest.skip(f"needs {name}, from Debian's unicode-data")
    return [line for line in path.read_text("utf-8").splitlines() if line and line[0] != "#"]


def agrees(mark, text, expected):
    levels = embedding_levels(mark + text)[0][len(mark) :]
    return all(wanted in ("x", str(level)) for level, wanted in zip(levels, expected, strict=True))


def test_characters_and_brackets(long):
    lines = lines_of("BidiCharacterTest.txt")
    for line in lines if long else lines[:200] + lines[200::29]:
        codes, direction, _, levels, _ = line.split(";")
        assert agrees(
            MARKS[int(direction)], "".join(chr(int(code, 16)) for code in codes.split()), levels.split()
        ), line


def test_every_short_sequence_of_classes(long):
    lines = lines_of("BidiTest.txt")
    for number, line in enumerate(lines):
        if line.startswith("@Levels:"):
            levels = line.split()[1:]
        elif line[0] != "@" and (long or number % 101 == 0 or number > len(lines) - 500):
            names, directions = line.split(";")
            for bit, mark in zip((2, 4, 1), MARKS, strict=True):
                if int(directions) & bit:
                    assert agrees(mark, "".join(CLASSES[name] for name in names.split()), levels), (line, bit)


@pytest.mark.parametrize("unit", ["\u2068", "(א)", "$", "()", "\u2067a\u2069", "(\u0301"])
def test_the_time_is_linear(unit):
    def cost(length):
        levels = partial(embedding_levels, "א" + unit * (length // len(unit)))
        return min(timeit.repeat(levels, timer=time.process_time, repeat=3, number=1))

    assert cost(20_000) < 40 * max(cost(2000), 0.001)
