"""The engine: scene → layout → display list → tiles → pixels."""

from compositor.render.engine import Engine

__all__ = ["Engine"]
