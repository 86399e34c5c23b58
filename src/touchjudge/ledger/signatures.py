"""Hashes that equivalent calls, and equivalent results, have in common."""

import posixpath
import re
import zlib
from collections.abc import Iterator, Sequence

from touchjudge.events import ToolCall
from touchjudge.ledger.runners.invocations import VIEWERS
from touchjudge.ledger.runners.table import line_pattern
from touchjudge.ledger.shell import Command, Script
from touchjudge.ledger.shell.writes import found_by

_SEARCHES = frozenset(("grep", "egrep", "rg", "ag", "ack"))
_SILENT = frozenset(("cd", "echo", "printf", "sleep", "true", "set", "export", "clear", "pwd", "date"))
_TRIMMERS = frozenset(("head", "tail", "cat", "tee", "less"))
_ALIASES = {"pip3": "pip", "yarn": "npm", "pnpm": "npm", "py.test": "pytest", "gradlew": "gradle", "mvnw": "mvn"}
_SYNONYMS = {
    "npm": {"i": "install", "t": "test", "add": "install"},
    "kubectl": {"po": "pods", "pod": "pods", "svc": "services", "deploy": "deployments", "ns": "namespaces"},
    "cargo": {"b": "build", "c": "check", "t": "test", "r": "run", "always": ".", "never": "."},
    "docker": {"container": ".", "ls": "ps"},
}
_NAMING_OPTIONS = ("--namespace=", "--package=", "--project=", "--filter=", "--file=", "-run=")
_LABELS = frozenset(("description", "timeout", "prompt", "explanation", "instruction", "yield_time_ms"))
_NOISE = re.compile(
    r"(?=[\d/a-gprst])(?:"  # Every form starts with one of these.
    r"(?=[\d/])(?:\d{4}-\d\d-\d\d[T ]?[\d:._]*Z?|\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    r"|\d+(?:\.\d+)? ?(?:[mµn]?s|sec|seconds?|m)\b|(?<===)\d+(?===)|0x[0-9a-f]{5,}|/tmp/\S+)"
    r"|\b(?=[a-f-]*\d)(?=[\d-]*[a-f])[0-9a-f][0-9a-f-]{7,}\b"
    r"|\b(?:pid|seed|(?:request|trace|req)[_ -]?id|req\b|goroutine|attempt)\W{1,4}[\w-]+)",
    re.IGNORECASE,
)
_SALIENT = r"(?:E |FAIL|--- FAIL|\(fail\)|not ok|●|✕|×|(?:\S{1,200} )?(?:\w*Error|error)\b|[Ee]xpected|Received)[^\n]*"


def action_of(call: ToolCall, script: Script) -> int:
    """Options, wrappers and trimming pipes are left out: if they mattered, the results differ."""
    if call.kind == "shell" and script.commands and not script.edits:
        parts = [words for command in script.commands if (words := _canonical(command))]
        return _hash(parts or call.command)
    if call.kind == "read" and call.paths:
        return _hash([("read", _short(call.paths[0]))])
    if call.kind == "search" and isinstance(pattern := call.input.get("pattern"), str):
        return _hash(
            [
                ("list", pattern.removeprefix("**/"))
                if call.name.lower() in ("glob", "find")
                else _search(pattern, call.paths)
            ]
        )
    if call.kind == "web" and isinstance(url := call.input.get("url"), str):
        return _hash([("fetch", _address(url))])
    if call.edits:
        return _hash([(_short(edit.path), _squeezed(edit.old), _squeezed(edit.new)) for edit in call.edits])
    labels = _LABELS - {"prompt"} if call.kind == "agent" else _LABELS
    given = {key: value for key, value in call.input.items() if key not in labels} or call.input
    return _hash((call.name, sorted((key, _folded(key, value)) for key, value in given.items())))


def outcome_of(call: ToolCall, script: Script, text: str, failed: bool) -> int:
    """Shown content counts byte for byte. A program's output counts without its timings and ids."""
    if not failed and (call.kind in ("read", "search", "edit") or is_viewing(script)):
        return zlib.crc32(text.strip().encode(errors="replace"))
    salient = line_pattern(_SALIENT).findall(text)[:20] if failed else []
    # The search for noise takes quadratic time over a long run of digits.
    kept = "\n".join(sorted({line[:400] for line in salient})) or (
        text if len(text) < 1200 else text[:400] + text[text.find("\n", len(text) - 800) :]
    )
    lines = without_noise(kept).splitlines()
    # Tests that run in parallel fail in any order.
    return _hash(" ".join(sorted(lines) if failed else lines).split())


def is_viewing(script: Script) -> bool:
    return bool(script.commands) and all(each.program in VIEWERS or each.program in _SILENT for each in script.commands)


def without_noise(text: str) -> str:
    return _NOISE.sub("#", text)


def _canonical(command: Command) -> tuple[str, ...]:
    program, operands = command.program, command.operands
    if program in _SILENT or (command.filters and program in _TRIMMERS):
        return ()
    if program in ("git", "make") and command.arguments[:1] == ("-C",):
        operands = operands[1:]
    if program == "git" and operands[:1] == ["grep"]:
        program, operands = "grep", operands[1:]
    if program in _SEARCHES and operands:
        return _search(operands[0], [command.resolve(path) for path in operands[1:]])
    if program in ("cat", "nl", "bat", "less", "head", "tail", "sed") and operands:
        return ("read", _short(command.resolve(operands[-1])))
    if program == "find" and ("-name" in command.arguments[:-1] or "-iname" in command.arguments[:-1]):
        return ("list", _short(found_by(command)))
    if program in ("curl", "wget") and operands:
        return ("fetch", *sorted(_address(word) for word in operands if word != "GET" and not word.isdigit()))
    program = _ALIASES.get(program, program)
    operands += [word.partition("=")[2] for word in command.arguments if word.startswith(_NAMING_OPTIONS)]
    return (program, *sorted(_words(program, operands)), command.stdin)


def _words(program: str, operands: list[str]) -> Iterator[str]:
    for word in operands:
        word = _SYNONYMS.get(program, {}).get(word, word)
        if word not in ("run", ".", "./") and not (word.isdigit() and program == "pytest"):
            yield _short(word)


def _search(pattern: str, paths: Sequence[str]) -> tuple[str, ...]:
    """Where a search looked is left out too, unless it names a file."""
    bare = pattern.replace("\\b", "").replace("\\", "").lower()
    alternatives = sorted((bare[1:-1].removeprefix("?:") if bare[:1] + bare[-1:] == "()" else bare).split("|"))
    return ("search", *alternatives, *(_short(path) for path in paths if "." in posixpath.basename(path)[1:-1]))


def _short(path: str) -> str:
    """A path's last part, which its absolute and relative spellings share."""
    return posixpath.basename(path.rstrip("/")) if " " not in path else path


def _folded(key: str, value: object) -> str:
    text = str(value)[:20_000]
    if key == "url":
        return _address(text)
    return " ".join(sorted(re.findall(r"\w+|[<>!*]", text.lower())))


def _address(url: str) -> str:
    return url.rpartition("://")[2].partition("#")[0].rstrip("/").removeprefix("www.").replace("127.0.0.1", "localhost")


def _squeezed(code: str) -> int:
    return zlib.crc32(code[:20_000].encode(errors="replace").translate(None, b" \t\r\n"))


def _hash(value: object) -> int:
    return zlib.crc32(ascii(value).encode())
