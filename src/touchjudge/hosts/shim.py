"""What the pi and OpenCode shims share: how they name a session, are installed, and are tried by `doctor`."""

import json
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from touchjudge.errors import InputError
from touchjudge.events import Session
from touchjudge.files import read_json
from touchjudge.hosts.plan import FileChange, outstanding

LAUNCH = "launch.json"
_HOSTS_FOLDER = Path(__file__).parent
_TRIAL_SECONDS = 20


class Place(Struct, frozen=True):
    """`parent` is the main session if this one is a subagent. Nobody can answer a question unless it is `attended`."""

    id: str
    cwd: str
    parent: str = ""
    transcript: str = ""
    attended: bool = True

    def session(self, host: str) -> Session:
        if self.parent:
            return Session(host, self.parent, self.id, self.cwd, self.transcript)
        return Session(host, self.id, "", self.cwd, self.transcript)


def shim_files(host: str, folder: Path) -> list[FileChange]:
    """Copies, so that the host still starts after this package is removed."""
    sources = [_HOSTS_FOLDER / "transport.js", *sorted((_HOSTS_FOLDER / host / "shim").glob("*.js*"))]
    # -E and -P keep the project's own Python files and variables out of the engine.
    launch = {"command": [sys.executable, "-E", "-P", "-m", "touchjudge.runtime.stdio", host]}
    texts = {source.name: source.read_text("utf-8") for source in sources}
    texts[LAUNCH] = json.dumps(launch, indent=2) + "\n"
    return [FileChange(folder / name, text) for name, text in texts.items()]


def removal(plan: Iterable[FileChange], within: Path) -> list[FileChange]:
    return [FileChange(change.path, None, within=within) for change in plan]


def shim_problems(host: str, folder: Path, environment: Mapping[str, str]) -> list[str]:
    """Start the installed child as the shim would, and compare the installed files with this version's."""
    again = f"Run `touchjudge install {host}` again."
    stale = [change.path.name for change in outstanding(shim_files(host, folder)) if change.path.name != LAUNCH]
    problems = [f"{folder}: {', '.join(stale)} missing, changed or from another version. {again}"] if stale else []
    if failure := _try_child(folder / LAUNCH, environment):
        problems.append(f"the engine does not start: {failure}. {again}")
    return problems


def _try_child(launch: Path, environment: Mapping[str, str]) -> str:
    try:
        done = subprocess.run(
            read_json(launch)["command"],
            input=b'{"id":1,"kind":"ping"}\n',
            capture_output=True,
            env=environment,
            timeout=_TRIAL_SECONDS,
        )
    except (InputError, OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    except (LookupError, TypeError):
        return f"{launch} names no command"
    if b'{"id":1}' in done.stdout:
        return ""
    return done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"exit status {done.returncode}"
