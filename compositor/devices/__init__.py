"""The two devices that run the kernels, behind one protocol: wgpu on a GPU, and the CPU."""
