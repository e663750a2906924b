"""Raw pipeline state, for `"order": "listed"`. Names are WebGPU's."""

from typing import Annotated, Literal

from pydantic import Field

from compositor.scene.values import Color, Coordinate, Distance, Fraction, Model

Byte = Annotated[int, Field(ge=0, le=255)]
Comparison = Literal[
    "never", "less", "equal", "less-equal", "greater", "not-equal", "greater-equal", "always"
]
StencilOperation = Literal[
    "keep", "zero", "replace", "invert",
    "increment-clamp", "decrement-clamp", "increment-wrap", "decrement-wrap",
]  # fmt: skip
BlendFactor = Literal[
    "zero", "one", "src", "one-minus-src", "src-alpha", "one-minus-src-alpha", "dst", "one-minus-dst",
    "dst-alpha", "one-minus-dst-alpha", "src-alpha-saturated", "constant", "one-minus-constant",
]  # fmt: skip
BlendOperation = Literal["add", "subtract", "reverse-subtract", "min", "max"]


class Stencil(Model):
    compare: Comparison = "always"
    """Compares `ref` with the buffer, both under `read_mask`."""
    ref: Byte = 0
    read_mask: Byte = 255
    write_mask: Byte = 255
    """The bits that may change."""
    fail: StencilOperation = "keep"
    """What happens to the buffer when the stencil test fails."""
    depth_fail: StencilOperation = "keep"
    """The same, when only the depth test fails."""
    pass_: StencilOperation = Field(default="keep", validation_alias="pass", serialization_alias="pass")
    """The same, when both pass."""


class BlendComponent(Model):
    src_factor: BlendFactor = "one"
    dst_factor: BlendFactor = "zero"
    operation: BlendOperation = "add"


class BlendFunc(Model):
    """On premultiplied colour. The result is clamped to [0, 1]."""

    color: BlendComponent
    alpha: BlendComponent
    constant: Color | None = None
    """What the `constant` factors stand for (transparent black)."""


class Clear(Model):
    depth: Fraction | None = None
    stencil: Byte | None = None


class State(Model):
    """Applied in this order: clear, scissor, alpha test, stencil test, depth test, blend."""

    depth_test: Comparison = "always"
    """Compares the layer's depth with the buffer's."""
    depth_write: bool = True
    """Writes the layer's depth to the buffer where it passes the tests."""
    alpha_cutoff: Fraction | None = 0
    """A fragment whose alpha is at or below this is dropped; null drops none."""
    color_write: bool = True
    """If false, the layer changes only the depth and stencil buffers."""
    scissor: tuple[Coordinate, Coordinate, Distance, Distance] | None = None
    """[x, y, width, height] on the canvas."""
    stencil: Stencil | None = None
    stencil_back: Stencil | None = None
    """Takes the place of `stencil` when the layer is mirrored."""
    blend_func: BlendFunc | Literal["off"] | None = None
    """Takes the place of the layer's `blend`. `off` replaces the pixel."""
    clear: Clear | None = None
    """Values to reset either buffer to, before the layer is drawn."""
