"""Batches that the service stores, draws in the background, and keeps the files of."""

from pathlib import PurePosixPath
from typing import Annotated, Any

from compositor.api.bodies import JsonBody
from compositor.api.events import EVENT_RESPONSES, Event
from compositor.api.openapi import ZIP_CONTENT, json_body
from compositor.api.parameters import TheService
from compositor.api.ranges import part_wanted
from compositor.api.replies import Stream, json_reply
from compositor.api.rules import Rules
from fastapi import APIRouter, Depends, Query, Request, Response

from compositor.encode.formats import MEDIA_TYPES, SUFFIXES
from compositor.jobs.desk import Jobs
from compositor.jobs.request import JobRequest
from compositor.messages.jobs import BRIEF, JobFiles, JobPage, JobStatus
from compositor.messages.records import Secret

router = APIRouter(tags=["Jobs"])

_EXAMPLE = {
    "scene": "ID",
    "rows": [{"file": "noon", "sun.fill": "gold"}, {"file": "dusk", "sun.fill": "red"}],
}
_ZIP: dict[int | str, dict[str, Any]] = {
    200: {"description": "The files so far", "content": ZIP_CONTENT},
    206: {"description": "The range that was asked for", "content": ZIP_CONTENT},
}
_MEDIA_TYPES = {suffix: MEDIA_TYPES[format] for suffix, format in SUFFIXES.items()} | {
    ".json": "application/json",
    ".html": "text/html; charset=utf-8",
}
_SANDBOX = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src 'self'",
    "X-Content-Type-Options": "nosniff",
}
_QUICK = Rules(lane="quick")


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


TheJobs = Annotated[Jobs, Depends(_jobs)]


@router.post(
    "/v1/jobs",
    status_code=202,
    response_model=JobStatus,
    openapi_extra=json_body(JobRequest, _EXAMPLE, "job"),
)
def submit_job(jobs: TheJobs, body: JsonBody) -> Response:
    """Draw a stored scene once for each row. The job is stored before this answers."""
    status = jobs.accept(*body.fields("job"))
    return json_reply(status, 202, {"Location": f"/v1/jobs/{status.id}"})


@router.get("/v1/jobs", response_model=JobPage)
@_QUICK
def list_jobs(
    jobs: TheJobs, cursor: str | None = None, limit: Annotated[int, Query(ge=1, le=1000)] = 50
) -> Response:
    """The newest first, each with its first failures and findings."""
    return json_reply(jobs.page(cursor, limit))


@router.get("/v1/jobs/{job_id}", response_model=JobStatus)
@_QUICK
def get_job(
    jobs: TheJobs, job_id: str, limit: Annotated[int | None, Query(ge=0, le=10**9)] = None
) -> Response:
    """With all its failures and findings, or with up to `limit` of each."""
    return json_reply(jobs.status(job_id, limit))


@router.get("/v1/jobs/{job_id}/events", response_class=Response, responses=EVENT_RESPONSES)
@Rules(lane=None)
async def watch_job(jobs: TheJobs, request: Request, job_id: str) -> Response:
    """A `progress` event with the job at each change, and then one `end`."""

    def latest() -> Event:
        status = jobs.status(job_id, BRIEF)
        return Event("end" if status.has_ended else "progress", status, status.has_ended)

    reply: Response = await request.app.state.events.reply(request, latest)
    return reply


@router.get("/v1/jobs/{job_id}/files", response_model=JobFiles)
@_QUICK
def list_job_files(jobs: TheJobs, job_id: str) -> Response:
    """Those that it has made so far."""
    return json_reply(jobs.files(job_id))


@router.get(
    "/v1/jobs/{job_id}/files/{name:path}", response_class=Response, responses={200: {"content": {"*/*": {}}}}
)
@_QUICK
def get_job_file(jobs: TheJobs, job_id: str, name: str) -> Response:
    """A picture, a file of labels, or the review page."""
    media_type = _MEDIA_TYPES.get(PurePosixPath(name).suffix, "text/plain; charset=utf-8")
    return Response(jobs.file(job_id, name), 200, _SANDBOX, media_type)


@router.get("/v1/jobs/{job_id}/zip", response_class=Response, responses=_ZIP)
def get_job_zip(jobs: TheJobs, request: Request, job_id: str) -> Response:
    """The files so far. To resume it, send `Range`, and its ETag as `If-Range`."""
    archive = jobs.archive(job_id)
    status, headers, span = part_wanted(request, f'"{archive.digest}"', archive.size)
    if span is None:
        return Response(None, status, headers)
    headers |= {
        "Content-Length": str(len(span)),
        "Content-Disposition": f'attachment; filename="job-{job_id}.zip"',
    }
    return Stream(archive.read(span), headers, "application/zip", status)


@router.post("/v1/jobs/{job_id}/cancel", response_model=JobStatus)
@_QUICK
def cancel_job(jobs: TheJobs, job_id: str, _: JsonBody) -> Response:
    """Stop it, unless it has ended. Its pictures stay."""
    return json_reply(jobs.cancel(job_id))


@router.post("/v1/jobs/{job_id}/retry", status_code=202, response_model=JobStatus)
@_QUICK
def retry_job(jobs: TheJobs, job_id: str, _: JsonBody) -> Response:
    """Draw the pictures that it lacks. Refused with 409 until it has ended."""
    return json_reply(jobs.retry(job_id), 202)


@router.delete("/v1/jobs/{job_id}", status_code=204)
def delete_job(jobs: TheJobs, job_id: str) -> None:
    """Stop it, and delete it with its files."""
    jobs.delete(job_id)


@router.get("/v1/webhook-secret", response_model=Secret)
@_QUICK
def get_webhook_secret(service: TheService) -> Response:
    """The secret that signs webhooks, for their receivers to check them with."""
    secret = Secret(secret=service.storage.open().webhooks.secret())
    return json_reply(secret, headers={"Cache-Control": "no-store"})


@router.delete("/v1/webhook-secret", status_code=204)
@_QUICK
def replace_webhook_secret(service: TheService) -> None:
    """Sign with a new one from now on."""
    service.storage.open().webhooks.replace_secret()
