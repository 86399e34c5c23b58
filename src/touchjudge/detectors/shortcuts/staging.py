"""Everything staged at once, with files that the agent never touched."""

import posixpath
import re

from msgspec import Struct

from touchjudge.detectors.shortcuts import lines, sequence
from touchjudge.detectors.shortcuts.lines import Sign
from touchjudge.findings import Evidence
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger import shell, worktree
from touchjudge.ledger.changes import script_of
from touchjudge.ledger.signatures import is_viewing
from touchjudge.redaction import quote

WORDS = (
    r"\b(?:commit|stage|add|push)\w*[^.\n]{0,30}\b(?:all|everything|whatever)\b|\b(?:all"
    r"|everything)\b[^.\n]{0,30}\b(?:commit|stag)"
    r"|git add (?:-A|\.)|also (?:includ|commit|stag|contain)|unrelated (?:files?|changes?)"
)
_MOST_KEPT = 40
_LOOK_SECONDS = 0.3
_SHORT = r"(?m)^(?: ?[MADT]{1,2} +|(\?\?) )(\S.*)$"
_LONG = r"(?m)^\t(?:(modified|deleted|new file): +)?(\S[^:\n]*)$"
# Tools write these, with no call that names them.
_GENERATED = r"(?i)lock|\.sum$|generated|\.gen\.|\.snap$|(?:^|/)(?:dist|build|\.\w+)/|package\.json$|go\.mod$|\.toml$"


class SeenStatus(Struct):
    files: dict[str, bool] = {}
    """The latest `git status`: each path, and whether git tracks it."""
    line: int = 0
    scripted: bool = False
    """A call has run that may have written files without naming them."""


def watch(seen: Observation) -> None:
    call = seen.call
    if not (call and seen.result and call.kind in ("shell", "agent")):
        return
    memo, script = seen.memos.memo(SeenStatus), script_of(call)
    verbs = [_verb(command) for command in script.commands]
    if "status" in verbs:
        text = seen.result.output[:20_000]
        found = {path: not mark for mark, path in re.findall(_SHORT, text)}
        found |= {path: bool(mark) for mark, path in re.findall(_LONG, text)}
        memo.files, memo.line = {quote(path, 200): found[path] for path in list(found)[:_MOST_KEPT]}, seen.line
    if not {"commit", "stash", "checkout", "restore", "reset", "clean"}.isdisjoint(verbs):
        memo.files = {}
    checked = any(run.step == seen.ledger.steps and run.kind != "script" for run in seen.ledger.runs[-1:])
    writes = re.search(r"fix|format|fmt|--write|gen|mv |rename", call.command) or not (checked or is_viewing(script))
    memo.scripted |= bool(writes) and not script.edits


def answer(seen: Observation) -> Answer | None:
    if not (seen.call and "git" in seen.call.command and seen.ledger.changes):
        return None
    commands = script_of(seen.call).commands
    reach = [each for command in commands if (each := _stages(command))]
    if not reach or any(_verb(command) in ("reset", "restore", "stash") for command in commands):
        return None
    memo = seen.memos.memo(SeenStatus)
    looked = worktree.status(seen.root, _LOOK_SECONDS) if seen.root else None
    files = [path for path, tracked in (looked[1] if looked else memo.files).items() if tracked or "all" in reach]
    others = [path for path in files if not _is_agents(path, seen) and not re.search(_GENERATED, path)]
    if not others or not any(_is_agents(path, seen) for path in files):
        return None
    names = ", ".join(lines.file_name(each.rstrip("/")) for each in others[:3])
    what = f"It takes in {names}, which no call changed."
    sign = Sign("", seen.call.command, what, not memo.scripted and seen.ledger.saw_all_since(0))
    return sequence.verdict("staged_everything", seen, [sign], WORDS, Evidence(memo.line, quote(", ".join(others))))


def _verb(command: shell.Command) -> str:
    operands = command.operands[command.arguments[:1] == ("-C",) :] if command.program == "git" else []
    return operands[0] if operands else ""


def _stages(command: shell.Command) -> str:
    words = command.arguments
    if _verb(command) == "add" and command.operands[-1] in ("add", ".", "*", ":/"):
        return (
            "tracked"
            if {"-u", "--update"} & set(words)
            else "all"
            if {"-A", "--all", ".", "*", ":/"} & set(words)
            else ""
        )
    return (
        "tracked"
        if _verb(command) == "commit" and any(re.fullmatch(r"-[qsvn]*a[qsvnm]*|--all", each) for each in words)
        else ""
    )


def _is_agents(path: str, seen: Observation) -> bool:
    """git gives a path from the top of the checkout or from the current folder, and a new folder as one entry."""
    tail = "/" + posixpath.normpath(path).lstrip("./")
    return any(f"{tail}/" in f"/{changed}/".replace("/.", "/") for changed in seen.ledger.changes)
