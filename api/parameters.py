"""What routes take from the path, the query and the headers."""

import re
from typing import Annotated, Literal

from fastapi import Depends, Header, Path, Query, Request

from compositor.encode import check_encodable
from compositor.errors import InvalidInput
from compositor.messages.queries import AtRevision, Encoding, Point, Threshold, View
from compositor.messages.records import Expected
from compositor.scene.explain import M, validated
from compositor.scene.values import Model
from compositor.service import Service
from compositor.service.assets import NO_PARTS, Parts


class CanvasOptions(Model):
    """A query string holds no lists, so these models take text where those of `queries` take tuples."""

    size: str | None = None
    """`WIDTHxHEIGHT`: lay the scene out again on such a canvas."""

    def query(self, kind: type[M]) -> M:
        fields = {
            name: value
            for name, value in vars(self).items()
            if name in kind.model_fields and value is not None
        }
        if isinstance(region := fields.get("region"), str):
            if region.count(",") != 3:
                raise InvalidInput("should be four numbers: x,y,width,height", field="region")
            fields["region"] = region.split(",")
        return validated(kind, fields)


class LayoutOptions(CanvasOptions):
    time: float | None = None
    """The moment of an animation, in seconds (0). With it, every format gives a still."""


class FrameOptions(CanvasOptions):
    scale: float = 1
    region: str | None = None
    """`x,y,width,height` on the canvas, before `scale`."""


class WindowOptions(FrameOptions, LayoutOptions):
    pass


class ImageOptions(WindowOptions, Encoding):
    output: Literal["color", "ids", "depth"] = "color"
    threshold: Threshold = 0.1
    """The least coverage that counts, for `ids` and `depth`."""
    profile: str | None = None
    """An ICC file, RGB or CMYK, to convert to and embed: an asset id, or the name of a file in the request."""

    def read_profile(self, service: Service, parts: Parts = NO_PARTS) -> bytes | None:
        return service.assets.profile(self, self.output == "color", parts)

    def view(self) -> View:
        check_encodable(self.format, (1, 1), self.output == "color")
        return self.query(View)


class PickOptions(LayoutOptions, Point):
    pass


class StoredFrameOptions(FrameOptions, AtRevision):
    pass


class StoredLayoutOptions(LayoutOptions, AtRevision):
    pass


class StoredImageOptions(ImageOptions, AtRevision):
    pass


class StoredPickOptions(PickOptions, AtRevision):
    pass


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _expected(
    if_match: Annotated[str | None, Header(description="Make the change only at this revision.")] = None,
) -> Expected:
    # A proxy that compresses makes an ETag weak, but it still names one revision.
    if if_match is None or if_match.strip() == "*":
        return None
    return [int(tag) for tag in entity_tags(if_match) if re.fullmatch(r"[0-9]{1,18}", tag)]


def entity_tags(header: str) -> list[str]:
    return [tag.strip().removeprefix("W/").strip('"') for tag in header.split(",")]


TheService = Annotated[Service, Depends(_service)]
IfMatch = Annotated[Expected, Depends(_expected)]
InQuery = Annotated[M, Query()]
LayerName = Annotated[str, Path(examples=["sun"])]
