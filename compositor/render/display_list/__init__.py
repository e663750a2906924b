"""Turns placed layers into prims that the kernels run. It is plain data, and nothing draws while it is built."""
