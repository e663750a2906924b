"""Starts a helper's process: as a copy of this one where that is safe, since a copy need not import anything."""

import gc
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from compositor.errors import Unavailable
from compositor.pool.child import main

# A terminal or a supervisor signals all processes. The parent decides, from a helper's first moment.
_SIGNALS = signal.SIGINT, signal.SIGTERM
_MAIN = f"""import signal, sys
for kind in {[*map(int, _SIGNALS)]}: signal.signal(kind, signal.SIG_IGN)
sys.path[:] = sys.argv[1:]
from compositor.pool.child import main
main()"""


def can_fork() -> bool:
    """Neither a graphics driver nor another thread's locks survive it, be that thread Python's or a library's."""
    with suppress(OSError):
        if sys.platform == "linux" and "wgpu" not in sys.modules:
            return len(list(Path("/proc/self/task").iterdir())) == 1
    return False


def start_process() -> "Process":
    if can_fork():
        return _Fork()
    if getattr(sys, "frozen", False) or not Path(sys.executable or "").name.lower().startswith("python"):
        raise Unavailable("this application cannot start Python in another process")
    command = [sys.executable, "-c", _MAIN, *map(str, sys.path)]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    if sys.platform == "linux" and process.stdout:
        import fcntl

        with suppress(OSError):  # Pictures come back through it, and each read waits for the GIL.
            fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, 2**20)
    return process


class _Fork:
    """As much of `Popen` as a helper needs."""

    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        for end in ours, theirs:
            end.setblocking(True)  # Whatever default timeout the caller has set.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
        try:
            if not (pid := os.fork()):
                try:
                    ours.close()
                    for standard in 0, 1:
                        os.dup2(theirs.fileno(), standard)
                    gc.freeze()  # Or the collector would copy every page that it shares.
                    main()
                finally:
                    os._exit(1)  # It must never return into the caller's code.
            self._pid, self.stdin, self.stdout = pid, ours.makefile("wb"), ours.makefile("rb")
        finally:
            ours.close()
            theirs.close()
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._pid, signal.SIGKILL)

    def wait(self) -> int:
        with suppress(ChildProcessError):  # The caller may ignore SIGCHLD.
            return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return 0


Process = subprocess.Popen[bytes] | _Fork
