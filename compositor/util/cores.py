"""How many cores this process can keep busy. A container may see all of the machine's, and have the time of a few."""

from collections.abc import Iterator
from contextlib import suppress
from math import ceil
from pathlib import Path, PurePosixPath

from loky import cpu_count

_GROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    return min([int(cpu_count()), *_nested_quotas()])


def _nested_quotas() -> Iterator[int]:
    """loky reads only the topmost cgroup. A systemd service has one further down, and each one above it binds too."""
    lines: list[str] = []
    with suppress(OSError):
        lines = Path("/proc/self/cgroup").read_text("utf-8", "surrogateescape").splitlines()
    for _, controllers, name in (line.split(":", 2) for line in lines):
        if not controllers:
            top, files = _GROUPS, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            top, files = _GROUPS / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        parts = PurePosixPath(name).parts[1:]
        for group in (top.joinpath(*parts[: depth + 1]) for depth in range(len(parts))):
            with suppress(OSError, ValueError):  # With no quota, v2 says "max" and v1 says -1.
                quota, period = (int(word) for file in files for word in (group / file).read_bytes().split())
                if quota > 0:
                    yield ceil(quota / period)
