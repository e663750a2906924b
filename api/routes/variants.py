"""A stored scene as a template: many pictures in one zip, and the signing of links to single ones."""

from typing import Any

from compositor.api.bodies import JsonBody
from compositor.api.openapi import ZIP_CONTENT, json_body
from compositor.api.parameters import InQuery, StoredImageQuery, TheService
from compositor.api.replies import (
    REVISION,
    Stream,
    json_reply,
)
from compositor.api.rules import Rules
from fastapi import APIRouter, Response

from compositor.messages import links
from compositor.messages.queries import NamedVariant
from compositor.messages.records import Secret
from compositor.scene.explain import validated
from compositor.scene.values import Model

router = APIRouter(tags=["Variants and links"])

_ZIP: dict[int | str, dict[str, Any]] = {
    200: {"description": "A file for each variant", "content": ZIP_CONTENT}
}
_EXAMPLE = {"variants": [{"name": "noon"}, {"name": "dusk", "overrides": {"sun": {"fill": "red", "y": 120}}}]}


class Variants(Model):
    variants: list[NamedVariant]


@router.post(
    "/v1/scenes/{scene_id}/variants",
    response_class=Response,
    responses=_ZIP,
    openapi_extra=json_body(Variants, _EXAMPLE, "variants"),
)
def get_variants(
    service: TheService, scene_id: str, query: InQuery[StoredImageQuery], body: JsonBody
) -> Response:
    """Draw it once for each variant, and store nothing."""
    stored = service.scenes.get(scene_id, query.revision)
    fields, parts = body.fields("variants")
    chunks = service.scenes.zip(stored, validated(Variants, fields).variants, query, query, parts)
    headers = {REVISION: str(stored.revision), "Content-Disposition": 'attachment; filename="variants.zip"'}
    return Stream(chunks, headers, "application/zip")


@router.post(
    "/v1/scenes/{scene_id}/links",
    status_code=201,
    response_model=links.SignedLink,
    openapi_extra=json_body(
        links.LinkRequest, {"overrides": {"sun": {"fill": "red"}}, "format": "jpeg"}, "link"
    ),
)
@Rules(lane="quick")
def create_link(service: TheService, scene_id: str, body: JsonBody) -> Response:
    """Sign a link to a variant, and keep what it needs until it expires or is revoked."""
    fields, parts = body.fields("link")
    signed = service.scenes.links.make(scene_id, validated(links.LinkRequest, fields), parts)
    return json_reply(signed, 201, {"Location": signed.path})


@router.get("/v1/link-secret", response_model=Secret)
def get_link_secret(service: TheService) -> Response:
    """The secret that signs links. Whoever has it can have any stored scene drawn."""
    return json_reply(Secret(secret=service.scenes.links.secret()), headers={"Cache-Control": "no-store"})


@router.delete("/v1/link-secret", status_code=204)
def revoke_links(service: TheService) -> None:
    """Replace the secret, which ends every link made so far."""
    service.scenes.revoke_links()
