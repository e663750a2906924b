"""A batch's helper processes, from whatever calls it, and the chunks that they are given."""

import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest

from compositor import CompositorError, on_processes
from compositor.batch.chunks import Chunks
from compositor.batch.tasks import Task
from compositor.devices.adapter import Adapter
from compositor.pool import sizing
from compositor.util.bands import CORES
from tests.batch.project import SCENE, files, pixel
from tests.servers import COMMAND, has_ended, until
from tests.service.pictures import BLUE

pytestmark = pytest.mark.usefixtures("project")
two_cores = pytest.mark.skipif(CORES < 2, reason="a helper needs a core")

UNGUARDED = """
import sys, threading, psutil
from compositor import Compositor

print("once")
if sys.argv[1] == "thread":
    threading.Thread(target=threading.Event().wait, daemon=True).start()
kinds = set()

def look(report):
    if report.drawn == 1:
        kinds.update("spawn" if "-c" in each.cmdline() else "fork" for each in psutil.Process().children())

with Compositor(backend="CPU") as c:
    report = c.batch("scene.json", [{"box.x": n % 50} for n in range(700)], "out", progress=look)
print(report.drawn, *kinds, len(psutil.Process().children()))
"""


@two_cores
@pytest.mark.parametrize("beside", ["nothing", "thread"])
def test_a_long_batch_starts_helpers_at_once_and_forks_only_a_lone_thread(beside):
    Path("script.py").write_text(UNGUARDED)
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    said = subprocess.check_output([sys.executable, "script.py", beside], env=environment, text=True)
    kind = "fork" if beside == "nothing" and sys.platform == "linux" else "spawn"
    assert said.split() == ["once", "700", kind, "0"]
    assert all(pixel(f"{n + 1:05}.png", n % 50) == BLUE for n in range(700))


@two_cores
@pytest.mark.skipif(sys.platform == "win32", reason="it has no process groups")
@pytest.mark.parametrize("ending", ["Ctrl-C", "parent", "helper"])
def test_a_batch_with_helpers_is_resumed_however_it_ends(compositor, ending):
    Path("t.csv").write_text("box.x\n" + "\n".join(str(n % 50) for n in range(1500)))
    command = [*COMMAND, "batch", "scene.json", "t.csv", "-o", "out"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A shell's background job ignores it.
    with psutil.Popen(command, stderr=subprocess.PIPE, start_new_session=True, preexec_fn=heed) as process:
        children = until(lambda: len(files()) > 100 and process.children())
        if ending == "Ctrl-C":
            os.killpg(process.pid, signal.SIGINT)
        else:
            (process if ending == "parent" else children[0]).kill()
        said = process.communicate(timeout=120)[1]
    assert until(lambda: all(map(has_ended, children)))
    assert (said, process.returncode) == (b"", {"Ctrl-C": 130, "parent": -9, "helper": 0}[ending])
    there = len(files())
    report = compositor.batch("scene.json", "t.csv", "out")
    assert (report.kept, report.drawn, report.failures) == (there, 1500 - there, [])
    assert [path.name for path in Path("out").glob(".*")] == [".compositor-batch.db"]


def test_a_frozen_application_is_not_started_again(compositor, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr("compositor.pool.starting.can_fork", lambda: False)
    monkeypatch.setattr("compositor.batch.processes._SECONDS_FOR_A_HELPER", 0.001)
    monkeypatch.delattr(subprocess, "Popen")
    rows = [{"box.x": n} for n in range(20)]
    assert compositor.batch(SCENE, rows, "out").drawn == 20
    with pytest.raises(CompositorError, match="cannot start Python"):
        compositor.batch(SCENE, rows, "out", executor=on_processes(1))


@pytest.mark.parametrize(
    ("backend", "gibibytes", "helpers"), [("CPU", 64, 31), ("CPU", 2, 3), ("CPU", 0, 0), ("Vulkan", 64, 7)]
)
def test_cores_memory_and_a_gpu_bound_the_helpers(monkeypatch, backend, gibibytes, helpers):
    monkeypatch.setattr(sizing, "CORES", 32)
    monkeypatch.setattr(sizing, "usable_memory", lambda: gibibytes * 2**30)
    adapter = Adapter(name="", backend=backend, software=backend == "CPU", max_texture_side=8192)
    assert sizing.most_helpers(adapter, 8) == helpers


def chunk_sizes(tasks, total, task_seconds=0.001):
    chunks, sizes = Chunks(tasks, total), []
    while chunk := chunks.take(6):
        chunks.time(len(chunk), len(chunk) * task_seconds)
        sizes.append(len(chunk))
    return sizes


def tasks(rows, sizes=1, files=()):
    return (Task(row, "", {}, None, None, files) for row in range(rows) for _ in range(sizes))


def test_chunks_are_large_only_for_many_quick_tasks_that_hold_little(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("compositor.batch.chunks.monotonic", lambda: clock[0])

    def slowly(items):
        for item in items:
            clock[0] += 0.2
            yield item

    sizes = chunk_sizes(tasks(2000, files=[Path("a.png")]), 2000)
    assert (sum(sizes), sizes[0], sizes[len(sizes) // 4], max(sizes), sizes[-1]) == (2000, 1, 16, 16, 1)
    assert max(chunk_sizes(tasks(2000), None)) == 16
    assert {size % 5 for size in chunk_sizes(tasks(400, sizes=5), 2000)} == {0}
    assert max(chunk_sizes(tasks(2000), 2000, task_seconds=0.5)) == 1
    assert max(chunk_sizes(slowly(tasks(2000)), None)) == 1
    for file in np.zeros((4, 4, 3), np.uint8), b"PNG", "https://example.com/a.png":
        assert max(chunk_sizes(tasks(2000, files=[file]), 2000)) == 1
