"""The figures of a process's caches, which the metrics add up."""

from typing import NamedTuple

from compositor.service import Service


class CacheFigures(NamedTuple):
    image_bytes: int = 0
    hits: int = 0
    misses: int = 0
    texture_bytes: int = 0

    @classmethod
    def of(cls, service: Service) -> "CacheFigures":
        images = (cls(each.bytes_used, each.hits, each.misses) for each in service.engine.library.caches)
        return cls(texture_bytes=service.engine.texture_bytes).plus(*images)

    def plus(self, *others: "CacheFigures") -> "CacheFigures":
        return CacheFigures(*map(sum, zip(self, *others, strict=True)))
