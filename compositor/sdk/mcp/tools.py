"""What an agent can do. Each method's docstring is what the agent reads of it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Image
from pydantic import Field

from compositor.batch.label_files import IMAGES, LABELS
from compositor.batch.ledger import LEDGER
from compositor.batch.options import parse_options
from compositor.errors import Conflict, InvalidInput, NotFound
from compositor.inputs import load_scene
from compositor.messages.findings import Finding
from compositor.scene.document import Scene, walk
from compositor.scene.guide import guide
from compositor.scene.hints import did_you_mean
from compositor.scene.parse import parse_scene
from compositor.scene.reference import models, section
from compositor.sdk.mcp.folders import Folders
from compositor.sdk.session import Session
from compositor.settings import Settings

SceneOrPath = Annotated[
    dict[str, Any] | str, Field(description="A scene, or the path of a .json, .psd, .ora or .zip file.")
]
Data = Annotated[dict[str, Any] | None, Field(description="Values for the scene's variables.")]
Size = Annotated[str | None, Field(description="One of the scene's `sizes`, or a canvas such as 1080x1350.")]

_PREVIEW_SIDE, _MOST_LISTED = 1024, 20


class Tools:
    def __init__(self, session: Session, settings: Settings, folders: Folders) -> None:
        self._session, self._settings, self._folders = session, settings, folders

    def guide(self, topic: str | None = None) -> str:
        """How to write a scene. With a `topic`, such as Layer or Shadow, all the fields of that object."""
        if topic is None:
            return guide()
        if topic not in (every := models()):
            raise NotFound(f"the topics are {', '.join(every)}{did_you_mean(topic, every)}", field="topic")
        return section(topic, every[topic])

    def draw(
        self,
        scene: SceneOrPath,
        data: Data = None,
        size: Size = None,
        save_as: Annotated[
            str | None, Field(description="A .png, .jpg, .webp or .pdf for the whole picture.")
        ] = None,
        overwrite: bool = False,
    ) -> list[Image | str]:
        """Draw a scene and see it, with what looks wrong in it."""
        parsed, path = self._parsed(scene), None if save_as is None else self._folders.path(save_as)
        if path and path.exists() and not overwrite:
            raise Conflict(f"{save_as!r} is there already: choose another name, or ask to overwrite")
        layout = self._session.layout(parsed, data=data, size=size)
        scale = min(1, _PREVIEW_SIDE / max(layout.width, layout.height))
        preview = self._session.render(parsed, data=data, size=size, scale=scale)
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            (preview if scale == 1 else self._session.render(parsed, data=data, size=size)).save(path)
        about = f"{layout.width}x{layout.height}" + (f", shown at {scale:.0%}" if scale < 1 else "")
        findings = _described(self._session.check(parsed, data=data, size=size))
        return [Image(data=preview.encode(), format="png"), f"{about}. {findings}"]

    def check(self, scene: SceneOrPath, data: Data = None, size: Size = None) -> str:
        """What looks wrong in a scene's picture, such as a text that is cut short, covered or hard to read."""
        return _described(self._session.check(self._parsed(scene), data=data, size=size))

    def pick(self, scene: SceneOrPath, x: float, y: float, data: Data = None, size: Size = None) -> str:
        """The layers at a point of the canvas, nearest first."""
        hits = self._session.pick_all(self._parsed(scene), x, y, data=data, size=size)
        return json.dumps([hit.model_dump() for hit in hits[:_MOST_LISTED]], ensure_ascii=False)

    def describe(self, scene: SceneOrPath) -> str:
        """What a template takes: the JSON Schema of its `data`, its sizes, and the kind of each layer by id."""
        parsed = self._parsed(scene)
        found = {
            "data": self._session.data_schema(parsed),
            "sizes": {name: [each.width, each.height] for name, each in (parsed.sizes or {}).items()},
            "layers": {layer.name: layer.kind for layer in walk(parsed.layers)},
        }
        return json.dumps(found, ensure_ascii=False)

    def batch(
        self,
        scene: SceneOrPath,
        rows: Annotated[
            list[dict[str, Any]] | str,
            Field(description="Rows, or the path of a table or a folder of images."),
        ],
        out: Annotated[str, Field(description="The folder for the pictures.")],
        options: Annotated[
            dict[str, Any] | None,
            Field(description='Such as {"name": "{sku}", "format": "jpeg", "size": "all"}.'),
        ] = None,
    ) -> str:
        """Draw a picture for each row. A bad row fails alone, and a second run draws only what has changed."""
        if local := {"executor", "progress"}.intersection(options or ()):
            raise InvalidInput("there is no such option", field=min(local))
        parse_options(options or {})
        for name in LEDGER, IMAGES, LABELS:
            self._folders.path(Path(out, name))
        source = self._folders.path(rows) if isinstance(rows, str) else rows
        report = self._session.batch(self._parsed(scene), source, self._folders.path(out), **options or {})
        counts = f"{report.drawn} drawn, {report.kept} kept from before, {len(report.failures)} failed."
        unused = [f"Not used: {', '.join(report.ignored[:_MOST_LISTED])}"] if report.ignored else []
        return "\n".join(
            [counts, *unused, *map(str, report.failures[:_MOST_LISTED]), _described(report.findings)]
        )

    def _parsed(self, scene: SceneOrPath) -> Scene:
        given = self._folders.path(scene) if isinstance(scene, str) else scene
        return parse_scene(load_scene(given, self._settings), self._settings)


def _described(findings: Sequence[Finding]) -> str:
    lines = (f"{each} (at {list(each.box)})" for each in findings[:_MOST_LISTED])
    return "\n".join([f"Findings: {len(findings) or 'none'}.", *lines])
