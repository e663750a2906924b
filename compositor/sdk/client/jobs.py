"""Jobs on a service."""

from collections.abc import Iterator, Mapping
from typing import Any

from compositor.messages.jobs import JobFiles, JobPage, JobStatus
from compositor.scene.patch import to_json_bytes
from compositor.scene.values import FileLike
from compositor.sdk.client.assets import RemoteAssets
from compositor.sdk.client.connection import Connection, segment


class RemoteJobs:
    def __init__(self, connection: Connection, assets: RemoteAssets) -> None:
        self._connection, self._send, self._assets = connection, connection.send, assets

    def keep(self, file: FileLike) -> str:
        return self._assets.keep(file)

    def submit(self, fields: Mapping[str, Any], table: tuple[str, bytes]) -> JobStatus:
        parts = {"job": ("job", to_json_bytes(fields)), "files": table}
        return JobStatus.model_validate_json(self._send("POST", _path(), parts=parts).content)

    def attend(self, job_id: str) -> None:
        """A service runs all its jobs."""

    def status(self, job_id: str, most: int | None) -> JobStatus:
        return JobStatus.model_validate_json(self._send("GET", _path(job_id), query={"limit": most}).content)

    def page(self, cursor: str | None, limit: int) -> JobPage:
        response = self._send("GET", _path(), query={"cursor": cursor, "limit": limit})
        return JobPage.model_validate_json(response.content)

    def files(self, job_id: str) -> JobFiles:
        return JobFiles.model_validate_json(self._send("GET", _path(job_id, "files")).content)

    def file(self, job_id: str, name: str) -> bytes:
        return self._send("GET", _path(job_id, "files", *name.split("/"))).content

    def zip(self, job_id: str) -> Iterator[bytes]:
        return self._connection.chunks("GET", _path(job_id, "zip"), None, {})

    def cancel(self, job_id: str) -> JobStatus:
        return JobStatus.model_validate_json(
            self._send("POST", _path(job_id, "cancel"), idempotent=True).content
        )

    def retry(self, job_id: str) -> JobStatus:
        return JobStatus.model_validate_json(self._send("POST", _path(job_id, "retry")).content)

    def delete(self, job_id: str) -> None:
        self._send("DELETE", _path(job_id))


def _path(*names: str) -> str:
    return "/".join(["/v1/jobs", *map(segment, names)])
