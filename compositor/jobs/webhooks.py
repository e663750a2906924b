"""Tells of a job's end, as Standard Webhooks has it: signed, and at least once."""

import logging
from collections.abc import Collection
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime

from pydantic_core import to_json
from standardwebhooks.webhooks import Webhook

from compositor.errors import MissingFile, NotFound
from compositor.messages.jobs import BRIEF, JobStatus
from compositor.service import Service
from compositor.store.leases import LEASE_SECONDS
from compositor.store.webhooks import Delivery

_PAUSES = 1, 5, 30, 300, 1800, 7200, 18_000, 36_000
"""In seconds, between one try and the next."""
_GONE = 410
_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


def deliver_due(service: Service, among: Collection[str] | None) -> None:
    store, sent = service.storage.open(), dict[Delivery, Future[int]]()
    for delivery in store.webhooks.take_due(service.settings.url_timeout + LEASE_SECONDS, among):
        with suppress(NotFound):
            if (job := store.jobs.status(delivery.job_id, BRIEF)).ended:
                message = _message(job, job.ended, store.webhooks.secret())
                sent[delivery] = service.assets.downloads.fetcher().post(delivery.url, *message)
    for delivery, answer in sent.items():
        try:
            status = answer.result()
            fault = None if 200 <= status < 300 else f"it answered {status}"
        except MissingFile as error:
            status, fault = 0, error.cause
        tries_again = fault and status != _GONE and delivery.tries <= len(_PAUSES)
        store.webhooks.settle(delivery, _PAUSES[delivery.tries - 1] if tries_again else None)
        about = {"job": delivery.job_id, "tries": delivery.tries, "error": fault}
        _log.log(logging.WARNING if fault else logging.INFO, "webhook", extra=about)


def _message(job: JobStatus, ended: datetime, secret: str) -> tuple[bytes, dict[str, str]]:
    """Its id is the same at each try, and another once the job has been retried."""
    message_id, now = f"msg_{job.id}_{ended.timestamp() * 1e6:.0f}", datetime.now(UTC)
    body = to_json({"type": f"job.{job.state}", "timestamp": ended, "data": job})
    return body, {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(message_id, now, body.decode()),
    }
