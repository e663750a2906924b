"""Which jobs' webhooks are due, and the secret that signs them."""

import time
from base64 import b64encode
from collections.abc import Collection
from secrets import token_bytes
from typing import NamedTuple

from sqlalchemy import select, update

from compositor.store.database import Database
from compositor.store.tables import jobs, secrets

_FOR_WEBHOOKS = secrets.c.name == "webhooks"
_AT_ONCE = 16


class Delivery(NamedTuple):
    job_id: str
    url: str
    tries: int
    """This one included."""
    until: float


class WebhookStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def secret(self) -> str:
        with self._database.transaction() as connection:
            return str(connection.execute(select(secrets.c.value).where(_FOR_WEBHOOKS)).scalar_one())

    def replace_secret(self) -> None:
        new = f"whsec_{b64encode(token_bytes(32)).decode()}"
        with self._database.transaction() as connection:
            connection.execute(update(secrets).where(_FOR_WEBHOOKS).values(value=new))

    def take_due(self, seconds: float, among: Collection[str] | None) -> list[Delivery]:
        """Nobody else gets them for so long. They are then due again, in case their sender has died."""
        is_due, taken = jobs.c.notify_at <= (now := time.time()), list[Delivery]()
        due = select(jobs.c.id, jobs.c.webhook, jobs.c.notify_tries).where(is_due).order_by(jobs.c.id)
        with self._database.transaction() as connection:
            for job_id, url, tries in connection.execute(due).all():
                if len(taken) < _AT_ONCE and (among is None or job_id in among):
                    this, delivery = jobs.c.id == job_id, Delivery(job_id, url, tries + 1, now + seconds)
                    later = update(jobs).values(notify_at=delivery.until, notify_tries=delivery.tries)
                    taken += [delivery] * connection.execute(later.where(this, is_due)).rowcount
        return taken

    def settle(self, delivery: Delivery, again_in: float | None) -> None:
        """Unless the job has been retried meanwhile."""
        this = update(jobs).where(jobs.c.id == delivery.job_id, jobs.c.notify_at == delivery.until)
        with self._database.transaction() as connection:
            connection.execute(this.values(notify_at=again_in and time.time() + again_in))
