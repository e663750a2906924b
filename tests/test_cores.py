"""A process on a made-up machine of 64 cores, whose /proc and /sys are folders of the test's."""

import subprocess
import sys

import pytest

PRETEND = """
import builtins, io, os, sys

def moved(function):
    def call(path, *rest, **options):
        is_moved = str(path).startswith(("/proc/self/cgroup", "/sys/fs/cgroup"))
        return function(sys.argv[1] + str(path) if is_moved else path, *rest, **options)
    return call

builtins.open = io.open = moved(open)
os.path.exists = moved(os.path.exists)
os.cpu_count, os.sched_getaffinity = lambda: 64, lambda _: set(range(48))
from compositor.util.bands import CORES
print(CORES)
"""
V1 = "5:memory:/other\n4:cpu,cpuacct:{}\n3:cpuset:/other\n0::/other\n"


def v1(folder, quota):
    return {f"cpu/{folder}/cpu.cfs_quota_us": f"{quota}\n", f"cpu/{folder}/cpu.cfs_period_us": "50000\n"}


def v2(folder, quota):
    return {f"{folder}/cpu.max": f"{quota} 50000\n"}


MACHINES = {
    "no cgroups": (None, {}, 48),
    "v1, no quota": (V1.format("/a"), v1(".", -1) | v1("a", -1) | v1("other", 50000), 48),
    "v1, a container": (V1.format("/docker/5f2e"), v1(".", 150000), 3),
    "v1, a service": (V1.format("/a/b"), v1(".", -1) | v1("a", 250000) | v1("a/b", -1), 5),
    "v2, a container": ("0::/\n", v2(".", 75000), 2),
    "v2, a service": ("0::/a/b:c\n", v2("a", "max") | v2("a/b:c", 10000), 1),
    "v2, a tighter slice above it": ("0::/a/b/c\n", v2("a", 200000) | v2("a/b", 400000), 4),
    "v2, more than it may run on": ("0::/a\n", v2("a", 3000000), 48),
}


@pytest.mark.skipif(sys.platform != "linux", reason="cgroups are Linux's")
@pytest.mark.parametrize(("membership", "files", "cores"), MACHINES.values(), ids=MACHINES)
def test_the_tightest_quota_counts(tmp_path, membership, files, cores):
    tree = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (tree | {"proc/self/cgroup": membership} if membership else {}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert int(subprocess.check_output([sys.executable, "-c", PRETEND, tmp_path])) == cores
