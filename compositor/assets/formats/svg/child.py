"""A program of its own: SVG on standard input, PNG on standard output. It starts without `site`."""

import sys


def main(packages: str, memory: str, *font_folders: str) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_AS, (int(memory), int(memory)))
    sys.path.append(packages)
    import resvg_py

    document = sys.stdin.buffer.read().decode()
    png = resvg_py.svg_to_bytes(document, dpi=96, skip_system_fonts=True, font_dirs=list(font_folders))
    sys.stdout.buffer.write(png)


if __name__ == "__main__":
    main(*sys.argv[1:])
