"""Draws a leased job's batch into the store, from wherever earlier runs have got to."""

import ctypes
import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial

from compositor.batch import label_files
from compositor.batch.cluster import on_ray
from compositor.batch.planning import Batch
from compositor.batch.processes import on_every_core
from compositor.batch.review import REVIEW, review_page
from compositor.batch.tasks import Drawn, Failure, Outcome
from compositor.errors import TooLarge
from compositor.jobs.packing import Packer
from compositor.jobs.request import StoredRequest
from compositor.messages.findings import Look
from compositor.messages.jobs import RowFailure
from compositor.service import Service
from compositor.settings import Settings
from compositor.store.leases import Lease
from compositor.store.results import NewFile

_NICENESS, _BELOW_NORMAL_ON_WINDOWS = 10, 0x4000


def runner(settings: Settings) -> Callable[[Lease], None]:
    """The role of the process that draws jobs. Its threads and helpers inherit its low priority."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetPriorityClass(ctypes.c_void_p(-1), _BELOW_NORMAL_ON_WINDOWS)
    else:
        os.nice(_NICENESS)
    gc.set_threshold(10_000)  # As for the command.
    return partial(_run, Service(settings))


def _run(service: Service, lease: Lease) -> None:
    store, settings = service.storage.open().jobs, service.settings
    store.results.begin(lease)
    document, request, rows = store.inputs(lease.job_id)
    executor = on_ray(settings.ray_address) if settings.ray_address else None
    batch = StoredRequest.read(request).batch(service, document, rows, executor=executor)
    run = _Run(service, lease, batch)
    run.draw()
    run.describe()


class _Run:
    def __init__(self, service: Service, lease: Lease, batch: Batch) -> None:
        self._service, self._lease, self._batch = service, lease, batch
        self._results = service.storage.open().jobs.results
        earlier = self._results.files(lease.job_id)
        self._rows = {file.name: file.row or 0 for file in earlier}
        """Of the pictures that there are."""
        self._names: list[str] = []
        """In the order of the rows, those that fail too."""
        self._failed, self._bytes = set[int](), sum(file.bytes for file in earlier)

    def draw(self) -> None:
        batch = self._batch
        batch.recipe = batch.recipe._replace(total=(batch.recipe.total or 0) - len(self._rows))
        with Packer(self._store) as packer:
            tasks = batch.tasks(partial(self._note, packer), lambda name, _: self._names.append(name))
            left = (task for task in tasks if task.file_name not in self._rows)
            with closing(batch.outcomes(partial(on_every_core, self._service), left)) as outcomes:
                for each in outcomes:
                    self._note(packer, each)

    def describe(self) -> None:
        """Adds the files that are about all the pictures."""
        with Packer(self._store) as packer:
            for name, chunks in self._descriptions():
                self._add(packer, NewFile(name, b"".join(chunks)))

    def _descriptions(self) -> Iterator[tuple[str, Iterable[bytes]]]:
        options, job_id = self._batch.options, self._lease.job_id
        pictures = [name for name in self._names if name in self._rows]
        if options.review:
            looks = {name: Look.model_validate_json(look) for _, name, look in self._results.looks(job_id)}
            shown = {name: (self._rows[name], looks.get(name)) for name in pictures}
            yield REVIEW, review_page(self._results.failures(job_id)[1], shown)
        if options.labels and pictures:
            read = partial(self._results.annotations, job_id)
            files, classes, keypoints = label_files.planned(
                options, read, pictures, pictures, options.classes or ()
            )
            yield from ((name, make()) for name, make in files.items())
            if options.yolo:
                yield label_files.DATA, label_files.data_yaml(classes, keypoints)

    def _note(self, packer: Packer, outcome: Outcome) -> None:
        match outcome:
            case Drawn(row, name, bytes(data)):
                look, self._rows[name] = outcome.look.model_dump_json() if outcome.look else None, row
                self._add(packer, NewFile(name, data, row, look, outcome.annotations))
            case Failure(row, error, name) if row not in self._failed:
                self._failed.add(row)
                packer.add(RowFailure.of(error, row=row, file_name=name))

    def _add(self, packer: Packer, file: NewFile) -> None:
        self._bytes += len(file.data)
        if self._bytes > (limit := self._service.settings.max_job_bytes):
            raise TooLarge(f"its files would be larger than {limit:,} bytes (max_job_bytes)")
        packer.add(file)

    def _store(self, files: list[NewFile], failures: list[RowFailure]) -> None:
        self._results.add(self._lease, files, failures, self._batch.report.ignored)
