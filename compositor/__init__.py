"""Composites 2D image layers on wgpu.

The public names are listed in `__init__.pyi`. Each loads at first use, so a client loads no engine.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
