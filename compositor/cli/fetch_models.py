"""Download the models for cut-outs and depth now, so that they work with no network."""

import argparse
from pathlib import Path


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, help="also copy them here, to take to another machine"
    )


def run(options: argparse.Namespace) -> None:
    import shutil

    from compositor.assets.models.weights import CONFIG, GRAPH, SETTINGS, state_of, weights_of
    from compositor.settings import load_settings

    settings = load_settings()
    for kind, setting in SETTINGS.items():
        weights = weights_of(kind, settings)
        if options.folder is None:
            print(f"{setting}: {state_of(kind, settings)}")
            continue
        (folder := options.folder.absolute() / setting).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(weights.graph, folder / GRAPH)
        shutil.copyfile(weights.config, folder / CONFIG)
        print(f"COMPOSITOR_{setting.upper()}={folder}")
