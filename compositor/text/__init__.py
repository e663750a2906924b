"""Text layers: a string and its fonts become a block that can be drawn at any scale."""
