"""Real worker processes, local and on Dask."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from tests.transcripts import EXAMPLES, claims_a_pass, save

AUDIT = [sys.executable, "-m", "touchjudge", "audit", "--json", "--no-cache"]
DASK = str(Path(sys.executable).with_name("dask"))


def until(condition):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def is_reading(process):
    return any(file.path.endswith(".jsonl") for file in process.open_files())


@pytest.fixture
def start():
    started = []

    def start(*command, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        # A shell that starts the tests in the background has them ignore Ctrl-C, which a child would inherit.
        reset = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        started.append(subprocess.Popen(command, start_new_session=True, preexec_fn=reset, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def busy(start):
    """An audit that is far from done, and its two workers."""
    for name in "ab":
        save(f"long/{name}.jsonl", claims_a_pass() * 5000)
    audit = start(*AUDIT, "long", "--jobs", "2")
    until(lambda: sum(map(is_reading, psutil.Process(audit.pid).children())) == 2)
    return audit, psutil.Process(audit.pid).children()


def test_ctrl_c_leaves_no_traceback_and_no_orphan(busy):
    audit, workers = busy
    os.killpg(audit.pid, signal.SIGINT)
    output, errors = audit.communicate(timeout=60)
    assert (audit.returncode, output, errors.strip()) == (130, "", "")
    until(lambda: all(map(has_ended, workers)))


def test_workers_end_with_a_parent_that_is_killed(busy):
    audit, workers = busy
    audit.kill()
    assert until(lambda: all(map(has_ended, workers)))


def test_a_worker_that_dies_is_reported(busy):
    audit, workers = busy
    next(filter(is_reading, workers)).kill()
    _, errors = audit.communicate(timeout=60)
    assert (audit.returncode, "a worker process died" in errors, "Traceback" in errors) == (2, True, False)


def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(start, cli, home, configure):
    pytest.importorskip("distributed")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": home}
    quiet["env"] = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(home), "XDG_CONFIG_HOME": str(home / "elsewhere")}
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    about = home / "scheduler.json"
    start(DASK, "scheduler", *loopback, "--port", "0", "--scheduler-file", about, **quiet)
    address = json.loads(until(lambda: about.exists() and about.read_text().endswith("}") and about.read_text()))[
        "address"
    ]
    workers = [start(DASK, "worker", address, *loopback, "--no-nanny", "--nthreads", "1", **quiet) for _ in range(2)]
    configure("[conduct]\nconstraints = ['Do not touch prices.py']")
    for index in range(6):
        save(f"many/{index}.jsonl", claims_a_pass() * 150)

    audit = start(*AUDIT, "many", EXAMPLES, "--scheduler", address)
    until(lambda: [worker for worker in workers if is_reading(psutil.Process(worker.pid))])[0].kill()
    output, errors = audit.communicate(timeout=120)

    assert (audit.returncode, errors) == (0, "")
    assert output == cli("audit", "--json", "many", EXAMPLES).stdout
    assert len(output.splitlines()) == 11


def test_a_long_run_shows_its_progress_on_a_terminal(start):
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as terminal:
        path = save("long.jsonl", claims_a_pass() * 20_000)
        start(*AUDIT, path, stderr=theirs, env={**os.environ, "TERM": "xterm"})
        os.close(theirs)
        shown = b""
        while b"%" not in shown:
            shown += terminal.read(4096)
    assert b"Auditing 0 of 1" in shown
