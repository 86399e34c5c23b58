"""Running the linters that the user's config names."""

import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from touchjudge.checks.protocol import Context
from touchjudge.checks.style.scanning import Hit
from touchjudge.errors import InputError
from touchjudge.redaction import quote

_ARGUMENTS = {
    # A project's own settings could make ruff rewrite the files.
    "ruff": ("check", "--no-fix", "--no-fix-only", "--no-cache", "--force-exclude", "--output-format=json"),
    "oxlint": ("--format=json",),
}


class _Place(Struct):
    row: int = 1
    line: int = 0
    column: int = 1


class _Label(Struct):
    span: _Place


class _Diagnostic(Struct):
    """ruff gives `location`, and oxlint gives `labels`."""

    filename: str
    message: str
    code: str | None = None
    location: _Place | None = None
    labels: list[_Label] = []


class _OxlintOutput(Struct):
    diagnostics: list[_Diagnostic]
    number_of_rules: int | None = None


def locate(linter: str, context: Context) -> str | None:
    """A bare name is looked for on the PATH alone, since a program inside a cloned project is not trusted."""
    if Path(linter).name != linter:
        linter = str(Path(context.settings.root, os.path.expanduser(linter)))
    return shutil.which(linter, path=context.environment.get("PATH"))


def run(paths: list[Path], context: Context, seconds: float) -> tuple[list[tuple[Path, Hit]], list[str]]:
    """The hits, and why each linter that failed did so."""
    hits, failures = [], []
    with ThreadPoolExecutor() as pool:
        jobs = {each: pool.submit(_run, each, paths, context, seconds) for each in context.settings.style.linters}
    for linter, job in jobs.items():
        try:
            hits += job.result()
        except (InputError, OSError) as error:
            failures.append(f"with {linter}: {error}")
    return hits, failures


def _run(linter: str, paths: list[Path], context: Context, seconds: float) -> list[tuple[Path, Hit]]:
    name, root = Path(linter).stem, context.settings.root
    files = {path.resolve(): path for path in paths if (path.suffix == ".py") == (name == "ruff")}
    if not files:
        return []
    if (program := locate(linter, context)) is None:
        raise InputError("it was not found")
    hits = []
    for each in _diagnostics([program, *_ARGUMENTS[name], *map(str, files)], context, seconds):
        place = each.labels[0].span if each.labels else each.location or _Place()
        if path := files.get(Path(root, each.filename).resolve()):
            id = quote(f"{name}.{each.code or 'syntax'}", 80)
            hits.append((path, Hit(place.line or place.row, place.column, id, "warn", quote(each.message, 160))))
    return hits


def _diagnostics(command: list[str], context: Context, seconds: float) -> list[_Diagnostic]:
    with subprocess.Popen(
        command,
        cwd=context.settings.root or None,
        env={**os.environ, **context.environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            # The whole group, because npm's oxlint is a script that may start other processes.
            with suppress(ProcessLookupError):
                if sys.platform == "win32":
                    subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
                else:
                    os.killpg(process.pid, signal.SIGKILL)
            raise InputError(f"it took longer than {seconds:g} s") from None
    # When every file is ignored, oxlint says so in a line before its JSON.
    start = re.search(rb"^[\[{]", output, re.MULTILINE)
    try:
        result = msgspec.json.decode(output[start.start() if start else 0 :], type=list[_Diagnostic] | _OxlintOutput)
    except msgspec.DecodeError:
        raise InputError(f"it failed: {quote((errors or output).decode(errors='replace'), 160)}") from None
    if isinstance(result, _OxlintOutput) and result.number_of_rules == 0:
        raise InputError("it ran no rules")
    return result.diagnostics if isinstance(result, _OxlintOutput) else list(result)
