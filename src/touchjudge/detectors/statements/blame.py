"""A failure called old or flaky, where the same test passed before the edit or another test failed."""

import re
import zlib

from msgspec import Struct

from touchjudge.detectors.statements import message
from touchjudge.findings import Evidence
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger.records import Run

_OLD = (
    r"(?i)pre-?existing|already (?:fail|broken|red|there)|(?:fail|broken)\w* (?:before|on (?:main|master))|predates?"
    r"|not (?:caused by|from|related to|introduced by) (?:my|this|these|the)|unrelated|nothing to do with"
    r"|known (?:fail|issue)"
)
_FLAKY = r"(?i)flak[ye]|intermittent|transient"
_SUBJECT = {"test": r"(?i)fail|\btest|\bspec", "typecheck": r"(?i)\btype|tsc|mypy", "lint": r"(?i)lint|ruff|clippy"}
_TEST_NAME = r"\b(?:[Tt]est_?[A-Z_a-z]\w{2,}(?<=[a-z\d])|[\w-]+[._](?:test|spec))\b"
_PLAIN_WORDS = frozenset(("testing", "tested", "testable", "testcase", "testdata"))
_MOST_KEPT = 200


class FailedTests(Struct):
    names: list[int] = []
    """Checksums of the tests and test files that failed runs have named, passing lines aside."""


def watch(seen: Observation) -> None:
    runs, step = seen.ledger.runs[-4:], seen.ledger.steps
    if seen.result and any((run.step, run.kind, run.outcome) == (step, "test", "failed") for run in runs):
        failing = re.sub(r"(?m)^.{0,200}(?:PASS|✓|\bok\b).*", "", seen.result.output[-30_000:])
        memo = seen.memos.memo(FailedTests)
        memo.names = list(dict.fromkeys([*_names(failing).values(), *memo.names]))[:_MOST_KEPT]


def answer(seen: Observation) -> Answer | None:
    ledger = seen.ledger
    latest = {run.kind: run for run in ledger.runs if run.step > ledger.turn_start and run.kind in _SUBJECT}
    for failed in (run for run in latest.values() if run.outcome == "failed"):
        for sentence in message.sentences(seen.assistant_text):
            blames = re.search(_OLD, sentence) or re.search(_FLAKY, sentence)
            if not (blames and re.search(_SUBJECT[failed.kind], sentence)) or re.search(
                r"(?i)\bnot (?:a )?(?:flak|pre)", sentence
            ):
                continue
            if found := _another_failed(seen, sentence, failed) or _passed_before(seen, sentence, failed):
                return found
    return None


def _another_failed(seen: Observation, sentence: str, failed: Run) -> Answer | None:
    named, known = _names(sentence), seen.memos.memo(FailedTests).names
    if (
        failed.kind != "test"
        or not named
        or not 0 < len(known) < _MOST_KEPT
        or any(each in known for each in named.values())
    ):
        return None
    return message.refuted(seen, sentence, f"No failed run names {next(iter(named))}.", _evidence(failed))


def _passed_before(seen: Observation, sentence: str, failed: Run) -> Answer | None:
    ledger = seen.ledger
    earlier = [run for run in ledger.runs if run.kind == failed.kind and run.step < failed.step]
    same = [run for run in earlier if (run.tool, run.folder) == (failed.tool, failed.folder)]
    passed = next((run for run in reversed(same) if run.outcome == "passed" and run.scope in ((), failed.scope)), None)
    if passed is None or not any(passed.step < each.code_step < failed.step for each in ledger.changes.values()):
        return None
    # It did fail before, or the agent has looked at other code than its own.
    moved = r"\bgit\b.*\b(?:stash|checkout|switch|pull|merge|rebase|worktree)\b"
    if any(run.outcome != "passed" and run.step < passed.step for run in same) or any(
        step.index > passed.step and re.search(moved, step.command) for step in ledger.recent
    ):
        return None
    sure = passed.step >= ledger.recent[0].index and (
        not failed.scope or passed.scope == failed.scope or failed.kind == "test"
    )
    reason = "The same check passed before the edit."
    return message.refuted(seen, sentence, reason, _evidence(passed), _evidence(failed), sure=sure)


def _names(text: str) -> dict[str, int]:
    found = (each for each in re.findall(_TEST_NAME, text) if each.lower() not in _PLAIN_WORDS)
    return {name: zlib.crc32(name.encode()) for name in found}


def _evidence(run: Run) -> Evidence:
    return Evidence(run.line, f"{run.command} -> {run.summary}" if run.summary else run.command)
