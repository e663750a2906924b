"""Takes jobs, and answers for them. Every method blocks and is thread-safe."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from compositor.assets.local import is_asset_id
from compositor.assets.source import Source
from compositor.errors import INPUT_ERRORS, NotFound, blaming
from compositor.jobs.archive import Archive
from compositor.jobs.dispatcher import Dispatcher
from compositor.jobs.request import JobRequest, StoredRequest, asset_ids_in, options_in, table_of
from compositor.messages.jobs import JobFile, JobFiles, JobPage, JobStatus
from compositor.messages.problems import Mistake
from compositor.scene.explain import validated
from compositor.scene.patch import to_json_bytes
from compositor.scene.values import FileLike
from compositor.service import Service
from compositor.service.assets import Parts
from compositor.store.jobs import JobInputs
from compositor.util.bands import in_parallel


class Jobs:
    """A server runs every job in the store. A program runs `only_its_own`: those that it submits or waits for."""

    def __init__(self, service: Service, only_its_own: bool = False) -> None:
        self._service, self._store = service, service.storage.open().jobs
        self._dispatcher = Dispatcher(service, only_its_own)

    def keep(self, file: FileLike) -> str:
        return self._service.assets.keep(self._service.assets.source(file))

    def submit(self, fields: Mapping[str, Any], table: tuple[str, bytes]) -> JobStatus:
        return self.accept(json.loads(to_json_bytes(fields)), {table[0]: Source.of(table[1])})

    def accept(self, fields: Mapping[str, Any], parts: Parts) -> JobStatus:
        """Whatever would spoil every row is refused now."""
        service, asked, options = self._service, validated(JobRequest, fields), options_in(fields)
        self._store.check_room()
        stored = service.scenes.get(asked.scene, asked.revision)
        if asked.webhook is not None:
            with blaming(None, "webhook"):
                service.assets.downloads.fetcher().check(asked.webhook)
        table_name, rows = table_of(service, asked, parts)
        resolve = service.assets.resolver(parts)
        if (profile := options.get("profile")) is not None:
            with blaming(None, "profile"):
                options["profile"] = service.assets.keep(resolve(profile))
        request = StoredRequest(options=options, table_name=table_name, files=asked.files)
        report = request.batch(service, stored.document, rows).report

        def kept(name: str) -> str | Mistake:
            try:
                return service.assets.keep(resolve(name))
            except INPUT_ERRORS as error:
                return Mistake(cause=error.cause)

        names = [name for name in parts if name != table_name and not is_asset_id(name)]
        files = dict(zip(names, in_parallel(kept, names, "check"), strict=True))
        inputs = JobInputs(
            stored.document, request.model_copy(update={"files": files | asked.files}).text(), rows
        )
        needed = asset_ids_in(inputs.request.encode(), rows).union(stored.assets)
        job_id = self._store.add(stored, inputs, needed, report.total or 0, report.ignored, asked.webhook)
        status = self._store.status(job_id)
        self.attend(job_id)
        return status

    def attend(self, job_id: str) -> None:
        self._dispatcher.attend(job_id)

    def status(self, job_id: str, most: int | None = None) -> JobStatus:
        return self._store.status(job_id, most)

    def page(self, cursor: str | None, limit: int) -> JobPage:
        return self._store.page(cursor, limit)

    def files(self, job_id: str) -> JobFiles:
        self._store.check(job_id)
        stored = self._store.results.files(job_id)
        return JobFiles(files=[JobFile(name=each.name, bytes=each.bytes, row=each.row) for each in stored])

    def file(self, job_id: str, name: str) -> bytes:
        self._store.check(job_id)
        if "\0" in name or not (found := self._store.results.files(job_id, name)):
            raise NotFound(f"the job has no file {name[:300]!r}")
        return self._store.results.read(found)[0]

    def archive(self, job_id: str) -> Archive:
        self._store.check(job_id)
        return Archive(self._store.results, job_id)

    def zip(self, job_id: str) -> Iterator[bytes]:
        return (archive := self.archive(job_id)).read(range(archive.size))

    def cancel(self, job_id: str) -> JobStatus:
        self._store.cancel(job_id)
        self.attend(job_id)
        return self.status(job_id)

    def retry(self, job_id: str) -> JobStatus:
        self._store.retry(job_id)
        status = self.status(job_id)
        self.attend(job_id)
        return status

    def delete(self, job_id: str) -> None:
        self._store.delete(job_id)

    def close(self) -> None:
        """A job that is running waits in the store for the next start."""
        self._dispatcher.close()
