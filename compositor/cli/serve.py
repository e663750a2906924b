"""Run the REST service."""

import argparse


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (%(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free port (%(default)s)")
    parser.add_argument("--data-dir", metavar="DIR", help="where scenes and uploads are kept")


def run(options: argparse.Namespace) -> None:
    from compositor.api.server import serve
    from compositor.settings import load_settings

    serve(load_settings(data_dir=options.data_dir), options.host, options.port)
