"""The latest run of each verify command, whoever ran it, and so which are due."""

import time

from msgspec import Struct
from msgspec.structs import replace

from touchjudge.calls import tool_call
from touchjudge.checks.conduct.verify.failing import marks_of
from touchjudge.checks.protocol import Context
from touchjudge.config.tables.conduct import Verify
from touchjudge.events import ToolCall, ToolResult
from touchjudge.ledger import shell, worktree
from touchjudge.ledger.changes import script_of
from touchjudge.ledger.filetypes import classify
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.output import read_output
from touchjudge.ledger.places import is_inside, relative
from touchjudge.ledger.records import Run
from touchjudge.ledger.runners.runs import ran_on_stashed_code

_GIT_SECONDS = 0.3


class Ran(Struct, frozen=True):
    """One run of ours. Without a `status` it did not end by itself, and `trouble` says why."""

    command: str
    status: int | None = None
    output: str = ""
    seconds: float = 0
    trouble: str = ""
    again: bool = False
    """It has failed before in this turn."""


class Tried(Struct, frozen=True):
    step: int
    time: float
    turn: int
    failed: bool = False
    marks: tuple[int, ...] = ()
    """Hashes of the lines that show the failure."""
    on_changes: bool = True
    """The turn had changed code by then."""
    ours: bool = False


class Verified(Struct):
    latest: dict[str, Tried] = {}
    earlier: dict[str, Tried] = {}
    """The last run on code from before the turn of the latest one."""
    unreported: list[Ran] = []
    """Their output is cut to the failing part."""


def due(context: Context) -> list[Verify]:
    ledger, root, latest = context.ledger, context.settings.root, context.state.memo(Verified).latest
    found = []
    for each in context.settings.conduct.verify_commands():
        changed_at, tried = _last_change(each, ledger, root), latest.get(each.command)
        if changed_at > ledger.turn_start and (not tried or tried.step < changed_at or _touched(each, root, tried)):
            found.append(each)
    return found


def note_the_agents(result: ToolResult, context: Context) -> tuple[()]:
    """Only a run whose outcome is known spares ours."""
    commands = context.settings.conduct.verify_commands()
    if not (commands and result.call.command and result.ran) or result.running:
        return ()
    script, ledger = script_of(result.call), context.ledger
    ran = {_identity(command): command for command in script.commands}
    for each in commands:
        wanted = script_of(ledger_call(each.command, context.settings.root)).commands
        parts = [ran.get(_identity(command)) for command in wanted if command.program != "cd"]
        if not parts or not all(parts) or ran_on_stashed_code(script):
            continue
        output, outcomes = read_output(result), {run.outcome for run in ledger.runs if run.step == ledger.steps}
        decides = all(part and part.decides for part in parts)
        is_alone = all(command in parts or command.program == "cd" for command in ran.values())
        failed = "failed" in outcomes or (is_alone and bool(output.status))
        if failed or (decides and not output.status) or outcomes == {"passed"}:
            _keep(each.command, context, marks_of(output.text) if failed else None, ours=False)
    return ()


def note_ours(ran: Ran, context: Context) -> None:
    """As an ordinary run, so that claims may rest on it. Our exit status is exact, whatever the command is called."""
    ledger, root = context.ledger, context.settings.root
    if ran.status is not None:
        ledger.update(ToolResult(ledger_call(ran.command, root), ran.output, bool(ran.status), ran.status))
        _settle(ledger, ran, root)
    _keep(ran.command, context, marks_of(ran.output) if ran.status else None, ours=True)


def ledger_call(command: str, root: str) -> ToolCall:
    """It names no edits, and moves no shell of the agent's."""
    return replace(tool_call("", "Bash", {"command": command}), folder=root, changes=())


def _settle(ledger: Ledger, ran: Ran, root: str) -> None:
    shown = ledger.recent[-1].command[:200]
    if not any(run.step == ledger.steps for run in ledger.runs):
        ledger.runs.append(Run("script", "verify", "unknown", shown, step=ledger.steps, folder=root))
    for index, run in enumerate(ledger.runs):
        if run.step == ledger.steps and run.outcome == "unknown":
            ledger.runs[index] = replace(run, outcome="failed" if ran.status else "passed")


def _keep(command: str, context: Context, marks: tuple[int, ...] | None, *, ours: bool) -> None:
    ledger, memo = context.ledger, context.state.memo(Verified)
    if (last := memo.latest.get(command)) and (last.turn < ledger.turns or not last.on_changes):
        memo.earlier[command] = last
    on_changes = _last_change(Verify(command), ledger, context.settings.root) > ledger.turn_start
    failed = marks is not None
    memo.latest[command] = Tried(ledger.steps, time.time(), ledger.turns, failed, marks or (), on_changes, ours)


def _identity(command: shell.Command) -> tuple[object, ...]:
    return command.program, command.arguments, command.directory


def _last_change(verify: Verify, ledger: Ledger, root: str) -> int:
    changes = (each for each in ledger.changes.values() if each.code_step and is_inside(each.path, root))
    return max((each.code_step for each in changes if _is_tied(verify, relative(each.path, root))), default=0)


def _is_tied(verify: Verify, path: str) -> bool:
    # Slow to import, and one-shot mode loads this module for every event.
    from touchjudge.ignores import ignore_spec

    return not verify.patterns or ignore_spec(verify.patterns).match_file(path)


def _touched(verify: Verify, root: str, tried: Tried) -> bool:
    """Whether code changed after the run in a way that no call shows, as in the user's editor."""
    _, files = worktree.status(root, _GIT_SECONDS) or ("", {})
    code = (path for path in list(files)[: worktree.MAX_FILES] if classify(path) in ("code", "test"))
    return any(_is_tied(verify, path) and (worktree.changed_at(f"{root}/{path}") or 0) > tried.time for path in code)
