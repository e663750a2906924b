"""Starts real `compositor serve` processes on loopback."""

import os
import subprocess
import sys
import tempfile

import httpx

COMMAND = (sys.executable, "-m", "compositor")


def environment(**settings):
    return os.environ | {f"COMPOSITOR_{name.upper()}": str(value) for name, value in settings.items()}


class Server:
    """`with Server(folder, max_layers=10) as server:` gives `server.url` and an httpx `server.http`."""

    def __init__(self, data_dir, *arguments, command=COMMAND, cwd=None, **settings):
        self.data_dir = data_dir
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115 (it lives until `stop`)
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
        self._log.seek(0)
        return self._log.read()

    def kill(self):
        """As `kill -9`."""
        self.process.kill()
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

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
