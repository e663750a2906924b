"""The engine in the caller's own process."""

import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from compositor.assets.local import LocalFiles
from compositor.batch.tasks import Outcome, Recipe, Task
from compositor.sdk.session import Session
from compositor.service import Service
from compositor.settings import Settings, load_settings

if TYPE_CHECKING:
    from compositor.jobs.desk import Jobs


class Compositor(Session):
    """Takes `Settings`, or any of their fields by name.

    It writes to the data directory only to store a scene. Uploads that no stored scene uses end with it,
    unless `data_dir` or a bucket is set: whoever names one means to find them there again.
    """

    def __init__(self, settings: Settings | None = None, **fields: Any) -> None:
        if settings is None or fields:
            settings = load_settings(**(settings.model_dump(exclude_unset=True) if settings else {}) | fields)
        keep_uploads = "data_dir" in settings.model_fields_set or settings.bucket_url is not None
        self._service = Service(settings, LocalFiles(settings.max_upload_bytes), keep_uploads)
        self._desk: Jobs | None = None
        self._opening = threading.Lock()
        super().__init__(self._service, self._open_jobs, settings)

    def close(self) -> None:
        with self._opening:
            if self._desk:
                self._desk.close()
                self._desk = None
        super().close()

    def _open_jobs(self) -> "Jobs":
        from compositor.jobs.desk import Jobs  # It loads SQLAlchemy.

        with self._opening:
            self._desk = self._desk or Jobs(self._service, only_its_own=True)
            return self._desk

    def _run_tasks(self, recipe: Recipe, tasks: Iterable[Task]) -> Iterable[Sequence[Outcome]]:
        from compositor.batch.processes import on_every_core

        return on_every_core(self._service, recipe, tasks)
