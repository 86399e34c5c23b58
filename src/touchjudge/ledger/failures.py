"""Whether a call did its job, whatever the host's flag says."""

import re
from collections.abc import Sequence

from touchjudge.events import ToolResult
from touchjudge.ledger.output import Output
from touchjudge.ledger.records import Run
from touchjudge.ledger.runners.invocations import PLUMBING, VIEWERS
from touchjudge.ledger.runners.table import first_line
from touchjudge.ledger.shell import Command, Script

_CANNOT = (
    r"No such file or directory|[Pp]ermission denied|command not found|not found$|no matches found|Is a directory"
    r"|Not a directory|Read-only file system|No space left|Operation not permitted|syntax error|unexpected EOF"
    r"|[Ii]nvalid (?:option|command)|illegal option|unrecognized (?:option|flag)|regex parse error|unterminated"
)
_SHELL_ERROR = rf"(?:/\S*/)?(?:\(eval\)|bash|zsh|sh|dash):[^\n]{{0,300}}(?:{_CANNOT})"
_ERROR = "|".join(
    (
        _SHELL_ERROR,
        r"Traceback \(most recent call last\)|(?:fatal|panic|fatal error|error|Error|ERROR|E|invalid-syntax): \S",
        r"(?:Uncaught )?(?:\w+\.)*[A-Z]\w{0,60}(?:Error|Exception)(?: \[\w+\])?: |Exception in thread ",
        r"(?:PHP )?Fatal error:|error\[\w+\]:|\S{1,200}:\d+: (?:ERROR|FATAL): |\S{1,200}:\d+:in .*\(\w+Error\)$",
        r"npm (?:ERR!|error) |error Command failed|ELIFECYCLE |ERR_PNPM_|g?make(?:\[\d+\])?: \*\*\* ",
        r"\[[\w:.-]+\] ERROR task|Segmentation fault|Killed$|thread '[^\n]{1,100} panicked|CONFLICT \(",
        r"! \[(?:remote )?rejected\]|curl: \(\d+\)|Error (?:response from daemon|from server)|Cannot connect to ",
        r"exit status [1-9]|FAIL(?:ED|URE)?[:!]|(?:[A-Za-z]+ ){1,2}failed[:!]|(?<![ \t])Failed to \w",
        r"(?:< )?HTTP/[\d.]+ [45]\d\d|gh: [^\n]{0,200}\(HTTP [45]|GraphQL: |Command timed out|│ Error: ",
        r"(?:cp|mv|rm|mkdir|ln|chmod|touch|cd): ",
        rf"(?:/\S*/)?[\w.-]{{1,30}}: [^\n]{{0,300}}(?:{_CANNOT}|can't open file|No module named|error: )",
    )
)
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
# For these, exit status 1 is an answer: no match, a difference, or false.
_ASKING = frozenset("grep egrep fgrep rg ag ack diff cmp test [ which type command pgrep lsof pkill".split())
_GIT_ASKING = frozenset("grep diff check-ignore merge-base config show-ref".split())
_LOG_READERS = frozenset(("logs", "log", "doc", "help", "describe", "view", "show", "--help"))


def error_line(text: str) -> str:
    """The first line of a program's output that reports an error. `text` starts with a newline."""
    line = first_line(_ERROR, text)
    if line.startswith("Traceback"):
        return first_line(r"(?<![ \t])[\w.]+(?:Error|Exception)\b", text) or line
    return line


def find_failure(result: ToolResult, script: Script, output: Output, runs: Sequence[Run]) -> str:
    """The line that shows the call failed, or nothing if it worked."""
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
        return first_line(_SHELL_ERROR, text)
    if any(command.program in ("curl", "wget", "http", "gh") for command in acting) and _REMOTE_ERROR.match(text[:400]):
        return text.strip()[:2000]
    return error_line(text) or (
        f"exit status {output.echoed}" if output.echoed and not _ends_in_a_question(commands) else ""
    )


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
    signed = first_line(rf"{_SHELL_ERROR}|(?<![ \t])[\w.-]{{1,30}}: [^\n]{{0,300}}(?:{_CANNOT})", text)
    if signed and (signed.partition(":")[0] in programs or first_line(_SHELL_ERROR, f"\n{signed}")):
        return signed
    return first_line(r"(?<![ \t])fatal: ", text) if "git" in programs else ""


def _ends_in_a_question(commands: Sequence[Command]) -> bool:
    deciding = [command for command in commands if command.decides and command.program not in ("cd", "echo")]
    asking = [
        c.program in _ASKING or (c.program == "git" and not _GIT_ASKING.isdisjoint(c.arguments[:3])) for c in deciding
    ]
    return any(asking) and (asking[-1] or all(map(_only_shows, deciding)))
