"""A progress bar on stderr, once a run has turned out to be long."""

import sys
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from touchjudge.auditing.jobs import Job

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 1.0
_FRAME_SECONDS = 0.1


class ProgressBar:
    """It follows bytes, since sessions differ so much in size."""

    def __init__(self, title: str, jobs: Sequence[Job]) -> None:
        self.title, self.jobs = title, jobs
        self.done = self.bytes = 0
        self.due = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else float("inf")
        self.display: Progress | None = None

    def advance(self, job: Job, read: int | None) -> None:
        if read is None:
            self.done, self.bytes = self.done + 1, self.bytes + job.source.size + 1
        if time.monotonic() >= self.due:
            self.due = time.monotonic() + _FRAME_SECONDS
            display = self.display = self.display or self._prepare()
            description = f"{self.title} {self.done:,} of {len(self.jobs):,}"
            display.update(display.task_ids[0], completed=self.bytes + (read or 0), description=description)
            display.start()
            display.refresh()

    def close(self) -> None:
        if self.display:
            self.display.stop()

    def _prepare(self) -> "Progress":
        from rich.console import Console
        from rich.progress import Progress

        display = Progress(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
        display.add_task(self.title, total=sum(job.source.size + 1 for job in self.jobs))
        return display
