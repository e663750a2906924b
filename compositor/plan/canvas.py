"""A surface while it is being painted, and the items that are painted on it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from compositor.plan.blending import MODES, hardware_factors
from compositor.plan.draws import draws_of
from compositor.plan.geometry import Rect
from compositor.plan.quads import cut_whole
from compositor.plan.sprite import CLEAR, Look, Sprite
from compositor.plan.stage import PASS_WORK, Stage
from compositor.plan.steps import Copy, Draw, Format, Pass, Program, Surface

# Four f32 as integers: OpenGL cannot draw to `rgba32float`, and few devices can blend it.
WIDE: Format = "rgba32uint"


@dataclass(slots=True, eq=False)
class Item:
    sprite: Sprite
    mode: str = "normal"
    atop: bool = False
    """Blends as though the backdrop were opaque, and keeps its alpha."""
    paint: Callable[["Canvas"], None] | None = None
    """Paints what is more than a sprite. The sprite then only says where."""
    roundings: int = 1
    """How often that may round a pixel of the canvas."""
    exacting: bool = False
    """Needs a backdrop in full precision."""
    has_state: bool = False
    """Uses depth and stencil buffers."""

    @property
    def is_plain(self) -> bool:
        return self.mode == "normal" and not self.atop and self.paint is None

    @property
    def can_laminate(self) -> bool:
        return not (self.paint or self.sprite.look.needs_backdrop)


class Canvas:
    def __init__(self, stage: Stage, surface: Surface, clear: Sequence[float] | None = CLEAR) -> None:
        self.stage, self.surface = stage, surface
        self.depth: Surface | None = None
        self._pass: Pass | None = None
        if clear is not None:
            self._open().clear = clear

    @property
    def wide(self) -> bool:
        return self.surface.format == WIDE

    @property
    def sampled(self) -> bool:
        return self.surface.samples > 1

    def use_depth(self, format: Format) -> None:
        self.depth = Surface(self.surface.rect, format, self.surface.samples)
        self.clear_depth(1, 0)

    def share_depth(self, depth: Surface | None) -> None:
        self.depth = depth
        self._unused_pass().depth = depth

    def clear_depth(self, depth: float | None, stencil: int | None) -> None:
        fresh = self._unused_pass()
        fresh.depth = self.depth
        fresh.clear_depth = fresh.clear_depth if depth is None else depth
        fresh.clear_stencil = fresh.clear_stencil if stencil is None else stencil

    def add(self, draws: Iterable[Draw]) -> None:
        self._open().draws.extend(draws)

    def end_pass(self) -> None:
        self._pass = None

    def snapshot(self, rect: Rect) -> Surface:
        """A copy of a part as it is now, since a pass cannot read what it writes."""
        self.end_pass()
        copy = Surface(rect, self.surface.format)
        self.surface.steps.append(Copy(self.surface, self.surface.rect, copy, rect))
        return copy

    def reading(self, snapshot: Surface) -> Look:
        return Look({"WIDE_TARGET": self.wide}, {"wide_backdrop" if self.wide else "backdrop": snapshot})

    def factors_for(self, item: Item) -> tuple[str, str] | None:
        return hardware_factors(item.mode, item.atop) if item.can_laminate and not self.wide else None

    def paint(self, item: Item) -> None:
        if item.paint:
            item.paint(self)
        else:
            self.add(self.blended(item, Program("sprite")))

    def blended(self, item: Item, program: Program, more: Look | None = None) -> list[Draw]:
        """The draws for one item, which must be the next to be added."""
        sprite, more, factors = item.sprite, more or Look({}), self.factors_for(item)
        if factors is None and program.color_write:
            behind = self.reading(self.snapshot(sprite.bounds))
            more = more.plus(
                behind.inputs, BLEND_HERE=True, MODE=MODES[item.mode], ATOP=item.atop, WIDE_TARGET=self.wide
            )
        part = cut_whole(self.stage, [sprite], self.surface.rect, self.sampled)
        draws = draws_of(self.stage, [sprite], part, program._replace(blend=factors), more, self.sampled)
        for draw in draws:
            draw.scissor = sprite.bounds
        return draws

    def _open(self) -> Pass:
        if self._pass is None:
            self.stage.spend(PASS_WORK)
            self._pass = Pass(self.surface, depth=self.depth)
            self.surface.steps.append(self._pass)
        return self._pass

    def _unused_pass(self) -> Pass:
        if self._pass and self._pass.draws:
            self.end_pass()
        return self._open()
