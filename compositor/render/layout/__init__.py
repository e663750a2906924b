"""Measures the layers of a scene and places them in the output, as columns of numbers."""
