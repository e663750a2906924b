"""Text layers: a string and its fonts become a block that can be drawn at any scale."""

from compositor.text.block import TextBlock
from compositor.text.typesetter import Typesetter
from compositor.text.wrap import ShapedText

__all__ = ["ShapedText", "TextBlock", "Typesetter"]
