"""A surface while it is being painted, and the items that are painted on it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from compositor.plan.blending import MODES, hardware_factors
from compositor.plan.draws import draws_of
from compositor.plan.geometry import Rect
from compositor.plan.quads import Cut, cut
from compositor.plan.shapes import shapes_of
from compositor.plan.sprite import CLEAR, Look, Paint, Sprite
from compositor.plan.stage import PASS_WORK, Stage
from compositor.plan.steps import Copy, Draw, Format, Pass, Program, Surface, Tests

# Four f32 as integers: OpenGL cannot draw to `rgba32float`, and few devices can blend it.
WIDE: Format = "rgba32uint"
NEARER = Tests("less")


@dataclass(slots=True, eq=False)
class Item:
    sprite: Sprite
    mode: str = "normal"
    atop: bool = False
    """Blends as though the backdrop were opaque, and keeps its alpha."""
    paint: Callable[["Canvas", float], None] | None = None
    """Paints what is more than a sprite, given its z. The sprite then only says where, and at what cost."""
    exacting: bool = False
    """Needs a backdrop in full precision."""
    own_depth: bool = False
    """Uses the depth buffer for itself."""

    @property
    def is_plain(self) -> bool:
        return self.mode == "normal" and not self.atop and self.paint is None


class Canvas:
    def __init__(self, stage: Stage, surface: Surface, clear: Sequence[float] | None = CLEAR) -> None:
        self.stage, self.surface = stage, surface
        self.opaque = False
        """Whether all that is blended lands on opaque pixels."""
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

    @property
    def in_front(self) -> Tests:
        """Skips the pixels that a nearer opaque quad has taken."""
        return NEARER if self.depth else Tests()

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
        switches = item.sprite.look.switches
        if self.wide or item.paint or switches["PAINT"] == Paint.BACKDROP or "KNOCKOUT" in switches:
            return None
        return hardware_factors(item.mode, item.atop, self.opaque)

    def cut(self, sprite: Sprite, z: float = 0) -> Cut:
        """One sprite by itself, all of it to be blended."""
        _, mixed = cut(shapes_of([sprite], [False], self.sampled), self.surface.rect)
        mixed.quads["z"] = z
        return mixed

    def paint(self, item: Item, part: Cut) -> None:
        if not len(part.owner):
            return
        if item.paint:
            item.paint(self, float(part.quads["z"][0]))
        else:
            self.add(self.blended(item, part, Program("sprite", tests=self.in_front)))

    def blended(self, item: Item, part: Cut, program: Program, more: Look | None = None) -> list[Draw]:
        """The draws for one item's quads, which must be the next to be added."""
        more, factors = more or Look({}), self.factors_for(item)
        if factors is None and program.color_write:
            behind = self.reading(self.snapshot(item.sprite.bounds))
            more = more.plus(
                behind.inputs, BLEND_HERE=True, MODE=MODES[item.mode], ATOP=item.atop, **behind.switches
            )
        alone = Cut(part.quads, part.owner * 0)
        draws = draws_of(
            self.stage, [item.sprite], alone, program._replace(blend=factors), more, self.sampled
        )
        for draw in draws:
            draw.scissor = item.sprite.bounds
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
