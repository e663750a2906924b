"""Show the settings, the models and the adapter, try a render, and say what to install if it fails."""

import argparse
import platform

from compositor.errors import Unavailable


def declare(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def run(options: argparse.Namespace) -> None:
    from contextlib import closing
    from importlib.metadata import version

    from compositor.assets.models.weights import SETTINGS, state_of
    from compositor.service import Service
    from compositor.settings import load_settings

    settings = load_settings()
    print(f"Compositor {version('compositor')}, wgpu {version('wgpu')}, Python {platform.python_version()}")
    print("\nSettings")
    for name, value in settings.model_dump(mode="json").items():
        print(f"  COMPOSITOR_{name.upper()}={'' if value is None else value}")

    print("\nModels")
    for model, setting in SETTINGS.items():
        print(f"  {setting}: {state_of(model, settings)}")

    with closing(Service(settings)) as service:
        adapter = service.engine.adapter()
        kind = "a software adapter" if adapter.software else "a GPU"
        print(f"\nAdapter: {adapter.name}")
        print(
            "  the kernels, compiled for the CPU"
            if adapter.backend == "CPU"
            else f"  {kind}, on {adapter.backend}"
        )
        trial = {"width": 8, "height": 8, "background": "blue", "layers": [{"fill": "red", "opacity": 0.6}]}
        drawn = service.render(trial).array[4, 4].tolist()
        try:
            service.render(trial | {"order": "listed", "layers": [{"fill": "red", "state": {}}]})
            raster = "`state` and `msaa` work"
        except Unavailable as error:
            raster = str(error)
    if any(abs(got - wanted) > 2 for got, wanted in zip(drawn, (153, 0, 102, 255), strict=True)):
        raise Unavailable(
            f"the adapter drew a wrong colour, {drawn}: update its driver, or set COMPOSITOR_BACKEND"
        )
    print("  a trial render came out right")
    print(f"  {raster}")
