"""The engine in the caller's own process."""

from collections.abc import Iterable, Sequence
from typing import Any

from compositor.assets.local import LocalFiles
from compositor.batch.tasks import Outcome, Recipe, Task
from compositor.sdk.session import Session
from compositor.service import Service
from compositor.settings import Settings, load_settings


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
        super().__init__(self._service, settings)

    def _run_tasks(self, recipe: Recipe, tasks: Iterable[Task]) -> Iterable[Sequence[Outcome]]:
        from compositor.batch.processes import on_every_core

        return on_every_core(self._service, recipe, tasks)
