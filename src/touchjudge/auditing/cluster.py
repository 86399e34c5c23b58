"""Running jobs on a Dask cluster. Workers read the transcripts themselves, at the same paths."""

import logging
from collections.abc import Sequence
from importlib import import_module

from touchjudge.auditing.jobs import Job, Outcome, Outcomes, Unread, standards
from touchjudge.auditing.session import run_job
from touchjudge.errors import InputError

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


def run_on_cluster(jobs: Sequence[Job], address: str) -> Outcomes:
    """Outcomes as they come. The scheduler gives a dead worker's jobs to the others."""
    try:
        distributed = import_module("distributed")
    except ImportError as error:
        raise InputError("--scheduler needs the cluster extra: run `pip install '.[cluster]'` in the clone") from error
    # Dask logs a traceback for each lost connection. The outcomes name the cause once.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise InputError(f"{address}: the scheduler has no workers") from error
        futures = client.map(_run_remotely, list(jobs), expected=standards(), pure=False)
        by_key = {future.key: job for future, job in zip(futures, jobs, strict=True)}
        for future in distributed.as_completed(futures, loop=client.loop):
            job = by_key[future.key]
            try:
                outcome = future.result()
            except Exception as error:
                outcome = Unread(f"{job.source.name}: not audited on the cluster: {type(error).__name__}: {error}")
            yield job, outcome


def _run_remotely(job: Job, expected: str) -> Outcome:
    if standards() != expected:
        return Unread(f"{job.source.name}: not audited, as a worker has another version, other rubrics or other tuning")
    return run_job(job)
