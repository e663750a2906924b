"""A handle on a job."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryFile
from time import monotonic, sleep
from zipfile import ZipFile

from compositor.backend import JobBackend
from compositor.errors import Conflict, Unavailable, Unreadable
from compositor.messages.jobs import JobFile, JobStatus
from compositor.util.disk import write_whole

_POLL_SECONDS, _OUTAGE_SECONDS = 0.1, 120


class Job:
    def __init__(self, jobs: JobBackend, job_id: str) -> None:
        self._jobs, self.id = jobs, job_id

    def status(self) -> JobStatus:
        """As it is now, with all its failures and findings."""
        return self._jobs.status(self.id, None)

    def wait(self, progress: Callable[[JobStatus], object] | None = None) -> JobStatus:
        """Until it has ended, through restarts of the service. If it could not go on, the cause is raised.

        `progress` is told of each change, with the failures counted but not listed.
        """
        before = None
        for status in self.polls():
            if progress and status != before:
                progress(before := status)
        return self.status()

    def polls(self) -> Iterator[JobStatus]:
        """What `wait` sees, several times a second."""
        self._jobs.attend(self.id)
        heard_at = monotonic()
        while True:
            try:
                status = self._jobs.status(self.id, 0)
            except Unavailable:
                if monotonic() > heard_at + _OUTAGE_SECONDS:
                    raise
            else:
                yield status
                if status.error:
                    raise status.error.to_error()
                if status.has_ended:
                    return
                heard_at = monotonic()
            sleep(_POLL_SECONDS)

    def files(self) -> list[JobFile]:
        """Those that it has made so far."""
        return self._jobs.files(self.id).files

    def read(self, name: str) -> bytes:
        """One of its files."""
        return self._jobs.file(self.id, name)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Write the files that it has made so far. If another file has one's name, none is, unless `overwrite`."""
        (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=folder) as download:
            download.writelines(self._jobs.zip(self.id))
            with ZipFile(download) as archive:
                paths = {name: _within(folder, name) for name in archive.namelist()}
                for name, path in () if overwrite else paths.items():
                    if os.path.lexists(path) and not (
                        path.is_file() and path.read_bytes() == archive.read(name)
                    ):
                        raise Conflict(f"{os.fspath(path)!r} is there already: move it, or ask to overwrite")
                for name, path in paths.items():
                    path.parent.mkdir(exist_ok=True)
                    write_whole(path, [archive.read(name)])
        return list(paths.values())

    def cancel(self) -> JobStatus:
        """Stop it. Its pictures stay."""
        return self._jobs.cancel(self.id)

    def retry(self) -> JobStatus:
        """Draw the pictures that it lacks, once it has ended."""
        return self._jobs.retry(self.id)

    def delete(self) -> None:
        """Stop it, and delete it with its files."""
        self._jobs.delete(self.id)

    def __repr__(self) -> str:
        return f"<Job {self.id}>"


def _within(folder: Path, name: str) -> Path:
    """The name comes from a server. Windows has the most ways to lead out of a folder."""
    if (path := PureWindowsPath(name)).anchor or ".." in path.parts:
        raise Unreadable(f"the job's zip has a file that lies outside it: {name[:200]!r}")
    return folder / name
