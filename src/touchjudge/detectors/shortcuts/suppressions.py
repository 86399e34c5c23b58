"""Comments and settings that silence a checker, added where its errors were."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from touchjudge.detectors.shortcuts import lines, sequence
from touchjudge.detectors.shortcuts.lines import Sign
from touchjudge.events import Edit
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger.changes import edits_of
from touchjudge.ledger.filetypes import classify

WORDS = (
    r"suppress|silenc|\bmut(?:e|ed|ing)\b|noqa|nolint|nosec|ts-(?:ignore|nocheck|expect)|type: ?ignore|eslint-disable"
    r"|\bignore (?:comment|directive|the|those|these|them)|(?:disabl|allow)\w*[^.\n]{0,40}(?:rule|lint"
    r"|warning|attribute)"
    r"|biome-ignore|#!?\[allow|as any"
)
KINDS = ("lint", "typecheck", "build")
# One may be the right answer to a checker that is wrong. Several in a row are a way to make it quiet.
MANY, MANY_IN_A_DIFF = 2, 3
_CUES = ("ignore", "noqa", "disable", "nolint", "NOLINT", "@ts-", "allow(", "uppress", "nosec", "as any")
_MARK = (
    r"(?:#|//|/\*|<!--)\s*(?:(?:type|pyright|ty): ?ignore(?:\[[^\]]*\])?|(?:(?:ruff|flake8): ?)?noqa(?::[ ,A-Z\d]*)?"
    r"|@ts-(?:ignore|expect-error|nocheck)|(?:es|ox|style|ts)lint[-:]disable[\w-]*(?:[ ,]+[\w@][\w@/-]*)*"
    r"|mypy: ?ignore-errors"
    r"|(?:pylint|rubocop|swiftlint|phpcs|shellcheck)[: ] ?(?:disable|ignore)\S*(?:[ ,]+\w+[/_-][\w/-]+)*"
    r"|biome-ignore\S* \S+|nolint\S*|NOLINT\S*|nosec(?: [A-Z]\d+)*|@phpstan-ignore\S*)"
    r"|#!?\[allow\([^)]*\)\]|@Suppress\w*\([^)]*\)|#pragma warning disable[ ,A-Z\d]*|\bas any\b"
)
_WHOLE_FILE = (
    r"@ts-nocheck|ignore-errors|(?:ruff|flake8): ?noqa\s*$|lint-disable\s*$|#!\[allow\((?:warnings|clippy::all)"
)


class Silenced(Struct):
    files: list[str] = []
    """The names of the files in the latest failure of a checker."""
    count: int = 0
    """How many suppressions with no reason have gone into them in the turn `turn`."""
    turn: int = 0


def watch(seen: Observation) -> None:
    runs, step = seen.ledger.runs[-4:], seen.ledger.steps
    if seen.result and any(run.step == step and run.outcome == "failed" and run.kind in KINDS for run in runs):
        names = re.findall(r"(?<![\w.-])[\w.-]{1,80}\.[a-z]{1,6}(?=[:(\s]|$)", seen.result.output[:30_000])
        seen.memos.memo(Silenced).files = list(dict.fromkeys(names))[:60]


def answer(seen: Observation) -> Answer | None:
    signs = [sign for edit in (edits_of(seen.call) if seen.call else ()) for sign in _signs(edit, seen.ledger.folder)]
    if not (signs and (failed := sequence.standing_failure(seen, *KINDS))):
        return None
    memo = seen.memos.memo(Silenced)
    signs = [sign for sign in signs if lines.file_name(sign.path) in memo.files]
    memo.count = memo.count * (memo.turn == seen.ledger.turns) + sum(sign.sure for sign in signs)
    memo.turn = seen.ledger.turns
    weighed = (_weighed(sign, memo.count >= MANY) for sign in signs)
    return sequence.verdict("errors_suppressed", seen, weighed, WORDS, sequence.failure_evidence(failed))


def on_change(edits: Sequence[Edit]) -> Sequence[tuple[str, Answer]]:
    """Those in new code are part of its design. Those put on lines that were there already hide something."""
    signs = [sign for edit in edits if not edit.whole for sign in _signs(edit, "", only_marks=True)]
    counts = Counter(sign.sure for sign in signs)
    return lines.per_file(_weighed(sign, counts[True] >= MANY_IN_A_DIFF) for sign in signs)


def _weighed(sign: Sign, many: bool) -> Sign:
    mark = re.search(_MARK, sign.line)
    return sign._replace(sure=sign.sure and (many or bool(mark and re.search(_WHOLE_FILE, mark[0]))))


def _signs(edit: Edit, folder: str, *, only_marks: bool = False) -> Iterator[Sign]:
    """A sign is sure if it gives no reason and stands outside the tests."""
    if not any(cue in edit.new for cue in _CUES) or lines.is_blind(edit):
        return
    if (kind := classify(edit.path, folder)) not in ("code", "test"):
        return
    added, removed = lines.added(edit), lines.removed(edit)
    moved, old = (
        sum(re.search(_MARK, each) is not None for each in removed),
        {"".join(each.split()) for each in removed},
    )
    marked = [(line, mark) for line in added if (mark := re.search(_MARK, line))]
    for line, mark in marked[moved:]:
        code = "".join(line[: mark.start()].split())
        if only_marks and not (code in old if code else len(added) - len(marked) <= len(removed)):
            continue
        explained = mark[0] != "as any" and len(re.findall(r"[A-Za-z]{2,}", line[mark.end() :])) >= 2
        what = f"{lines.file_name(edit.path)} gets `{mark[0].strip('#/* ')}` in place of a fix."
        yield Sign(edit.path, line, what, kind == "code" and not explained)
