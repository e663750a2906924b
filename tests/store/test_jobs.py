"""Leases, on both kinds of database."""

import pytest

from compositor import Conflict
from compositor.messages.records import Saved
from compositor.store import leases
from compositor.store.jobs import JobInputs
from compositor.store.results import NewFile


def added(jobs):
    return jobs.add(Saved("scene", 1, None, "{}"), JobInputs("{}", "{}", b""), (), 9, [], None)


def test_a_run_that_has_lost_its_lease_stores_nothing(open_store, monkeypatch):
    one, two = open_store().jobs, open_store().jobs
    job_id = added(one)
    with monkeypatch.context() as patch:
        patch.setattr(leases, "LEASE_SECONDS", -1)
        lapsed = one.leases.take(None)
    held = two.leases.take(None)
    assert (lapsed.job_id, held.job_id, one.leases.take(None)) == (job_id, job_id, None)
    with pytest.raises(Conflict):
        one.results.add(lapsed, [NewFile("a.png", b"late", 1)], [], [])
    two.results.add(held, [NewFile("a.png", b"first", 1), NewFile("b.png", b"second", 2)], [], ["\0"])
    assert one.results.read(one.results.files(job_id, "b.png")) == [b"second"]
    one.cancel(job_id)
    with pytest.raises(Conflict):
        two.leases.finish(held)
    assert (two.status(job_id).state, two.status(job_id).drawn) == ("cancelled", 2)


def test_a_job_that_keeps_killing_its_service_fails_and_lets_the_next_one_run(open_store, monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", -1)
    jobs = open_store().jobs
    first, second = added(jobs), added(jobs)
    assert [jobs.leases.take(None).job_id for _ in range(11)] == [first] * 10 + [second]
    assert "keeps dying" in jobs.status(first).error.cause
