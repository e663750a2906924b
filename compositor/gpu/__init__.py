"""Runs plans. This is the only package that imports wgpu."""
