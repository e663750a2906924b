"""Takes display lists to a device: in which slices, and with which textures."""
