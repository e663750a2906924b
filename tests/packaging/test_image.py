"""What the Dockerfile relies on, tried without Docker."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from compositor.devices.cpu.compiler import native

DOCKERFILE = (Path(__file__).parents[2] / "Dockerfile").read_text("utf-8")
# It may read an interpreter that lies in root's home, and nothing is its own.
AS_A_STRANGER = (
    *("setpriv", "--reuid=54321", "--regid=54321", "--clear-groups"),
    *("--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"),
)
BUILD = """
import runpy, sys
sys.prefix = sys.argv[1]
from compositor.devices.cpu.compiler import native
only = native.host_family()  # The other families would take as long again, each.
native.families, native.host_family = lambda: [only], lambda: only
runpy.run_module(sys.argv[2], run_name="__main__")
"""
START = """
import sys
sys.prefix = sys.argv[1]
from compositor import Compositor
with Compositor(backend="CPU") as c:
    scene = {"width": 40, "height": 30, "background": "#80ff40", "layers": [{"fill": "#ff80ff", "blend": "multiply"}]}
    print(c.render(scene).array[9, 9, :3].tobytes().hex(), "compositor.devices.frontend.parse" in sys.modules)
"""


def test_the_user_is_a_number_and_not_root():
    assert re.findall(r"^USER [1-9]\d*$", DOCKERFILE, re.MULTILINE)


@pytest.mark.skipif(os.name != "posix", reason="needs users and modes")
def test_a_container_compiles_nothing_unless_others_could_have_written_its_code(tmp_path):
    for module in re.findall(r"python -m (compositor\S+)", DOCKERFILE):
        subprocess.run([sys.executable, "-c", BUILD, tmp_path, module], check=True)
    user = AS_A_STRANGER if os.geteuid() == 0 and shutil.which("setpriv") else ()

    def start():
        homeless = os.environ | {"HOME": os.devnull, "XDG_CACHE_HOME": os.devnull}
        return subprocess.check_output([*user, sys.executable, "-c", START, tmp_path], env=homeless).split()

    assert start() == [b"808040", b"False"]
    (tmp_path / "share/compositor/kernels").chmod(0o777)
    assert start() == [b"808040", b"True"]


AVX2 = "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave"


@pytest.mark.parametrize(
    ("triple", "features", "family"),
    [
        ("x86_64-unknown-linux-gnu", "+sse4.2,+avx,-avx2", "x86-64-v2"),
        ("x86_64-unknown-linux-gnu", AVX2.replace("+fma", "-fma"), "x86-64-v2"),
        ("x86_64-unknown-linux-gnu", f"{AVX2},+avx512f,+avx512cd,-avx512vl", "x86-64-v3"),
        ("x86_64-unknown-linux-gnu", f"{AVX2},+avx512f,+avx512cd,+avx512vl,+avx512bw,+avx512dq", "x86-64-v4"),
        ("aarch64-unknown-linux-gnu", "+neon,+sve", "generic"),
    ],
)
def test_a_processor_gets_no_code_that_it_cannot_run(monkeypatch, triple, features, family):
    monkeypatch.setattr(native, "host", lambda: native.Target(triple, "any", features, 4))
    assert native.host_family().cpu == family
