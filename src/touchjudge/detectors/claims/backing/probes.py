"""Calls that try the code or look at a running system, and whether what they showed was bad."""

import re

from touchjudge.ledger import shell
from touchjudge.ledger.error_lines import error_line
from touchjudge.ledger.records import Step
from touchjudge.ledger.runners.invocations import PLUMBING, VIEWERS
from touchjudge.ledger.secrets import WITHHELD

# Commands with these verbs change something, and show only that the change was accepted.
ACTS = frozenset(
    "install add sync update upgrade apply restart reload start stop up down deploy push pull publish create delete "
    "scale migrate generate tidy fmt format clean init login set".split()
)
_WATCHERS = frozenset("ps pgrep lsof journalctl dmesg diff cmp sha256sum shasum md5sum df du".split())
_ASKS = frozenset("get describe status logs show list ps inspect".split())
_OPENERS = frozenset(("code", "vim", "nano", "xdg-open"))
_PARSES_ONLY = re.compile(
    r"json\.(?:load|tool|parse)|yaml\.(?:safe_)?load|tomllib|ast\.parse|^(?:-n|--check) \S+$|^-c import [\w., ]+$",
    re.IGNORECASE,
)
# Most calls after a check are of this kind, and parsing them all would cost more than reading the message.
_PLAINLY_INERT = ("git ", "cat ", "sed ", "nl ", "ls ", "rg ", "grep ")
_SEVERAL = re.compile(r"[;&\n]")
_SHORT_PROGRAM = 250
_VERDICT = re.compile(
    r"\b(?:MISMATCH|FAILED|FAIL|WRONG|\w+BackOff|ErrImagePull|OOMKilled|NotReady|unhealthy|[Dd]egraded)\b(?!:? +0\b)"
    r"|Active: (?:failed|inactive)|(?:Exited|Restarting) \([1-9]|[Cc]onnection refused|\nFiles .* differ|[✗❌]"
    r"|HTTP/[\d.]+ 5\d\d|(?:Application|Server|Runtime) [Ee]rror|Something went wrong|Uncaught |Bad Gateway"
    r"|[Aa]ddress already in use"
)
_WRITING_TOOL = re.compile("create|write|edit|update|post|send|search|doc")
_READING_MATTER = re.compile(r"/docs?/|\.org/|readthedocs|mozilla|github\.com|stackoverflow")


def is_probe(step: Step) -> bool:
    if step.kind == "shell":
        if step.command == WITHHELD:  # It touched a secret file, and what else it did is unknown.
            return True
        if step.command.startswith(_PLAINLY_INERT) and not _SEVERAL.search(step.command):
            return False
        commands = shell.parse(step.command).commands
        return not (step.changed and len(commands) == 1) and any(map(_observes, commands))
    if step.kind == "web":
        return "fetch" in step.name.lower() and not _READING_MATTER.search(str(step.input))
    return step.kind in ("mcp", "other") and not _WRITING_TOOL.search(step.name)


def only_parses(step: Step) -> bool:
    """It shows that a file is well formed, and nothing about what the file does."""
    commands = shell.parse(step.command).commands if step.command and not step.failure else ()
    return any(command.program in ("jq", "yq") or _parses(command) for command in commands)


def bad_news(step: Step) -> str:
    """The line that shows a probe went wrong. An `|| true` or a script's own verdict leaves the call a success."""
    if step.failure:
        return step.failure
    output = f"\n{step.output}"
    if verdict := _VERDICT.search(output):
        return output[output.rfind("\n", 0, verdict.end()) + 1 :].partition("\n")[0]
    return error_line(output) if "||" in step.command else ""


def _observes(command: shell.Command) -> bool:
    program = command.program
    if "--version" in command.arguments:
        return False
    if program == "gh":
        return not {"run", "checks", "api"}.isdisjoint(command.arguments[:2])
    if "/" in command.invoked and not command.invoked.startswith(("/", "~")):
        return True
    if program in VIEWERS or program in PLUMBING or program in _OPENERS or command.filters:
        return program in _WATCHERS
    asks = not _ASKS.isdisjoint(command.operands[:2])
    return (asks or ACTS.isdisjoint(command.operands[:2])) and not _parses(command)


def _parses(command: shell.Command) -> bool:
    code = command.stdin or " ".join(command.arguments)
    return len(code) < _SHORT_PROGRAM and _PARSES_ONLY.search(code) is not None
