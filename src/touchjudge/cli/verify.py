"""`touchjudge verify`"""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from touchjudge.checks.conduct.verify.proposals import Proposal, propose
from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say, warn
from touchjudge.config.edit import save
from touchjudge.config.load import load, user_file
from touchjudge.config.schema import Settings
from touchjudge.errors import InputError
from touchjudge.events import ToolResult
from touchjudge.hosts import discovery
from touchjudge.hosts.transcripts import open_transcript

app = new_app()
MAX_SESSIONS = 20
_MAX_OPENED = 500


@app.command()
def verify(
    add: Annotated[list[str] | None, typer.Option(metavar="COMMAND", help="Store this command.")] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="COMMAND", help="Remove this command.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Store the first proposal without asking.")] = False,
    json: JsonFlag = False,
) -> None:
    """Choose the commands that check this project at the end of a turn.

    It proposes commands from the instruction files, the manifests and past sessions, and stores those that you accept
    in your own config file. It runs none of them.
    """
    settings = load(Path.cwd(), os.environ)
    stored = [each.command for each in settings.conduct.verify_commands()]
    if missing := [command for command in remove or () if command not in stored]:
        raise InputError(f"`{missing[0]}` is not among this project's verify commands")
    if add or remove:
        _store(settings, add or (), remove or ())
        return
    proposals = [
        each for each in propose(Path(settings.root), _past(Path(settings.root))) if each.command not in stored
    ]
    if json:
        for command in stored:
            print_json({"command": command, "stored": True, "sources": [settings.sources["conduct.verify"]]})
        for each in proposals:
            print_json({"command": each.command, "stored": False, "kind": each.kind, "sources": each.sources})
        return
    for command in stored:
        say(f"Stored: {command}")
    for number, each in enumerate(proposals, 1):
        say(f"{number:2}. {each.command}   ({each.kind}, from {', '.join(each.sources)})")
    if chosen := proposals[:1] if yes or not proposals else _ask(proposals):
        _store(settings, [each.command for each in chosen], ())
    else:
        say(f"{'Nothing was stored' if proposals else 'Nothing to propose'}. `--add COMMAND` stores any command.")


def _ask(proposals: list[Proposal]) -> list[Proposal]:
    print("A stored command runs this project's code as you, outside any sandbox of the agent's.", file=sys.stderr)
    print("Store which? Numbers, y for the first, all, or nothing: ", end="", file=sys.stderr, flush=True)
    words = sys.stdin.readline().lower().replace(",", " ").split()
    if not sys.stdin.isatty():
        print(file=sys.stderr)
    numbered = {str(number): [each] for number, each in enumerate(proposals, 1)}
    answers = numbered | {"y": proposals[:1], "yes": proposals[:1], "all": proposals, "n": [], "no": [], "nothing": []}
    if unknown := [word for word in words if word not in answers]:
        raise InputError(f"{unknown[0]!r} is not a number from the list, so nothing was stored")
    return [each for word in words for each in answers[word]]


def _store(settings: Settings, added: Sequence[str], removed: Sequence[str]) -> None:
    if any(problem for problem in settings.problems if str(user_file()) in problem and "conduct.verify" in problem):
        raise InputError(f"{user_file()}: `conduct.verify` is not valid, so it was left alone. See `touchjudge doctor`")
    kept = {each if isinstance(each, str) else each.command: each for each in settings.conduct.verify}
    kept |= {command.strip(): command.strip() for command in added if command.strip() not in ("", *kept)}
    kept = {command: each for command, each in kept.items() if command not in removed}
    save({"conduct.verify": msgspec.json.decode(msgspec.json.encode(list(kept.values())))}, settings.project)
    say(f"Verify in {settings.project}: {', '.join(kept) or 'nothing'}. Saved in {user_file()}.")
    if kept and settings.conduct.mode in ("off", "log"):
        warn(f"conduct is in {settings.conduct.mode}, so nothing runs yet. Run `touchjudge mode conduct enforce`.")


def _past(root: Path) -> Iterator[str]:
    """The command lines of the project's newest sessions."""
    sources, read = [], 0
    for path in discovery.own_files(os.environ):
        with contextlib.suppress(InputError):
            sources += discovery.sources_in(path)
    for source in sorted(sources, key=lambda each: -each.changed)[:_MAX_OPENED]:
        with contextlib.suppress(InputError, OSError):
            if read < MAX_SESSIONS and discovery.ran_in(source, root):
                read += 1
                results = (each for each in open_transcript(source.path).events() if isinstance(each, ToolResult))
                yield from (each.call.command.removeprefix(f"cd {root} && ") for each in results if each.call.command)
