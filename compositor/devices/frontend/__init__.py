"""Parses WGSL and checks its types. Python's declarations and the CPU's compiler both start from that."""
