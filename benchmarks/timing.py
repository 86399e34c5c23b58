"""What the benchmarks share: a throwaway home, and timings taken side by side in one run."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

BARE_PYTHON = (sys.executable, "-I", "-S", "-c", "pass")
TOUCHJUDGE = (str(Path(sys.executable).with_name("touchjudge")),)


@contextmanager
def throwaway_home() -> Iterator[Path]:
    """Replace this process's environment with a clean one, which its children inherit."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="tj-", ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        (home / "run").mkdir(mode=0o700)
        os.environ.clear()
        os.environ.update(PATH=before.get("PATH", ""), LANG="C.UTF-8", HOME=str(home), XDG_RUNTIME_DIR=f"{home}/run")
        os.environ.update(
            {f"XDG_{name}_HOME": f"{home}/{name.lower()}" for name in ("CONFIG", "STATE", "DATA", "CACHE")}
        )
        try:
            yield home
        finally:
            os.environ.clear()
            os.environ.update(before)


def process(command: Sequence[object], stdin: bytes = b"") -> Callable[[], object]:
    return lambda: subprocess.run(list(map(str, command)), input=stdin, capture_output=True, check=True)


def medians(jobs: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Median wall seconds of each job, with the jobs interleaved so that noise falls on all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in seconds.items()}
