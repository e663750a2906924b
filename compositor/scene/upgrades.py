"""Brings documents that an earlier release stored to today's meaning."""

import json
from typing import Any


def from_first_format(document: str) -> str:
    """Release 0.1.0 read every depth map by its brightness, which a map in colour now has to ask for."""

    def mark(fields: dict[str, Any]) -> dict[str, Any]:
        return fields | {"channel": "luminance"} if {"map", "white"} <= fields.keys() else fields

    return json.dumps(json.loads(document, object_hook=mark), ensure_ascii=False, separators=(",", ":"))
