"""Who wrote the text that a call gave back."""

import re

from touchjudge.events import Origin, ToolResult
from touchjudge.ledger.changes import script_of
from touchjudge.ledger.places import is_inside, relative
from touchjudge.ledger.shell import Command
from touchjudge.ledger.shell.folders import is_absolute, resolve

_BY_KIND: dict[str, Origin] = {"web": "web", "mcp": "mcp", "agent": "subagent", "edit": "host", "bookkeeping": "host"}
_ASKS_USER = frozenset(("askuserquestion", "question", "request_user_input", "exitplanmode"))
_DEPENDENCY = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|(?:site|dist)-packages|vendor|third[_-]party|Pods|\.?venv|\.yarn|\.pnpm"
    r"|\.cargo/(?:registry|git)|pkg/mod|\.m2|\.gradle/caches|\.nuget|\.pub-cache|gems|\.terraform)(?:/|$)"
)
_FETCHERS = frozenset("curl wget http https xh lynx w3m links gh glab".split())
_ADDRESS = re.compile(r"https?://(?:[^/@\s]{0,200}@)?(\[::1\]|[^/:\s'\"]+)")
_LOCAL = re.compile(r"(?:[\w.-]+\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\]")
_FETCHING_CODE = re.compile(r"urlopen\(|requests\.get\(|httpx\.get\(|\bfetch\(")
_MANAGERS = frozenset("npm pnpm yarn bun pip pip3 uv poetry cargo go gem bundle composer brew apt apt-get".split())
_PACKAGE_VERBS = frozenset("install i ci add get update upgrade sync view info show search download doc".split())
_READERS = frozenset("cat head tail less more nl bat sed awk grep egrep rg ag jq yq strings diff ls find".split())
_SEARCHES = frozenset("sed awk grep egrep rg ag jq yq".split())
_EXCLUDING = frozenset("-v -not ! -path -name -g --glob --exclude --exclude-dir -I --ignore".split())
# Of several sources in one output, the least trusted counts.
_TRUST: tuple[Origin, ...] = ("web", "dependency", "unknown", "project")


def origin_of(result: ToolResult, home: str) -> Origin:
    """`home` is the session's folder."""
    call = result.call
    if not result.ran:
        return "host"
    if call.name.lower() in _ASKS_USER:
        return "user"
    if call.kind in ("read", "search"):
        found = [origin_of_file(resolve(call.folder, path), home) for path in call.paths or (".",)]
    elif call.command:
        found = [_of_command(command, home) for command in script_of(call).commands]
    else:
        return _BY_KIND.get(call.kind, "unknown")
    return min(found, key=_TRUST.index, default="unknown")


def origin_of_file(path: str, home: str) -> Origin:
    if _DEPENDENCY.search(relative(path, home)):
        return "dependency"
    is_elsewhere = path[:1] in ("~", "$") or (home and is_absolute(path) and not is_inside(path, home))
    return "unknown" if is_elsewhere else "project"


def _of_command(command: Command, home: str) -> Origin:
    program, operands = command.program, command.operands
    if program in _FETCHERS or _FETCHING_CODE.search(command.stdin or "".join(command.arguments[:2]), 0, 5000):
        text = " ".join((*command.arguments, command.stdin))
        hosts = _ADDRESS.findall(text) or [word.partition("/")[0].partition(":")[0] for word in operands[-1:]]
        if program in _FETCHERS or "://" in text:
            return "project" if hosts and all(map(_LOCAL.fullmatch, hosts)) else "web"
    if program in _MANAGERS and operands and operands[operands[0] == "pip" and len(operands) > 1] in _PACKAGE_VERBS:
        return "dependency"
    if program == "git" and operands[:1] in (["clone"], ["ls-remote"]):
        return "web"
    if program in ("cd", "pushd", "echo", "printf") or command.filters:
        return "project"
    files = _files_read(command) if program in _READERS else []
    return min((origin_of_file(command.resolve(path), home) for path in files or ["."]), key=_TRUST.index)


def _files_read(command: Command) -> list[str]:
    pairs = zip(("", *command.arguments), command.arguments, strict=False)
    words = [word for before, word in pairs if word[:1] != "-" and before not in _EXCLUDING]
    return words[command.program in _SEARCHES :][:20]
