"""The fragment tests and the blend unit, after the WebGPU specification."""

import operator

import numpy as np

from tests.reference.color import parse, premultiply

COMPARISONS = {
    "never": lambda new, old: np.zeros_like(old, bool),
    "less": operator.lt,
    "equal": operator.eq,
    "less-equal": operator.le,
    "greater": operator.gt,
    "not-equal": operator.ne,
    "greater-equal": operator.ge,
    "always": lambda new, old: np.ones_like(old, bool),
}
STENCIL_OPERATIONS = {
    "keep": lambda old, ref: old,
    "zero": lambda old, ref: 0,
    "replace": lambda old, ref: ref,
    "invert": lambda old, ref: 255 - old,
    "increment-clamp": lambda old, ref: np.minimum(old + 1, 255),
    "decrement-clamp": lambda old, ref: np.maximum(old - 1, 0),
    "increment-wrap": lambda old, ref: (old + 1) % 256,
    "decrement-wrap": lambda old, ref: (old - 1) % 256,
}
BLEND_OPERATIONS = ("add", "subtract", "reverse-subtract", "min", "max")


class Attachments:
    def __init__(self, shape):
        self.depth = np.ones(shape)
        self.stencil = np.zeros(shape, int)

    def clear(self, state):
        for name, value in state.get("clear", {}).items():
            getattr(self, name)[:] = value

    def test(self, state, fragments, depth, mirrored):
        """Which fragments pass. The attachments change as they do."""
        face = (state.get("stencil_back") if mirrored else None) or state.get("stencil", {})
        ref, readable, writable = face.get("ref", 0), face.get("read_mask", 255), face.get("write_mask", 255)
        old = self.stencil
        stencil_ok = COMPARISONS[face.get("compare", "always")](ref & readable, old & readable)
        depth_ok = COMPARISONS[state.get("depth_test", "always")](depth, self.depth)
        outcomes = {"fail": ~stencil_ok, "depth_fail": stencil_ok & ~depth_ok, "pass": stencil_ok & depth_ok}
        for outcome, where in outcomes.items():
            new = STENCIL_OPERATIONS[face.get(outcome, "keep")](old, ref)
            self.stencil = np.where(fragments & where, (new & writable) | (old & ~writable), self.stencil)
        passed = fragments & outcomes["pass"]
        if state.get("depth_write", True):
            self.depth = np.where(passed, depth, self.depth)
        return passed


def blend_func(given, backdrop, source):
    if given == "off":
        return source
    source_alpha, backdrop_alpha = source[..., 3:], backdrop[..., 3:]
    saturated = np.minimum(source_alpha, 1 - backdrop_alpha) * [1, 1, 1, 0] + [0, 0, 0, 1]
    factors = {
        "zero": 0, "one": 1, "src": source, "src-alpha": source_alpha, "dst": backdrop,
        "dst-alpha": backdrop_alpha, "src-alpha-saturated": saturated,
        "constant": premultiply(parse(given.get("constant", "transparent"))),
    }  # fmt: skip
    factors |= {f"one-minus-{name}": 1 - value for name, value in factors.items()}

    def component(part):
        s, b = (
            source * factors[part.get("src_factor", "one")],
            backdrop * factors[part.get("dst_factor", "zero")],
        )
        results = s + b, s - b, b - s, np.minimum(source, backdrop), np.maximum(source, backdrop)
        return results[BLEND_OPERATIONS.index(part.get("operation", "add"))]

    return np.dstack([component(given["color"])[..., :3], component(given["alpha"])[..., 3]]).clip(0, 1)
