"""Starts real `compositor serve` processes on loopback."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import ThreadingHTTPServer
from pathlib import Path

import httpx
import psutil

COMMAND = (sys.executable, "-m", "compositor")


def environment(**settings):
    return os.environ | {f"COMPOSITOR_{name.upper()}": str(value) for name, value in settings.items()}


def until(condition, seconds=30):
    """Wait for a condition, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def serving(handler, host="127.0.0.1", port=0, tls=None):
    """A small web server of the test's own. Gives its URL."""

    class Patient(ThreadingHTTPServer):
        request_queue_size = 64

    with Patient((host, port), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://{host}:{server.server_port}"
        finally:
            server.shutdown()


class Server:
    """`with Server(folder, max_layers=10) as server:` gives `server.url` and an httpx `server.http`."""

    def __init__(self, data_dir, *arguments, command=COMMAND, cwd=None, **settings):
        self.data_dir = data_dir
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._log = Path(self._folder.name, "log").open("ab")  # noqa: SIM115 (it lives until `stop`)
        self.process = subprocess.Popen(
            [*command, "serve", "--port", "0", "--data-dir", data_dir, *arguments],
            env=environment(**settings),
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )
        announcement = self.process.stdout.readline()
        assert announcement.startswith("Serving on "), f"the server did not start:\n{self.log}"
        self.url = announcement.split()[2]
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)

    @property
    def log(self):
        return Path(self._log.name).read_text("utf-8", "replace")

    def events(self, message):
        """The lines of the log that have this message. Drivers write lines of their own."""
        lines = (json.loads(line) for line in self.log.split("\n")[:-1] if line.startswith("{"))
        return [line for line in lines if line["message"] == message]

    @property
    def worker(self):
        """The process that answers, or that did last."""
        return psutil.Process(self.events("worker ready")[-1]["pid"])

    def kill(self):
        """As `kill -9`, on the supervisor and its worker."""
        if self.process.poll() is None:
            supervisor = psutil.Process(self.process.pid)
            for process in (supervisor, *supervisor.children()):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.wait()

    def stop(self):
        self.http.close()
        self.process.terminate()
        try:
            self.process.wait(20)
        finally:
            self.kill()
            self.process.stdout.close()
            self._log.close()
            self._folder.cleanup()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
