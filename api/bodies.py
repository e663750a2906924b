"""Request bodies: read within a limit on the event loop, and taken apart later, on the route's thread."""

from dataclasses import dataclass
from typing import Annotated, Any

from compositor.api.multipart import Part, split_parts
from fastapi import Depends, Request

from compositor.assets.source import Source
from compositor.errors import InvalidInput, TooLarge, Unreadable, Unsupported
from compositor.inputs import stack
from compositor.layered import import_file, is_layered
from compositor.scene.explain import M, validated
from compositor.scene.parse import SceneLike, read_json
from compositor.service.assets import NO_PARTS, Parts
from compositor.settings import Settings


@dataclass(frozen=True)
class Body:
    """Whatever is not multipart is taken as it is, under any Content-Type, so plain `curl -d` works."""

    data: bytes
    multipart_type: str | None
    settings: Settings

    def scene(self, besides: object = None) -> tuple[SceneLike, Parts]:
        """The file named `besides` is no part of it."""
        scene, parts, _ = self.imported(False, besides)
        return scene, parts

    def imported(
        self, approximate: bool, besides: object = None
    ) -> tuple[SceneLike, Parts, list[Unsupported] | None]:
        """A layered file alone is imported, and the list says what of it is not drawn. Images are stacked."""
        document, files, parts = self._split("scene")
        files = [file for file in files if file[0] != besides]
        if document is None and (scenes := [name for name, _ in files if name.lower().endswith(".json")]):
            raise InvalidInput(f"send {scenes[0]!r} as the part named 'scene'")
        only = parts[files[0][1]] if document is None and len(files) == 1 else None
        data = only.read() if only else document
        if data is not None and is_layered(data):
            scene, unsupported = import_file(data, self.settings, approximate)
            return scene, parts, unsupported
        return stack(files) if document is None else document, parts, None

    def fields(self, field: str) -> tuple[dict[str, Any], Parts]:
        """A JSON object, which in a multipart body is the part named `field`."""
        document, _, parts = self._split(field)
        if document is None:
            raise InvalidInput(f"the request needs a part named {field!r}")
        return read_json(document, self.settings), parts

    def model(self, kind: type[M]) -> M:
        return validated(kind, read_json(self.data, self.settings))

    def file(self) -> bytes:
        if self.multipart_type is None:
            return self.data
        files = self._parts(self.multipart_type)
        if len(files) != 1:
            raise InvalidInput(f"send one file at a time, not {len(files)}")
        return files[0].data

    def _split(self, field: str) -> tuple[bytes | None, list[tuple[str, str]], Parts]:
        """The JSON, each file's name and id in order, and the files under both."""
        if self.multipart_type is None:
            return self.data, [], NO_PARTS
        document, files = None, []
        by_name: dict[str, Source | None] = {}
        by_id: dict[str, Source] = {}
        for part in self._parts(self.multipart_type):
            if part.field != field:
                source = Source.of(part.data)
                files.append((part.file_name, source.id))
                source = by_id.setdefault(source.id, source)
                if by_name.setdefault(part.file_name, source) is not source:
                    by_name[part.file_name] = None
            elif document is None:
                document = part.data
            else:
                raise Unreadable(f"the request has more than one part named {field!r}")
        return document, files, by_name | by_id

    def _parts(self, content_type: str) -> list[Part]:
        parts = split_parts(self.data, content_type, self.settings.max_layers + 1)
        for part in parts:
            if len(part.data) > (limit := self.settings.max_upload_bytes) and not is_layered(part.data):
                raise TooLarge(f"{part.file_name!r} is larger than {limit:,} bytes (max_upload_bytes)")
        return parts


async def _read(request: Request, limit_name: str, maybe_layered: bool = False) -> Body:
    """A multipart body, and a layered file, hold many files and so may be as large as any request."""
    settings: Settings = request.app.state.service.settings
    content_type = request.headers.get("content-type", "")
    multipart = content_type.lower().startswith("multipart/")
    stated, start = int(request.headers.get("content-length", 0)), b""

    def check(size: int) -> None:
        holds_many = multipart or (maybe_layered and (len(start) < 4 or is_layered(start)))
        for name in ("max_request_bytes",) if holds_many else (limit_name, "max_request_bytes"):
            if max(size, stated) > (limit := getattr(settings, name)):
                raise TooLarge(f"the body is larger than {limit:,} bytes ({name})")

    check(0)
    chunks, size = [], 0
    async for chunk in request.stream():
        start += chunk[: 4 - len(start)]
        check(size := size + len(chunk))
        chunks.append(chunk)
    return Body(b"".join(chunks), content_type if multipart else None, settings)


async def _scene_body(request: Request) -> Body:
    return await _read(request, "max_scene_bytes", "json" not in request.headers.get("content-type", ""))


async def _json_body(request: Request) -> Body:
    return await _read(request, "max_scene_bytes")


async def _file_body(request: Request) -> Body:
    return await _read(request, "max_upload_bytes")


SceneBody = Annotated[Body, Depends(_scene_body)]
JsonBody = Annotated[Body, Depends(_json_body)]
FileBody = Annotated[Body, Depends(_file_body)]
