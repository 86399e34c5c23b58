"""What the exit status says of each check on a command line."""

from collections.abc import Iterator

from msgspec import structs

from touchjudge.events import ToolResult
from touchjudge.ledger.error_lines import closing_complaint, error_line
from touchjudge.ledger.output import Output
from touchjudge.ledger.records import Outcome
from touchjudge.ledger.runners.invocations import Invocation, is_task
from touchjudge.ledger.runners.pipes import failures_counted, shown_of
from touchjudge.ledger.runners.table import Summary, first_line
from touchjudge.ledger.shell import Command, Script

Invoked = tuple[Command, Invocation]
# A task runner's own last word, which a pipe does not hide as it does the status.
_TASK_FAILED = (
    r"\s?(?:ELIFECYCLE|ERR_PNPM_RECURSIVE_RUN)|npm (?:error|ERR!) Lifecycle script|error Command failed with exit code"
    r"|g?make(?:\[\d+\])?: \*\*\* |\[[\w:.-]+\] ERROR task failed|error: (?:script|[Rr]ecipe) .* (?:exited|failed)"
)


def settled(
    summary: Summary,
    result: ToolResult,
    script: Script,
    invoked: list[Invoked],
    every: dict[str, Summary],
    output: Output,
) -> Summary:
    """A line such as one test's `PASSED` stands only if the run ended well, or if its end was seen."""
    command = next((command for command, each in reversed(invoked) if each.kind == summary.kind), None)
    is_alone = len({id(each) for each, _ in invoked}) == 1 and all(each.outcome != "failed" for each in every.values())
    if is_alone and command and command is invoked[-1][0] and summary.kind == invoked[-1][1].kind and is_task(command):
        line = first_line(_TASK_FAILED, output.text) if summary.outcome == "passed" else ""
        if line:
            return Summary(summary.tool, summary.kind, "failed", line)
    if summary.outcome != "passed" or summary.whole or command is None:
        return summary
    status = output.status or output.echoed
    if not status and (command.decides or output.echoed == 0) and not result.running:
        return summary
    is_its_own = command is invoked[-1][0] and not any(each.outcome == "failed" for each in every.values())
    if status and is_its_own and (command.decides or output.echoed):
        if all(each.filters or each.program == "echo" for each in _after(command, script)) or result.cut:
            return Summary(summary.tool, summary.kind, "failed", error_line(output.text) or f"exit status {status}")
    elif not (result.cut or result.running or shown_of(command, script.commands, output.text) == "part"):
        return summary
    return structs.replace(summary, outcome="unknown", line="", passed=None, failed=None, skipped=None)


def unsummarised(
    result: ToolResult, script: Script, invoked: list[Invoked], summaries: dict[str, Summary], output: Output
) -> Iterator[Summary]:
    """Checks that printed no summary are judged by the exit status, where it is theirs."""
    silent = {
        each.kind: (at, command, each) for at, (command, each) in enumerate(invoked) if each.kind not in summaries
    }
    broken = next((each for each in summaries.values() if each.outcome == "failed"), None)
    broke_at = next((at for at, (_, each) in enumerate(invoked) if broken and each.kind == broken.kind), None)
    spoke_at = max((at for at, (_, each) in enumerate(invoked) if each.kind in summaries), default=-1)
    error = error_line(output.text) if silent else ""
    status = output.status or output.echoed or 0
    for kind, (at, command, each) in silent.items():
        outcome: Outcome = "unknown"
        line, shown = "", shown_of(command, script.commands, output.text)
        is_static = kind not in ("test", "script")
        if result.running or "running in background" in output.text[:200]:
            pass
        elif len(invoked) == 1 and (count := failures_counted(command, script.commands, output.text)) is not None:
            outcome, line = (
                ("failed", f"{count} lines of failure") if count else ("passed" if is_static else outcome, "")
            )
        elif not each.sure:
            outcome = "passed" if not (status or each.vague) and command.decides else "unknown"
        elif at < spoke_at and kind != "script" and (command.decides or command is invoked[spoke_at][0]):
            # A later check spoke, so this one had let it start.
            outcome = "passed"
        elif broken:
            inside = broke_at is None or command is invoked[broke_at][0]
            if inside and (broken.kind in ("build", "typecheck") or len(invoked) == 1 or command is invoked[-1][0]):
                outcome, line = ("failed", broken.line) if each is invoked[-1][1] or kind == "test" else ("unknown", "")
            elif broke_at is not None and at > broke_at and invoked[broke_at][0].decides:
                continue
            elif is_static and at < spoke_at and shown == "all":
                outcome = "passed"
        elif kind == "script" and not status and (logged := _logged_error(output.text)):
            outcome, line = "failed", logged
        elif not status and (command.decides or output.echoed == 0):
            outcome = "passed"
        elif error or (status and (command.decides or output.echoed)):
            if any(other is command for other, _ in invoked[at + 1 :]) or (
                not error and _searches_after(command, script)
            ):
                continue
            outcome, line = "failed", error or output.text.strip().rpartition("\n")[2] or f"exit status {status}"
        elif kind != "script" and len(invoked) == 1 and (line := closing_complaint(output.text)):
            outcome = "failed"
        elif ("gradle" in each.tool and "BUILD SUCCESSFUL" in output.text) or (
            is_static and shown != "part" and not result.cut and (output.text.strip() or not _announces(command))
        ):
            outcome = "passed"
        yield Summary(each.tool, each.kind, outcome, line)


def _after(command: Command, script: Script) -> tuple[Command, ...]:
    return next(script.commands[at + 1 :] for at, each in enumerate(script.commands) if each is command)


def _searches_after(command: Command, script: Script) -> bool:
    """Then the status may be that of a search that found nothing."""
    return any(each.program in ("grep", "rg") and each.decides for each in _after(command, script))


def _announces(command: Command) -> bool:
    """These print the task's name before anything else, so empty output was lost."""
    return is_task(command) and command.program in ("npm", "pnpm") and {"-s", "--silent"}.isdisjoint(command.arguments)


def _logged_error(text: str) -> str:
    """A job that logs an error, carries on and exits 0 has not done all that it should."""
    levelled = "ERROR" in text or "FATAL" in text
    return first_line(r"(?:\[?\d[\d:.,TZ/ +-]{4,32}\]? +)?\[?(?:ERROR|FATAL)\b", text) if levelled else ""
