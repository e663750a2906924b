"""The Unicode bidirectional algorithm, UAX #9, whose rules the comments name. It takes linear time."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

_ISOLATES = {"LRI", "RLI", "FSI"}
_EMBEDDINGS = {"LRE", "RLE", "LRO", "RLO"}
_REMOVED = {*_EMBEDDINGS, "PDF", "BN"}
_BLANKS = {*_ISOLATES, *_REMOVED, "PDI", "WS"}
_MAX_LEVEL, _MAX_BRACKETS = 125, 63

# The weak and neutral rules are substitutions in a string that has a letter for each character's class.
_LETTERS = {"L": "L", "R": "R", "AL": "A", "EN": "1", "AN": "2", "ES": "+", "ET": "$", "CS": ",", "NSM": "m"}
_LETTERS |= dict.fromkeys((*_ISOLATES, "PDI"), "i")
_STRONG = str.maketrans("12", "RR")


def embedding_levels(text: str) -> tuple[list[int], int]:
    """Each character's level and the paragraph's. Odd is right to left."""
    classes = [unicodedata.bidirectional(character) or "L" for character in text]
    closers = _isolate_closers(classes)
    base = _first_strong(classes, closers, 0, len(text))
    explicit, resolved = _explicit(classes, closers, base)
    kept = [at for at, name in enumerate(classes) if name not in _REMOVED]
    levels = explicit.copy()
    for sequence, before, after in _run_sequences(kept, explicit, classes, closers, base):
        level = explicit[sequence[0]]
        start, end = ("LR"[max(level, beside) % 2] for beside in (before, after))
        letters = "".join(_LETTERS.get(resolved[at], ".") for at in sequence)
        weak = _weak(start + letters)
        brackets = _bracket_pairs([text[at] if resolved[at] == "ON" else " " for at in sequence])
        strong = _neutral(weak + end, start + letters + end, brackets, "LR"[level % 2])
        for at, letter in zip(sequence, strong[1:], strict=False):  # I1, I2
            levels[at] += letter != "R" if level % 2 else "LR".find(letter) % 3
    _reset_blanks(levels, classes, base)
    return levels, base


def _isolate_closers(classes: list[str]) -> dict[int, int]:
    """BD9: for each isolate, its PDI or else the paragraph's end."""
    closers, opened = {}, []
    for at, name in enumerate(classes):
        if name in _ISOLATES:
            opened.append(at)
        elif name == "PDI" and opened:
            closers[opened.pop()] = at
    return closers | dict.fromkeys(opened, len(classes))


def _first_strong(classes: list[str], closers: dict[int, int], at: int, end: int) -> int:
    """P2, P3"""
    while at < end and classes[at] not in ("L", "R", "AL"):
        at = closers.get(at, at) + 1
    return int(at < end and classes[at] != "L")


def _explicit(classes: list[str], closers: dict[int, int], base: int) -> tuple[list[int], list[str]]:
    """X1 to X8: the levels, and the classes after overrides."""
    stack: list[tuple[int, str | None, bool]] = [(base, None, False)]
    isolates = isolates_over = embeddings_over = 0
    levels, resolved = [], []
    for at, name in enumerate(classes):
        if name == "PDI" and isolates_over:
            isolates_over -= 1
        elif name == "PDI" and isolates:
            while not stack.pop()[2]:
                pass
            isolates, embeddings_over = isolates - 1, 0
        elif name == "PDF" and not isolates_over:
            if embeddings_over:
                embeddings_over -= 1
            elif len(stack) > 1 and not stack[-1][2]:
                stack.pop()
        level, override, _ = stack[0 if name == "B" else -1]
        levels.append(level)
        resolved.append(override or name)
        if (isolate := name in _ISOLATES) or name in _EMBEDDINGS:
            odd = _first_strong(classes, closers, at + 1, closers[at]) if name == "FSI" else name[0] == "R"
            deeper = (level + 1) | 1 if odd else (level + 2) & ~1
            if deeper <= _MAX_LEVEL and not isolates_over and not embeddings_over:
                stack.append((deeper, name[0] if name[2] == "O" else None, isolate))
                isolates += isolate
            elif isolate:
                isolates_over += 1
            elif not isolates_over:
                embeddings_over += 1
    return levels, resolved


def _run_sequences(
    kept: list[int], levels: list[int], classes: list[str], closers: dict[int, int], base: int
) -> Iterator[tuple[list[int], int, int]]:
    """X10: the runs of one level that isolates join, with the levels before and after them."""
    runs = [list(run) for _, run in groupby(kept, levels.__getitem__)]
    around = [base, *(levels[run[0]] for run in runs), base]
    waiting: dict[int, tuple[list[int], int]] = {}
    for number, run in enumerate(runs):
        sequence, before = waiting.pop(run[0], ([], around[number]))
        sequence += run
        if classes[run[-1]] in _ISOLATES:
            waiting[closers[run[-1]]] = sequence, before
            if closers[run[-1]] == len(classes):
                yield *waiting.pop(len(classes)), base
        else:
            yield sequence, before, around[number + 2]
    yield from ((sequence, before, base) for sequence, before in waiting.values())


def _weak(letters: str) -> str:
    letters = re.sub("([^m])m+", lambda found: found[1] * len(found[0]), letters)  # W1
    letters = re.sub("A[^LR]*", lambda found: found[0].replace("1", "2").replace("A", "R"), letters)  # W2, W3
    letters = re.sub("(?<=2),(?=2)", "2", re.sub("(?<=1)[+,](?=1)", "1", letters))  # W4
    letters = re.sub("[$1]+", lambda run: "1" * len(run[0]) if "1" in run[0] else run[0], letters)  # W5
    letters = re.sub("[$+,i]", ".", letters)  # W6
    return re.sub("L[^R]*", lambda found: found[0].replace("1", "L"), letters)  # W7


def _bracket_pairs(characters: list[str]) -> list[tuple[int, int]]:
    """BD16, counting from 1."""
    from fontTools.unicodedata import mirrored  # Slow to import, and most text runs one way.

    pairs: list[tuple[int, int]] = []
    opened: list[int] = []
    awaited: list[int] = []
    for at, character in enumerate(characters, 1):
        category, code = unicodedata.category(character), ord(unicodedata.normalize("NFD", character)[0])
        if category == "Ps" and (closer := mirrored(code)):
            if len(opened) == _MAX_BRACKETS:
                return []
            opened.append(at)
            awaited.append(closer)
        elif category == "Pe" and code in awaited:
            while awaited.pop() != code:
                opened.pop()
            pairs.append((opened.pop(), at))
    return sorted(pairs)


def _neutral(weak: str, original: str, brackets: list[tuple[int, int]], embedding: str) -> str:
    letters = list(weak)
    before, searched = weak[0], 0
    for left, right in brackets:  # N0
        before = (before + "".join(letters[searched:left])).rstrip(".")[-1].translate(_STRONG)
        searched = left
        if inside := "".join(letters[left:right]).translate(_STRONG).strip("."):
            for at in left, right:
                letters[at] = direction = embedding if embedding in inside else before
                while original[at := at + 1] == "m":
                    letters[at] = direction
    bracketed = "".join(letters)

    def between(found: re.Match[str]) -> str:  # N1, N2
        first, second = (bracketed[at].translate(_STRONG) for at in (found.start() - 1, found.end()))
        return (first if first == second else embedding) * len(found[0])

    return re.sub(r"\.+", between, bracketed)


def _reset_blanks(levels: list[int], classes: list[str], base: int) -> None:
    """L1. What X9 removed goes with the character before it."""
    for at, name in enumerate(classes):
        if name in _REMOVED:
            levels[at] = levels[at - 1] if at else base
    trailing = True
    for at in reversed(range(len(classes))):
        if trailing := classes[at] in ("S", "B") or (trailing and classes[at] in _BLANKS):
            levels[at] = base


def visual_order(levels: Sequence[int]) -> list[int]:
    """L2: the indices of a line's runs from left to right."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        stretches = groupby(order, key=lambda run: levels[run] >= level)
        order = [run for deep, runs in stretches for run in (reversed(list(runs)) if deep else runs)]
    return order
