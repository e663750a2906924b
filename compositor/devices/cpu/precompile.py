"""`python -m compositor.devices.cpu.precompile` compiles the kernels for an image that will start on other machines."""

from compositor.devices.code_cache import INSTALLED
from compositor.devices.cpu.compiler import native


def main() -> None:
    INSTALLED.mkdir(0o755, parents=True, exist_ok=True)
    # What these compile as they are imported belongs in the folder too.
    from compositor.devices import declarations, shaders  # noqa: F401
    from compositor.devices.cpu.kernels import RUN_BANDS, code_of

    for target in native.families():
        for name in (RUN_BANDS, *shaders.kernels()):
            code_of(name, target)
    print(f"The kernels are in {INSTALLED}")


if __name__ == "__main__":
    main()
