"""What needs a rasteriser: pipeline state and multisampling. Both become gates that the kernels read."""
