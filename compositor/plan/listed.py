"""Layers drawn in list order with their own pipeline state, on real depth and stencil attachments."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import floor
from typing import NamedTuple, get_args

from compositor.plan.blending import EXACTING
from compositor.plan.canvas import Canvas, Item
from compositor.plan.geometry import Rect, determinant, moved, overlap
from compositor.plan.nodes import Node
from compositor.plan.sprite import CLEAR, Look, Paint, edgeless, premultiplied
from compositor.plan.stage import Stage
from compositor.plan.steps import Draw, Param, Program, StencilFace, Tests
from compositor.scene.state import BlendComponent, BlendFactor, BlendFunc, BlendOperation, State, Stencil

_OFF = BlendFunc(color=BlendComponent(), alpha=BlendComponent())


class Turn(NamedTuple):
    """One layer's state as the device takes it."""

    state: State
    tests: Tests
    reference: int
    scissor: Rect | None

    @property
    def cutoff(self) -> float:
        return -1 if self.state.alpha_cutoff is None else self.state.alpha_cutoff

    def applied(self, draws: list[Draw]) -> Iterator[Draw]:
        for draw in draws:
            if self.scissor and (scissor := overlap(self.scissor, draw.scissor or self.scissor)):
                draw.scissor, draw.stencil_reference = scissor, self.reference
                yield draw


def has_state(nodes: Sequence[Node]) -> bool:
    return any(node.layer.state for node in nodes)


def begin_turn(canvas: Canvas, node: Node) -> Turn:
    state = node.layer.state or State()
    if state.clear:
        canvas.clear_depth(state.clear.depth, state.clear.stencil)
    stencil = (state.stencil_back if determinant(node.frame) < 0 else None) or state.stencil or Stencil()
    face = StencilFace(stencil.compare, stencil.fail, stencil.depth_fail, stencil.pass_)
    write_mask = stencil.write_mask
    if not (stencil.read_mask or write_mask):  # wgpu would turn the test off, though it can still fail.
        face, write_mask = StencilFace(stencil.compare, "keep", "keep", "keep"), 255
    tests = Tests(state.depth_test, state.depth_write, face, stencil.read_mask, write_mask)
    return Turn(state, tests, stencil.ref, _scissor(canvas.stage, state, canvas.surface.rect))


def fragments_of(item: Item, turn: Turn) -> Item:
    """With no alpha test, even the clear parts of a sprite are fragments."""
    return Item(item.sprite.but(cutters=()), item.mode) if turn.state.alpha_cutoff is None else item


def listed(layers: Sequence[tuple[Node, list[Item]]], rect: Rect) -> Item:
    """A layer that has a picture is one item, at its depth."""
    items = [item for _, own in layers for item in own]
    roundings = sum(item.roundings for item in items)
    exacting = any(item.exacting or item.mode in EXACTING for item in items)
    return Item(
        edgeless(Paint.SOLID, rect),
        paint=partial(_paint, layers),
        roundings=roundings,
        exacting=exacting,
        has_state=True,
    )


def _paint(layers: Sequence[tuple[Node, list[Item]]], canvas: Canvas) -> None:
    outer = canvas.depth
    canvas.use_depth("depth24plus-stencil8")
    own = canvas.depth
    for node, items in layers:
        turn = begin_turn(canvas, node)
        if node.layer.kind != "adjust" and node.layer.blend != "pass-through" and not node.layer.knockout:
            for item in items:
                _draw(canvas, fragments_of(item, turn), turn)
            continue
        canvas.share_depth(None)
        for item in items:
            canvas.paint(item)
        canvas.share_depth(own)
    canvas.share_depth(outer)


def _draw(canvas: Canvas, item: Item, turn: Turn) -> None:
    state = turn.state
    params: dict[str, Param] = {"cutoffs": (turn.cutoff,)}
    if state.blend_func:
        func = state.blend_func if isinstance(state.blend_func, BlendFunc) else _OFF
        item = Item(item.sprite, "blend-func")
        params |= {"color_func": _equation(func.color), "alpha_func": _equation(func.alpha)}
        params["blend_constant"] = premultiplied(func.constant) if func.constant else CLEAR
    program = Program("sprite", "with_depth", tests=turn.tests, color_write=state.color_write)
    draws = canvas.blended(item, program, Look({"ALPHA_TEST": True}, params=params))
    canvas.add(turn.applied(draws))


def _equation(component: BlendComponent) -> tuple[int, int, int]:
    factor = get_args(BlendFactor).index
    return (
        factor(component.src_factor),
        factor(component.dst_factor),
        get_args(BlendOperation).index(component.operation),
    )


def _scissor(stage: Stage, state: State, rect: Rect) -> Rect | None:
    if state.scissor is None:
        return rect
    x, y, width, height = state.scissor
    (left, top), (right, bottom) = moved(stage.to_output, [(x, y), (x + width, y + height)])
    return overlap(rect, (floor(left + 0.5), floor(top + 0.5), floor(right + 0.5), floor(bottom + 0.5)))
