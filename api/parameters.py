"""What routes take from the path, the query and the headers."""

import re
from typing import Annotated, Literal

from fastapi import Depends, Header, Path, Query, Request

from compositor.encode import check_encodable
from compositor.errors import InvalidInput
from compositor.scene.explain import validated
from compositor.sdk.queries import Encoding, PickQuery, Threshold, View
from compositor.sdk.records import Expected
from compositor.service import Service


class ImageOptions(Encoding):
    output: Literal["color", "ids", "depth"] = "color"
    scale: float = 1
    region: str | None = None
    """`x,y,width,height` on the canvas, before `scale`."""
    threshold: Threshold = 0.1
    """The least coverage that counts, for `ids` and `depth`."""

    def view(self) -> View:
        check_encodable(self.format, (1, 1), self.output == "color")
        region = split_region(self.region)
        fields = {"output": self.output, "scale": self.scale, "region": region, "threshold": self.threshold}
        return validated(View, fields)


def split_region(text: str | None) -> list[str] | None:
    if text is not None and text.count(",") != 3:
        raise InvalidInput("should be four numbers: x,y,width,height", field="region")
    return None if text is None else text.split(",")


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
Image = Annotated[ImageOptions, Query()]
Point = Annotated[PickQuery, Query()]
LayerName = Annotated[str, Path(examples=["sun"])]
