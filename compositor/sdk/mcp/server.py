"""Offers the tools on the standard streams."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn, ParamSpec, TypeVar

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from compositor.errors import CompositorError
from compositor.sdk.mcp.folders import Folders
from compositor.sdk.mcp.tools import Tools
from compositor.sdk.session import Session
from compositor.service import Service
from compositor.settings import Settings

P = ParamSpec("P")
R = TypeVar("R")


def serve(settings: Settings, roots: Iterable[Path]) -> None:
    """Until its client goes.

    Its store is empty, so that no asset id leads outside the folders. Batches run on threads, since helper
    processes would open any path.
    """
    folders = Folders(roots, settings.max_upload_bytes)
    with TemporaryDirectory(prefix="compositor-") as empty:
        settings = settings.model_copy(
            update={"data_dir": Path(empty), "database_url": None, "bucket_url": None}
        )
        os.chdir(folders.roots[0])  # Where the files lie that rows name.
        with closing(Session(Service(settings, folders.source), _no_jobs, settings)) as session:
            _server(Tools(session, settings, folders), folders).run()


def _server(tools: Tools, folders: Folders) -> MCPServer:
    instructions = (
        "Composites 2D image layers. Read `guide` before you write a scene. Files are read and written only under "
        f"{', '.join(map(str, folders.roots))}; a relative path starts from the first."
    )
    server = MCPServer(
        "compositor", instructions=instructions, version=version("compositor"), log_level="WARNING"
    )
    reading: list[Callable[..., object]] = [tools.guide, tools.check, tools.pick, tools.describe]
    for tool in *reading, tools.draw, tools.batch:
        hints = ToolAnnotations(read_only_hint=tool in reading)
        server.add_tool(_explaining(tool), annotations=hints, structured_output=False)
    return server


def _explaining(tool: Callable[P, R]) -> Callable[P, R]:
    """The SDK keeps the cause of any other error from the agent."""

    @wraps(tool)
    def call(*arguments: P.args, **named: P.kwargs) -> R:
        try:
            return tool(*arguments, **named)
        except (CompositorError, OSError) as error:
            raise ToolError(str(error)) from None

    return call


def _no_jobs() -> NoReturn:
    raise NotImplementedError("no tool stores a scene")
