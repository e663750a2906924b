"""The prims that the kernels run, and their textures. It is plain data, and nothing draws while it is built."""
