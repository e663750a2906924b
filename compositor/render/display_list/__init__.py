"""Turns placed layers into rows that the kernels run. It is plain data, and nothing draws while it is built."""
