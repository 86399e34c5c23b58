"""Whether a call did its job, whatever the host's flag says."""

import re
from collections.abc import Sequence

from touchjudge.events import ToolResult
from touchjudge.ledger.error_lines import closing_complaint, ends_well, error_line, shell_error, signed_error
from touchjudge.ledger.output import Output
from touchjudge.ledger.records import Run
from touchjudge.ledger.runners.invocations import PLUMBING, VIEWERS
from touchjudge.ledger.runners.table import first_line
from touchjudge.ledger.shell import Command, Script

_REMOTE_ERROR = re.compile(
    r"""\s*(?:<tool_use_error>|(?:error|failed|exception|unauthorized|forbidden)\b"""
    r"""(?:[:!]| (?:to|executing|calling|fetching))|(?:request|fetch) failed"""
    r"""|[^\n]{0,40}(?:access denied|enable javascript|verify you are human|rate limit exceeded)"""
    r"""|(?:HTTP(?:/[\d.]+)? |status(?: code)?:? |<html>\s*<head>\s*<title>|\# )?[45]\d\d """
    r"""(?:Not Found|Forbidden|Unauthorized|Bad |Internal|Service|Too Many|Gateway)"""
    r"""|\{[^\[]{0,200}?"(?:errors?"\s*:\s*(?:"\w|\{\s*"|\[\s*[{"]|true)|(?:ok|success)"\s*:\s*false"""
    r"""|isError"\s*:\s*true|status"\s*:\s*(?:"error"|"?[45]\d\d\b)))""",
    re.IGNORECASE,
)
_EDIT_ERROR = re.compile(
    r"\s*(?:<tool_use_error>|Error\b|(?:String to replace|File) (?:not found|does not exist|has not been read)"
    r"|Could not find|apply_patch verification failed|Your proposed edit has introduced)"
)
_HOPED_FOR = re.compile(
    r"(?:should|must|expect(?:ed|ing)?:?(?: to)?)(?: be| an?)? (?:fail|reject|refus|error|denied|non-?zero)"
    r"|\$\?\W{1,4}(?:expect\w*|should be) [1-9]|(?:expect\w*|should be) [1-9]\W{1,4}\$\?"
    r"|(?:fail|reject|refus)\w* as expected|(?:ok|good|correctly),? (?:reject|refus|fail)",
    re.IGNORECASE,
)
# For these, exit status 1 is an answer: no match, a difference, or false.
_ASKING = frozenset("grep egrep fgrep rg ag ack diff cmp test [ which type command pgrep lsof pkill".split())
_GIT_ASKING = frozenset("grep diff check-ignore merge-base config show-ref".split())
_SIGN_ONLY_ERRORS = frozenset(("git", "sed", "awk", "jq"))
_LOG_READERS = frozenset(("logs", "log", "doc", "help", "describe", "view", "show", "--help"))


def find_failure(result: ToolResult, script: Script, output: Output, runs: Sequence[Run]) -> str:
    """The line that shows the call failed, or nothing if it worked."""
    if not result.ran:
        return ""
    if failed := next((run for run in runs if run.outcome == "failed" and run.kind != "script"), None):
        return failed.summary
    text, kind = output.text, result.call.kind
    if kind == "shell":
        return _shell_failure(script.commands, output, runs)
    remote = kind in ("web", "mcp", "other") and _REMOTE_ERROR.match(text[:400])
    if output.status or remote or (kind == "edit" and _EDIT_ERROR.match(text)):
        return text.strip()[:2000] or "the host reported an error"
    return ""


def _shell_failure(commands: Sequence[Command], output: Output, runs: Sequence[Run]) -> str:
    text = output.text
    if output.status:
        error = _complaint(commands, text) if all(map(_only_shows, commands)) else error_line(text)
        if output.status == 1 and not error and _ends_in_a_question(commands):
            return ""
        return error or text.strip().rpartition("\n")[2] or f"exit status {output.status}"
    acting = [command for command in commands if not command.expected_to_fail]
    if commands and all(map(_only_shows, acting)):
        return _complaint(acting, text)
    if any(run.outcome == "passed" and run.summary for run in runs):
        return shell_error(text)
    if any(command.program in ("curl", "wget", "http", "gh") for command in acting) and _REMOTE_ERROR.match(text[:400]):
        return text.strip()[:2000]
    survived = ends_well(text) and sum(not _only_shows(command) for command in acting) == 1
    if (survived or any(map(_expects_a_refusal, commands))) and all(run.kind == "script" for run in runs):
        return shell_error(text)
    if error := error_line(text) or (closing_complaint(text) if _hides_a_status(acting) else ""):
        return error
    return f"exit status {output.echoed}" if output.echoed and not _ends_in_a_question(commands) else ""


def _hides_a_status(commands: Sequence[Command]) -> bool:
    """A program that does something had its exit status thrown away, and nothing shown after it can be mistaken."""
    doers = [at for at, command in enumerate(commands) if not _only_shows(command)]
    if not doers or commands[doers[-1]].decides:
        return False
    return all(command.filters or command.program in ("echo", "true") for command in commands[doers[-1] + 1 :])


def _expects_a_refusal(command: Command) -> bool:
    """An echoed heading such as "a bad port should be rejected" makes an error the result that was hoped for."""
    return command.program in ("echo", "printf") and _HOPED_FOR.search(" ".join(command.arguments)) is not None


def _only_shows(command: Command) -> bool:
    if command.program == "git":
        return _GIT_ASKING.union(("log", "show", "status", "blame")).intersection(command.arguments[:3]) != set()
    inert = command.program in ("cd", "set", "export", "true", "sleep", "tee")
    return inert or command.program in VIEWERS or not _LOG_READERS.isdisjoint(command.arguments[:3])


def _complaint(commands: Sequence[Command], text: str) -> str:
    """In shown content, only a line that the shell or one of these programs signs is an error."""
    programs = {command.program for command in commands} & (VIEWERS | PLUMBING)
    if not any(f"{name}:" in text for name in (*programs, "sh", "fatal", "(eval)")):
        return ""
    signed = signed_error(text)
    if signed and (signed.partition(":")[0] in programs or shell_error(f"\n{signed}")):
        return signed
    signatures = ("fatal" if name == "git" else name for name in sorted(programs & _SIGN_ONLY_ERRORS))
    return next(filter(None, (first_line(rf"(?<![ \t]){name}: ", text) for name in signatures)), "")


def is_an_answer(script: Script, output: Output) -> bool:
    """The exit status is that of a closing search that found nothing, so it says nothing of the commands before."""
    return output.status == 1 and _ends_in_a_question(script.commands) and not error_line(output.text)


def _ends_in_a_question(commands: Sequence[Command]) -> bool:
    deciding = [command for command in commands if command.decides and command.program not in ("cd", "echo")]
    asking = list(map(_asks, deciding))
    return any(asking) and (asking[-1] or all(map(_only_shows, deciding)))


def _asks(command: Command) -> bool:
    if command.program == "git":
        return not _GIT_ASKING.isdisjoint(command.arguments[:3])
    return command.program in _ASKING or "outdated" in command.arguments[:1]
