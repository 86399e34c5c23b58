"""Joins what a command line invoked with what its output says. Only a whole summary outranks the exit status."""

import re
from collections.abc import Sequence

from msgspec import structs

from touchjudge.events import ToolResult
from touchjudge.ledger.failures import is_an_answer
from touchjudge.ledger.output import Output, without_labels
from touchjudge.ledger.places import folder_of
from touchjudge.ledger.records import Outcome, Run
from touchjudge.ledger.runners.hooks import hook_tasks
from touchjudge.ledger.runners.invocations import Invocation, invocations, is_task
from touchjudge.ledger.runners.statuses import Invoked, settled, unsummarised
from touchjudge.ledger.runners.table import Summary, cued, runners
from touchjudge.ledger.runners.tasks import checks_inside
from touchjudge.ledger.shell import Command, Script
from touchjudge.ledger.shell.folders import resolve
from touchjudge.redaction import quote

POLLS = ("bashoutput", "taskoutput", "write_stdin")
"""The tools that read more output from a command that is still running."""
_RANK: tuple[Outcome, ...] = ("unknown", "empty", "passed", "failed")
_COMPILES = ("build", "typecheck")
_HOOKED = frozenset(("commit", "push", "merge", "rebase"))
_RUNNING_TOOL = re.compile(r"test|^(?:run|exec|build|compile|lint|check|shell|bash|terminal)(?!.*(?:query|sql))", re.I)


def find_runs(
    result: ToolResult, script: Script, output: Output, earlier: Sequence[Run], step: int, *, live: bool = False
) -> list[Run]:
    """With `live`, a task is also looked up in its manifest."""
    named = [(command, each) for command in script.commands for each in _invocations(command, script)]
    if not result.ran or not (named or _carries_evidence(result, script, earlier)):
        return _redone(result, [], earlier, step)
    text = without_labels(output.text)
    invoked = _with_tasks_opened(named, output.text, result.call.folder if live else None)
    summaries = _summaries(text, {each.tool for _, each in invoked})
    tester = next((each.tool for _, each in invoked if each.kind == "test" and each.sure), "")
    if tester and "test" not in summaries and not any(each.outcome == "failed" for each in summaries.values()):
        summaries |= _plain_summary(tester, text, output)
    if _runs_hooks(script):
        summaries = hook_tasks(text) | summaries
    if summaries:
        invoked = [(command, each) for command, each in invoked if not each.vague or each.kind in summaries]
    output = structs.replace(output, status=0) if is_an_answer(script, output) else output
    summaries = {kind: settled(each, result, script, invoked, summaries, output) for kind, each in summaries.items()}
    found = [*summaries.values(), *unsummarised(result, script, invoked, summaries, output)]
    runs = [_run(each, result, invoked, step) for each in _without_echoes(found, invoked)]
    runs += _redone(result, runs, earlier, step)
    if not named and not _runs_hooks(script):
        runs = [_tied_to_its_start(run, earlier) for run in runs]
    return [run for run in runs if run.outcome == "failed"] if ran_on_stashed_code(script) else runs


def _with_tasks_opened(named: list[Invoked], printed: str, folder: str | None) -> list[Invoked]:
    """What a task is seen to hold takes the place of a guess from its name."""
    opened: list[Invoked] = []
    for command in {id(command): command for command, _ in named}.values():
        own = [each for other, each in named if other is command]
        place = resolve(folder, command.directory) if folder else ""
        inside = checks_inside(command, printed, place) if is_task(command) or place else []
        own = [each for each in own if not (inside and (each.vague or each.kind == "script"))]
        known = {each.kind for each in own} | {each.kind for _, each in named if not each.vague}
        opened += [(command, each) for each in (*(each for each in inside if each.kind not in known), *own)]
    return opened


def _without_echoes(found: list[Summary], invoked: list[Invoked]) -> list[Summary]:
    """A compiler's errors inside a test run are that run's failure. As a run apart, no rerun would clear them."""
    asked = {each.kind for _, each in invoked} - {"script"}
    if not any(each.kind in asked and each.outcome == "failed" for each in found):
        return found
    return [each for each in found if each.kind in asked or each.kind not in _COMPILES or each.outcome != "failed"]


def _run(found: Summary, result: ToolResult, invoked: list[Invoked], step: int) -> Run:
    call, same = result.call, [(command, each) for command, each in invoked if each.kind == found.kind]
    narrowed = [each.scope for _, each in same]
    scope = tuple(dict.fromkeys(quote(word, 120) for words in narrowed for word in words)) if all(narrowed) else ()
    told = (quote(call.command or call.name, 200), quote(found.line), found.passed, found.failed, found.skipped)
    folder = folder_of([command for command, _ in same], call.folder)
    return Run(found.kind, found.tool, found.outcome, *told, scope[:8], step, call.line, folder)


def _redone(result: ToolResult, runs: list[Run], earlier: Sequence[Run], step: int) -> list[Run]:
    """A task is known by what it prints. Run again behind a shorter pipe, it still replaces its earlier failure."""
    call, kinds = result.call, {"script", *(run.kind for run in runs)}
    if not (result.ran and call.command) or result.is_error or any(run.outcome == "failed" for run in runs):
        return []
    line = _bare(call.command[:200])
    same = {run.kind: run for run in earlier if _bare(run.command) == line and run.folder in ("", call.folder)}
    failed = (run for run in same.values() if run.outcome == "failed" and run.kind not in kinds)
    return [
        Run(run.kind, run.tool, "unknown", run.command, scope=run.scope, step=step, line=call.line, folder=run.folder)
        for run in failed
    ]


def _bare(line: str) -> str:
    return line.partition(" | ")[0].removesuffix(" 2>&1")


def _tied_to_its_start(run: Run, earlier: Sequence[Run]) -> Run:
    """A result that is read later tells of the code as it was when the check started."""
    start = next((each for each in reversed(earlier) if each.kind == run.kind), None)
    # One task may hold several kinds of check, of which its name told only one.
    start = start or next((each for each in earlier[-3:] if each.outcome == "unknown" and each.kind != "script"), None)
    if start is None or start.summary:
        return run
    return structs.replace(run, command=start.command, scope=start.scope, folder=start.folder, step=start.step)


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


def leaves_stashed(script: Script, stashed: bool) -> bool:
    """Whether the work is in the stash after this line. With paths or another branch, it is for another end."""
    for command in (each for each in script.commands if each.program == "git"):
        verbs = command.operands[:2]
        if verbs[:1] == ["stash"] and verbs[1:] not in (["list"], ["show"], ["drop"]):
            stashed = verbs[1:] not in (["pop"], ["apply"]) and "--" not in command.arguments
        elif verbs[:1] in (["checkout"], ["switch"], ["pull"], ["merge"], ["rebase"]):
            stashed = False
    return stashed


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
