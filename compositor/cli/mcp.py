"""Let an agent draw and check scenes, as an MCP server on the standard streams."""

import argparse
from pathlib import Path

from compositor.errors import needing


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="+",
        type=Path,
        metavar="DIR",
        help="the only folders in which it reads and writes files",
    )


def run(options: argparse.Namespace) -> None:
    from compositor.settings import load_settings

    with needing("mcp"):
        from compositor.sdk.mcp.server import serve
    serve(load_settings(), options.folders)
