"""Takes display lists to a device: which parts to draw, which textures they need, and what that may cost."""
