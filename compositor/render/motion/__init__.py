"""Pictures that move: a scene at one moment, and the moments that make up its frames."""
