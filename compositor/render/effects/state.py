"""Layers drawn in list order with their own pipeline state.

The kernels make each layer's fragments, with their depths and after the alpha test. The rasteriser puts those through
real depth and stencil attachments, and says which passed. So blending stays in f32, in any mode.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.devices.gates import BITS, Clear, Gates, Tests, Triangles
from compositor.devices.protocol import OutOfRoom
from compositor.render.display_list.builder import Builder, Node
from compositor.render.display_list.draws import CLEAR, Draw, Entry, premultiplied
from compositor.render.display_list.levels import Levels, quads
from compositor.render.display_list.lists import Offscreen, Rastered
from compositor.render.display_list.packing import LONGEST_SIDE, side_by_side
from compositor.render.layout.geometry import Floats, as_matrix, as_rect, moved, nearest_whole
from compositor.scene.state import BlendComponent, BlendFunc, State, Stencil
from compositor.scene.values import Rgba
from compositor.util.rects import Rect, overlap, size_of

_NO_STATE, _NO_STENCIL = State(), Stencil()
_OFF = BlendFunc(color=BlendComponent(), alpha=BlendComponent())
_TERMS = "src", "src-alpha", "dst", "dst-alpha"
_OPERATIONS = {
    "add": (1, 1, 0, 0),
    "subtract": (1, -1, 0, 0),
    "reverse-subtract": (-1, 1, 0, 0),
    "min": (0, 0, 1, 0),
    "max": (0, 0, 0, 1),
}


class Gate(NamedTuple):
    texture: Offscreen
    bit: int


def gates_of(builder: Builder, layers: Sequence[tuple[Node, Draw | None]], rect: Rect) -> dict[Node, Gate]:
    """For the layers that can write colour somewhere."""
    shown = {node: each for node, draw in layers if draw and (each := _fragments(node, draw, rect))}
    if not shown:
        return {}
    atlas, places = side_by_side(list(shown.values()))
    if max(size_of(atlas.rect)) > LONGEST_SIDE:
        raise OutOfRoom
    shifts, levels = dict(zip(shown, places, strict=True)), Levels(rect)
    commands, bits = list[tuple[int, Triangles | Clear]](), dict[Node, int]()
    for node, _ in layers:
        state = node.layer.state or _NO_STATE
        if state.clear:
            level = levels.take(rect)
            commands.append((level, Clear(level // BITS, state.clear.depth, state.clear.stencil)))
        if node in shown:
            bounds, (x, y, *_) = shown[node].bounds, shifts[node]
            bits[node] = level = levels.take(bounds)
            vertices = quads(_outline(shown[node])[None], np.array([level]), (x - bounds[0], y - bounds[1]))
            vertices["depth"] = -1 if node.varies else node.layer.depth
            commands.append((level, Triangles(level // BITS, vertices, *_tests(node, state), bounds)))
    gates = Gates(rect, 1, [command for _, command in sorted(commands, key=lambda each: each[0])])
    fragments = builder.hits(atlas.draws, atlas.rect, WGSL.RECORD_FRAGMENT, WGSL.LISTS_HIDDEN)
    texture = Offscreen(rect, gates.planes, Rastered(gates, builder.offscreen_of(fragments)))
    return {
        node: Gate(texture, bit) for node, bit in bits.items() if (node.layer.state or _NO_STATE).color_write
    }


def gated(node: Node, draw: Draw, gate: Gate) -> Draw:
    state, mode = node.layer.state or _NO_STATE, draw.prims["mode"]
    if node.builder.tree.scene.antialias == "msaa" and not draw.inside:  # A prim has only one gate.
        draw = (node.group([draw.but(mode=WGSL.NORMAL)]) or draw).but(mode=mode)
    func = _OFF if state.blend_func == "off" else state.blend_func
    equation = [Entry(WGSL.PARAMETERS, _equations(func))] if func else ()
    flags = WGSL.UNBOUNDED if state.alpha_cutoff is None else 0
    return draw.but(set_flags=flags, gate=gate.texture, gate_bit=gate.bit, blend_func=equation)


def _fragments(node: Node, draw: Draw, rect: Rect) -> Draw | None:
    state = node.layer.state or _NO_STATE
    if (bounds := overlap(draw.bounds, rect)) and state.scissor:
        x, y, width, height = state.scissor
        corners = node.placed.to_output[:2] @ [[x, x + width], [y, y + height], [1, 1]]
        bounds = overlap(bounds, as_rect(nearest_whole(corners.T.ravel()).astype(np.int64)))
    if bounds is None:
        return None
    # With no alpha test, even the clear parts of a layer are fragments.
    flags, cutoff = (WGSL.UNBOUNDED, -1) if state.alpha_cutoff is None else (0, state.alpha_cutoff)
    return node.as_prim(draw).but(set_flags=flags, bounds=bounds, number=1, cutoff=cutoff)


def _outline(draw: Draw) -> Floats:
    """The corners of a quad that holds all its fragments."""
    prim, (left, top, right, bottom) = draw.prims[0], draw.bounds
    if prim["flags"] & (WGSL.BOUNDED | WGSL.PROJECTIVE) != WGSL.BOUNDED or draw.links.get("displacement"):
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)
    to_unit = np.array([prim["to_u"], prim["to_v"], (0, 0, 1)], float)
    pixel = np.hypot(to_unit[:2, 0], to_unit[:2, 1])
    return moved(np.linalg.inv(to_unit) @ as_matrix((*1 + 2 * pixel, *-pixel))).T


def _tests(node: Node, state: State) -> tuple[Tests, int]:
    stencil = (state.stencil_back if np.linalg.det(node.quad) < 0 else None) or state.stencil or _NO_STENCIL
    face, write_mask = (stencil.compare, stencil.fail, stencil.depth_fail, stencil.pass_), stencil.write_mask
    if not (stencil.read_mask or write_mask):  # wgpu would turn the test off, though it can still fail.
        face, write_mask = (stencil.compare, "keep", "keep", "keep"), 255
    return Tests(state.depth_test, state.depth_write, face, stencil.read_mask, write_mask), stencil.ref


def _equations(func: BlendFunc) -> list[float]:
    """As `by_blend_func` in wgsl/lib/composite.wgsl takes them."""
    constant = premultiplied(func.constant) if func.constant else CLEAR
    return [
        value
        for part, is_alpha in ((func.color, False), (func.alpha, True))
        for values in (
            *(_factor(name, constant, is_alpha) for name in (part.src_factor, part.dst_factor)),
            _OPERATIONS[part.operation],
        )
        for value in values
    ]


def _factor(name: str, constant: Rgba, is_alpha: bool) -> list[float]:
    term, sign = name.removeprefix("one-minus-"), -1 if name.startswith("one-minus-") else 1
    saturated = term == "src-alpha-saturated"
    one = sign < 0 or term == "one" or (saturated and is_alpha)
    rest = [one + sign * value * (term == "constant") for value in constant]
    return [*(sign * (term == each) for each in _TERMS), *rest, saturated and not is_alpha, 0, 0, 0]
