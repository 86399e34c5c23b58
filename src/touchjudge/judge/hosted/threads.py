"""Work that runs beside the caller."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def start(work: Callable[[], T]) -> Future[T]:
    """Unlike an executor's thread, this one never keeps a hook's process alive while a server hangs."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="touchjudge-judge", daemon=True).start()
    return future


def together(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Each job's result, in order. The first runs on the caller's thread."""
    others = [start(job) for job in jobs[1:]]
    return [job() for job in jobs[:1]] + [future.result() for future in others]
