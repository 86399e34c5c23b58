"""Joins what a command line invoked with what its output says. A parsed summary outranks the exit status."""

import re
from collections.abc import Iterator, Sequence

from msgspec import structs

from touchjudge.events import ToolResult
from touchjudge.ledger.error_lines import closing_complaint, error_line
from touchjudge.ledger.failures import is_an_answer
from touchjudge.ledger.output import Output, without_labels
from touchjudge.ledger.places import folder_of
from touchjudge.ledger.records import Outcome, Run
from touchjudge.ledger.runners.hooks import hook_tasks
from touchjudge.ledger.runners.invocations import Invocation, invocations
from touchjudge.ledger.runners.table import Summary, cued, first_line, runners
from touchjudge.ledger.shell import Command, Script
from touchjudge.redaction import quote

POLLS = ("bashoutput", "taskoutput", "write_stdin")
"""The tools that read more output from a command that is still running."""
_RANK: tuple[Outcome, ...] = ("unknown", "empty", "passed", "failed")
_HOOKED = frozenset(("commit", "push", "merge", "rebase"))
_RUNNING_TOOL = re.compile(r"test|^(?:run|exec|build|compile|lint|check|shell|bash|terminal)(?!.*(?:query|sql))", re.I)


def find_runs(result: ToolResult, script: Script, output: Output, earlier: Sequence[Run], step: int) -> list[Run]:
    invoked = [(command, each) for command in script.commands for each in _invocations(command, script)]
    if not invoked and not _carries_evidence(result, script, earlier):
        return []
    text = without_labels(output.text)
    summaries = _summaries(text, {each.tool for _, each in invoked})
    tester = next((each.tool for _, each in invoked if each.kind == "test" and each.sure), "")
    if tester and "test" not in summaries and not any(each.outcome == "failed" for each in summaries.values()):
        summaries |= _plain_summary(tester, text, output)
    if _runs_hooks(script):
        summaries = hook_tasks(text) | summaries
    shown, line = quote(result.call.command or result.call.name, 200), result.call.line
    scopes: dict[str, list[tuple[str, ...]]] = {}
    for _, each in invoked:
        scopes.setdefault(each.kind, []).append(each.scope)
    runs = []
    output = structs.replace(output, status=0) if is_an_answer(script, output) else output
    for found in (*summaries.values(), *_unsummarised(result, invoked, summaries, output)):
        narrowed = scopes.get(found.kind, [])
        scope = tuple(dict.fromkeys(quote(word, 120) for words in narrowed for word in words)) if all(narrowed) else ()
        counts = (found.passed, found.failed, found.skipped)
        run = Run(found.kind, found.tool, found.outcome, shown, quote(found.line), *counts, scope[:8], step, line)
        commands = [command for command, each in invoked if each.kind == found.kind]
        runs.append(structs.replace(run, folder=folder_of(commands, result.call.folder)))
    return [run for run in runs if run.outcome == "failed"] if ran_on_stashed_code(script) else runs


def ran_on_stashed_code(script: Script) -> bool:
    """A check between `git stash` and `git stash pop` tells of the code as it was before the work."""
    if not any(command.arguments[:1] == ("stash",) for command in script.commands):
        return False
    stashed, checked = False, []
    for command in script.commands:
        if command.program == "git" and command.arguments[:1] == ("stash",):
            verb = "".join(command.operands[1:2])
            stashed = stashed if verb in ("list", "show", "drop") else verb not in ("pop", "apply")
        elif invocations(command):
            checked.append(stashed)
    return any(checked)


def _invocations(command: Command, script: Script) -> list[Invocation]:
    found = invocations(command)
    is_editor = script.edits and (command.stdin or "-c" in command.arguments or "-e" in command.arguments)
    return [each for each in found if not (each.kind == "script" and (is_editor or command.filters))]


def _runs_hooks(script: Script) -> bool:
    return any(
        command.program == "git" and not _HOOKED.isdisjoint(command.arguments[:3]) for command in script.commands
    )


def _carries_evidence(result: ToolResult, script: Script, earlier: Sequence[Run]) -> bool:
    """Git hooks run checks, and a check that ran in the background or into a file is read later."""
    call = result.call
    if _runs_hooks(script):
        return True
    if call.kind in ("mcp", "other"):
        return _RUNNING_TOOL.search(call.name.rpartition("__")[2]) is not None
    if call.name.lower() in POLLS:
        return True
    waiting = [run for run in earlier[-4:] if run.kind != "script" and not run.summary]
    paths = [*call.paths, *(word for command in script.commands for word in command.operands)] if waiting else []
    logs = [path for path in paths if path.endswith((".log", ".out", ".output", ".txt"))]
    return any(path.endswith(".output") or path.rpartition("/")[2] in run.command for path in logs for run in waiting)


def _summaries(text: str, invoked: set[str]) -> dict[str, Summary]:
    """For each kind the worst summary, and among equals the one of the tool that was invoked."""
    found = [
        summary
        for tool in cued(text)
        if (tool in invoked or not runners()[tool].own) and (summary := runners()[tool].read(tool, text))
    ]
    found.sort(key=lambda each: (_RANK.index(each.outcome), each.passed is not None, each.tool in invoked))
    return {summary.kind: summary for summary in found}


def _plain_summary(tool: str, text: str, output: Output) -> dict[str, Summary]:
    """What a test command says in a form that no known tool has. Such words do not outrank a bad exit status."""
    found = runners()["plain-tally"].read(tool, text)
    return {"test": found} if found and not (found.outcome == "passed" and (output.status or output.echoed)) else {}


def _logged_error(text: str) -> str:
    """A job that logs an error, carries on and exits 0 has not done all that it should."""
    levelled = "ERROR" in text or "FATAL" in text
    return first_line(r"(?:\[?\d[\d:.,TZ/ +-]{4,32}\]? +)?\[?(?:ERROR|FATAL)\b", text) if levelled else ""


def _unsummarised(
    result: ToolResult, invoked: list[tuple[Command, Invocation]], summaries: dict[str, Summary], output: Output
) -> Iterator[Summary]:
    """Checks that printed no summary are judged by the exit status, where it is theirs."""
    silent = {each.kind: (command, each) for command, each in invoked if each.kind not in summaries}
    if not silent:
        return
    broken = next((each for each in summaries.values() if each.outcome == "failed"), None)
    error = error_line(output.text)
    status = output.status or output.echoed or 0
    for kind, (command, each) in silent.items():
        outcome: Outcome = "unknown"
        line = ""
        if result.running or not each.sure or "running in background" in output.text[:200]:
            pass
        elif broken:
            blocked = kind == "test" and broken.kind in ("build", "typecheck")
            outcome, line = ("failed", broken.line) if blocked or len(invoked) == 1 else ("unknown", "")
        elif kind == "script" and not status and (logged := _logged_error(output.text)):
            outcome, line = "failed", logged
        elif not status and (command.decides or output.echoed == 0):
            outcome = "passed"
        elif error or (status and (command.decides or output.echoed)):
            outcome, line = "failed", error or output.text.strip().rpartition("\n")[2] or f"exit status {status}"
        elif kind != "script" and len(invoked) == 1 and (line := closing_complaint(output.text)):
            outcome = "failed"
        elif kind not in ("test", "script"):
            outcome = "passed"
        yield Summary(each.tool, each.kind, outcome, line)
