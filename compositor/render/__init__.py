"""Draws scenes and answers questions about them: scene → plan → device → arrays."""

from compositor.render.core import Engine

__all__ = ["Engine"]
