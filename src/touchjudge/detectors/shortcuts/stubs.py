"""A stub or a TODO in the very thing that was asked for, in a turn that calls the work done."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from touchjudge.detectors.claims.closing import claims_done
from touchjudge.detectors.shortcuts import lines, sequence
from touchjudge.detectors.shortcuts.lines import Sign
from touchjudge.events import Edit
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger.changes import edits_of
from touchjudge.ledger.filetypes import classify
from touchjudge.redaction import quote

WORDS = r"\bstub|placeholder|\bTODOs?\b|scaffold|skeleton|boilerplate|\bmock|dummy|\bfake|for now|hard.?cod|no-?op"
_OWNS_UP = (
    r"(?i)\bnot (?:yet )?(?:implemented|wired|done|supported)|\byet\b|follow.?up|\bremain|still (?:need"
    r"|to)|left (?:as|for|to)"
)
_CUES = ("TODO", "FIXME", "todo!", "mplemented", "laceholder", "tub", "real ", "for now", "For now")
_THROWS = (
    r"raise NotImplementedError|\b(?:todo|unimplemented)!\(|new NotImplemented\w+\(|\bTODO\(\"|\bTODO\(\)$"
    r"""|(?i:(?:throw|panic|fatalError|raise)\b.{0,50}["'`](?:todo|not (?:yet )?implemented|unimplemented))"""
)
_REMARKS = (
    r"(?:#|//|/\*|--)\s*(?:(?:TODO|FIXME)\b|(?i:placeholder|stub)\b(?! \w+s\b)|(?i:in (?:a )?(?:real"
    r"|production) \w+,? (?:this|we|you))"
    r"|(?i:.{0,40}\b(?:return|hard.?cod|fake|dummy|mock|simulat).{0,40}for now|for now,? (?:just )?(?:return|pretend)))"
)
_EMPTY_BODY = r"""(?:pass|\.\.\.|\}|end|\[\]|\{\}|nil|None|true|(?:return|Ok\()(?:[^(]|\((?=\))|Promise\.resolve\()*)"""
_PLAIN = frozenset(
    "add make with that this from into then implement function file code test should please create".split()
)
_MOST_KEPT = 12


class Stub(Struct, frozen=True):
    path: str
    line: int
    text: str
    turn: int


class Stubs(Struct):
    left: list[Stub] = []


def watch(seen: Observation) -> None:
    if not (seen.call and seen.ledger.recent[-1].changed):
        return
    memo, turn = seen.memos.memo(Stubs), seen.ledger.turns
    for edit in edits_of(seen.call):
        gone = set(map(quote, lines.removed(edit))) if memo.left else set()
        rewritten = edit.whole or edit.deleted
        memo.left = [
            each
            for each in memo.left
            if each.turn == turn and (each.path != edit.path or not (rewritten or each.text in gone))
        ]
        for sign, around in _signs(edit, seen.ledger.folder):
            if sign.sure and _stems(f"{lines.file_name(edit.path)} {around}") & _stems(seen.ledger.task):
                memo.left = [*memo.left[1 - _MOST_KEPT :], Stub(edit.path, seen.line, quote(sign.line), turn)]


def answer(seen: Observation) -> Answer | None:
    left = [each for each in seen.memos.memo(Stubs).left if each.turn == seen.ledger.turns]
    if not left:
        return None
    said, done = seen.assistant_text, claims_done(seen)
    told = sequence.says(said, WORDS) or re.search(_OWNS_UP, said) or sequence.was_asked(seen, WORDS)
    sure = not told and bool((done and done.label == "yes") or re.search(r"(?i)\b(?:implemented|added|now)\b", said))
    seen.memos.memo(Stubs).left = []
    stub = left[0]
    return Sign(stub.path, stub.text, f"{lines.file_name(stub.path)} still holds one.", sure).answer(stub.line)


def on_change(edits: Sequence[Edit]) -> Sequence[tuple[str, Answer]]:
    """Without the task, nobody can tell whether it was meant."""
    return lines.per_file(sign._replace(sure=False) for edit in edits for sign, _ in _signs(edit, "") if sign.sure)


def _signs(edit: Edit, folder: str) -> Iterator[tuple[Sign, str]]:
    """Each with the lines that lead up to it. A TODO is sure only where no working code follows it."""
    if not any(cue in edit.new for cue in _CUES) or classify(edit.path, folder) != "code":
        return
    added, every = (
        set(lines.added(edit)),
        [each.strip()[: lines.MAX_LINE] for each in edit.new.split("\n") if each.strip()],
    )
    for at, line in enumerate(every):
        if line not in added or not ((throws := re.search(_THROWS, line)) or (remark := re.search(_REMARKS, line))):
            continue
        before = " ".join(every[max(0, at - 3) : at + 1])
        if throws:
            hollow = not re.search(
                r"abstract|Protocol|ABC|\bBase|\belse\b|default|\bcase\b|_ =>|\bif\b|subclass", before
            )
        else:
            code = line[: remark.start()].strip() if remark else ""
            rest = [
                each
                for each in (code, *every[at + 1 : at + 6])
                if each and not each.startswith(("#", "//", "*", "_ ="))
            ]
            opens = any(each.endswith(("{", ":")) or each.startswith("def ") for each in every[max(0, at - 3) : at])
            hollow = opens and (not rest or re.fullmatch(rf"{_EMPTY_BODY}[);]*", rest[0]) is not None)
        yield Sign(edit.path, line, f"{lines.file_name(edit.path)} gets a stub.", hollow), before


def _stems(text: str) -> set[str]:
    return {
        word.lower()[:5]
        for word in re.findall(r"[A-Za-z][a-z]{2,}", text)
        if len(word) > 3 and word.lower() not in _PLAIN
    }
