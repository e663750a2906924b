"""The cores and memory that this process can use. A container may see all of the machine's, and be allowed less."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from math import ceil
from pathlib import Path, PurePosixPath

_GROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    quotas = _limits("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"], "cpu.max")
    return min([cores, *(ceil(quota / period) for quota, period in quotas if quota > 0)])


def usable_memory() -> int | None:
    """In bytes, if the system tells."""
    found = [limit for (limit,) in _limits("memory", ["memory.limit_in_bytes"], "memory.max")]
    with suppress(OSError):
        found += (
            1024 * int(n) for n in re.findall(r"MemAvailable: +(\d+)", Path("/proc/meminfo").read_text())
        )
    if sys.platform == "darwin":
        found.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    return min(found, default=None)


def _limits(controller: str, v1_files: list[str], v2_file: str) -> Iterator[list[int]]:
    """The numbers in those files, for this process's cgroup and each one above it, since those bind too."""
    lines: list[str] = []
    with suppress(OSError):
        lines = Path("/proc/self/cgroup").read_text("utf-8", "surrogateescape").splitlines()
    for _, controllers, name in (line.split(":", 2) for line in lines):
        if not controllers or controller in controllers.split(","):
            top, files = (_GROUPS / controller, v1_files) if controllers else (_GROUPS, [v2_file])
            parts = PurePosixPath(name).parts[1:]
            for group in (top.joinpath(*parts[:depth]) for depth in range(len(parts) + 1)):
                with suppress(OSError, ValueError):  # With no limit, v2 says "max".
                    yield [int(word) for file in files for word in (group / file).read_bytes().split()]
