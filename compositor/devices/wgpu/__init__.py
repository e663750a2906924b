"""Runs the kernels on a GPU, and the raster passes on any adapter. Only this package imports wgpu."""
