"""Uploaded images, maps and fonts."""

from compositor.api.bodies import FileBody, JsonBody
from compositor.api.openapi import FILE_BODY, SVG, json_body
from compositor.api.parameters import TheService
from compositor.api.replies import json_reply
from compositor.api.rules import Rules
from fastapi import APIRouter, Response

from compositor.errors import UnsupportedFile
from compositor.messages.records import Asset
from compositor.scene.values import Model

router = APIRouter(prefix="/v1/assets", tags=["Assets"])


class Download(Model):
    url: str
    """A `data:` URL, or one whose host is in the setting `allowed_hosts`."""


@router.post("", status_code=201, response_model=Asset, openapi_extra=FILE_BODY)
def upload_asset(service: TheService, body: FileBody) -> Response:
    """Store a file under the hash of its bytes. Sending it again repairs a damaged copy."""
    if (data := body.file()).startswith((b"{", b'"')):
        raise UnsupportedFile("this is JSON: send the file's own bytes, or a multipart body that holds it")
    return _created(service.assets.upload(data))


@router.post(
    "/from-url",
    status_code=201,
    response_model=Asset,
    openapi_extra=json_body(Download, {"url": f"data:image/svg+xml,{SVG}"}),
)
def fetch_asset(service: TheService, body: JsonBody) -> Response:
    """Store the file at a URL."""
    return _created(service.assets.upload(body.model(Download).url))


@router.get("/{asset_id}", response_class=Response, responses={200: {"content": {"*/*": {}}}})
@Rules(lane="quick")
def download_asset(service: TheService, asset_id: str) -> Response:
    """The file as it was uploaded."""
    asset, _ = service.assets.describe(asset_id)
    return Response(service.assets.stored(asset_id).read(), headers=_headers(asset))


@router.head("/{asset_id}", response_class=Response)
@Rules(lane="quick")
def check_asset(service: TheService, asset_id: str) -> Response:
    """Whether the file needs uploading."""
    asset, size = service.assets.describe(asset_id)
    return Response(headers=_headers(asset) | {"Content-Length": str(size)})


@router.delete("/{asset_id}", status_code=204)
@Rules(lane="quick")
def delete_asset(service: TheService, asset_id: str) -> None:
    """Refused with 409 while a stored scene or a link uses it."""
    service.assets.delete(asset_id)


def _created(asset: Asset) -> Response:
    return json_reply(asset, 201, {"Location": f"/v1/assets/{asset.id}"})


def _headers(asset: Asset) -> dict[str, str]:
    return {
        "Content-Type": asset.media_type,
        "ETag": f'"{asset.id}"',
        "Cache-Control": "private, max-age=31536000, immutable",
        # An SVG opened in a browser would otherwise run its scripts as this site.
        "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:",
        "X-Content-Type-Options": "nosniff",
    }
