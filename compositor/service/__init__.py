"""Everything that Compositor does, in this process. `Compositor`, the routes and the command line call it."""

from compositor.service.core import Service

__all__ = ["Service"]
