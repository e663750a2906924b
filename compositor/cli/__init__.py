"""The `compositor` command. A subcommand's module imports its work in `declare` and `run`, once it is chosen."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from compositor.cli import batch, check, collect, doctor, export, fetch_models, mcp, pick, render, serve
from compositor.errors import CompositorError

_COMMANDS = {
    "render": render,
    "pick": pick,
    "check": check,
    "batch": batch,
    "export": export,
    "serve": serve,
    "mcp": mcp,
    "collect": collect,
    "fetch-models": fetch_models,
    "doctor": doctor,
}


def main(arguments: Sequence[str] | None = None) -> int:
    # NumPy would start a thread for each core, which gains us nothing and rules out forking.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(10_000)  # At Python's 700, walking the caches takes a twelfth of a batch's time.
    atexit.register(gc.freeze)  # Or Python would take all modules apart before it ends.
    parser = argparse.ArgumentParser(
        prog="compositor",
        description="Composite 2D image layers.",
        epilog="Settings are COMPOSITOR_* environment variables; `compositor doctor` lists them.",
    )
    commands = parser.add_subparsers(title="commands", dest="command", required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        commands.add_parser(name, help=module.__doc__, description=module.__doc__)
    if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows a pipe has a code page.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    try:
        for name in _COMMANDS.keys() & (sys.argv[1:] if arguments is None else arguments)[:1]:
            _COMMANDS[name].declare(commands.choices[name])
        options = parser.parse_args(arguments)
        _COMMANDS[options.command].run(options)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except MemoryError:
        cause = "there is not enough memory"
    except CompositorError as error:
        cause = str(error)
    else:
        return 0
    print(f"compositor: {cause}", file=sys.stderr)
    return 1
