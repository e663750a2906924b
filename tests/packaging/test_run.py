"""`./run` on a machine with no fonts, whose programs are stand-ins that note how they are called."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(os.name != "posix", reason="needs Bash")
@pytest.mark.parametrize("user", [0, 1000])
def test_noto_is_installed_by_root_and_suggested_to_others_and_only_once(tmp_path, user):
    (programs := tmp_path / ".venv" / "bin").mkdir(parents=True)
    for name in ("run", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    scripts = dict.fromkeys(("pip", "python", "compositor", "find"), "")
    for name, script in (scripts | {"id": f"echo {user}", "apt-get": 'echo "called: $*"'}).items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    variables = os.environ | {"PATH": f"{programs}:{os.environ['PATH']}"}

    def said():
        command = ["bash", tmp_path / "run", "doctor"]
        return subprocess.run(command, env=variables, capture_output=True, text=True, check=True).stderr

    (line,) = (line for line in said().splitlines() if "fonts-noto-core fonts-noto-cjk" in line)
    assert line.startswith("called: install") if user == 0 else "sudo" in line
    assert said() == ""
