"""Runs the kernels on all cores, compiled from the same WGSL that wgpu runs."""
