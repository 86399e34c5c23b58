"""Running jobs on this machine's cores."""

import os
import signal
import sys
import threading
from collections.abc import Sequence

from touchjudge.auditing.jobs import Advance, Job, Outcomes, Unread
from touchjudge.auditing.session import run_job

_WORTH_A_POOL_BYTES = 2**20
_WORTH_A_POOL_JOBS = 20


def run_locally(jobs: Sequence[Job], processes: int | None, advance: Advance) -> Outcomes:
    """Outcomes as they come. With `processes` None, every core is used if there is enough work."""
    if processes is None:
        little = len(jobs) < _WORTH_A_POOL_JOBS and sum(job.source.size for job in jobs) < _WORTH_A_POOL_BYTES
        processes = 1 if little else _cores()
    if min(processes, len(jobs)) > 1:
        yield from _in_pool(jobs, min(processes, len(jobs)))
    else:
        yield from ((job, run_job(job, advance)) for job in jobs)


def _in_pool(jobs: Sequence[Job], processes: int) -> Outcomes:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    # A fork starts with everything imported, but is safe only on Linux and with one thread.
    method = "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context(method), _follow_parent)
    try:
        largest_first = sorted(jobs, key=lambda job: -job.source.size)
        futures = {pool.submit(run_job, job): job for job in largest_first}
        for future in as_completed(futures):
            job = futures.pop(future)
            try:
                yield job, future.result()
            except BrokenExecutor:
                yield job, Unread(f"{job.source.name}: not audited, as a worker process died. Try --jobs 1.")
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        pool.shutdown()


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it however it ends."""
    import multiprocessing

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
