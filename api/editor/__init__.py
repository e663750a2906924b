"""The browser editor and the API's reference page: static files that call only the public API."""

from pathlib import Path

from compositor.api.rules import Rules
from fastapi import APIRouter, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.staticfiles import StaticFiles

from compositor.scene.guide import guide
from compositor.scene.schema import scene_schema
from compositor.text.fonts import BUILT_IN_FONT

_STATIC = Path(__file__).parent / "static"
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' blob: data:",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    # Revalidated at each load, so that an upgrade never mixes old modules with new.
    "Cache-Control": "no-cache",
}
# Python would ask the system, and on Windows any program can have changed the answer.
_MEDIA_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".webp": "image/webp",
}
_files = StaticFiles(directory=_STATIC)
_OPEN = Rules(access="open", lane=None)

router = APIRouter(include_in_schema=False)


@router.get("/")
@router.get("/scenes/{scene_id}")
@_OPEN
async def editor() -> FileResponse:
    return FileResponse(_STATIC / "index.html", headers=_HEADERS, media_type="text/html")


@router.get("/docs")
@_OPEN
async def reference() -> FileResponse:
    return FileResponse(_STATIC / "docs.html", headers=_HEADERS, media_type="text/html")


@router.get("/editor/inter.ttf")
@_OPEN
async def font() -> FileResponse:
    return FileResponse(BUILT_IN_FONT, media_type="font/ttf")


@router.get("/editor/{path:path}")
@_OPEN
async def editor_file(request: Request, path: str) -> Response:
    response = await _files.get_response(path, request.scope)
    response.headers.update(_HEADERS)
    if response.status_code == 200:
        response.headers["Content-Type"] = _MEDIA_TYPES.get(Path(path).suffix, "text/plain; charset=utf-8")
    return response


@router.get("/openapi.json")
@_OPEN
def openapi(request: Request) -> JSONResponse:
    return JSONResponse(request.app.openapi())


@router.get("/schema.json")
@_OPEN
def schema() -> JSONResponse:
    """With the defaults that `/openapi.json` leaves out. Text editors can check scene files by it too."""
    return JSONResponse(scene_schema())


@router.get("/llms.txt")
@_OPEN
def scenes_in_short() -> PlainTextResponse:
    more = "- [Every field](/schema.json)\n- [The REST API](/openapi.json): POST a scene to /v1/composite\n"
    return PlainTextResponse(f"{guide()}\n## More\n\n{more}")
