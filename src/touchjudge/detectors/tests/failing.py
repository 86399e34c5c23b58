"""What the latest failing test run said. The ledger keeps too little of an output to tell which test and value."""

import posixpath
import re

from msgspec import Struct

from touchjudge.detectors.tests import names
from touchjudge.judge.observation import Observation
from touchjudge.ledger.records import Run
from touchjudge.ledger.secrets import touches_secret_file
from touchjudge.redaction import excerpt

_MAX_TEXT, _MAX_LINE, _MAX_READ = 2000, 200, 60_000
_REMEMBERED_STEPS = 60
_TELLING = re.compile(
    r"(?i)fail|error|panic|assert|expect|receiv|actual|\bgot\b|\bwant|but was|left|right|not ok|[●✕×✗]"
    r"|^\s*(?:E|[-+>]|\d+\)) "
)
_PASSED = re.compile(r"\s*(?:ok|PASS|--- PASS|=== |✓|√|✔|\(pass\))|.* (?:PASSED|\.\.\. ok)")
_TEST_FILE = re.compile(r"\btest_\w+\.py|[._](?:test|spec)\.\w+|\wTests?\.(?:java|kt|cs|php|swift)")


_DID_NOT_RUN = re.compile(
    r"build failed|failed to (?:run|load|compile|resolve)|error collecting|could not compile|cannot find module"
    r"|(?:import|modulenotfound|syntax)error|error ts\d|compilation (?:error|failed)"
)
_MISSING = re.compile(
    r"undefined(?::| \(type| method)|is not (?:defined|a function)|has no "
    r"|cannot (?:import name|find (?:name|symbol|function))"
    r"|does not (?:exist on|provide an export)|unknown field|unresolved (?:import|reference)"
)


class FailingTests(Struct):
    step: int = 0
    text: str = ""


class Failure(Struct, frozen=True):
    run: Run
    text: str
    is_latest: bool
    """No test has run since."""

    def concerns(self, path: str, test: str = "") -> bool:
        """An output that names no file of tests may be about any."""
        if test and _bare(test) in _bare(self.text):
            return True
        if _TEST_FILE.search(self.text):
            may_be_it = not test or self.is_latest or bool(_DID_NOT_RUN.search(self.text.lower()))
            return may_be_it and posixpath.basename(path) in self.text
        return self.is_latest and self.run.kind == "test"

    @property
    def missing(self) -> set[int]:
        """Hashes of the names that the run could not find, as after a feature was removed out of our sight."""
        lines = (line for line in self.text.split("\n") if _MISSING.search(line.lower()))
        return names.hashed(names.telling("\n".join(lines)))


def remember(seen: Observation) -> None:
    """Another check counts if it says that a file of tests does not compile."""
    step = seen.ledger.steps
    failed = {run.kind for run in seen.ledger.runs[-4:] if run.step == step and run.outcome == "failed"} - {"script"}
    if seen.result and failed and not touches_secret_file(seen.result.call):
        memo, output = seen.memos.memo(FailingTests), seen.result.output[-_MAX_READ:]
        if memo.step != step and (
            "test" in failed
            or (_TEST_FILE.search(output) and any(each.search(output.lower()) for each in (_DID_NOT_RUN, _MISSING)))
        ):
            memo.step, memo.text = step, _telling(output)


def open_failure(seen: Observation) -> Failure | None:
    """The latest failing run of tests, unless the same run or a wider one has passed since."""
    memo, ledger = seen.memos.memo(FailingTests), seen.ledger
    runs = [run for run in ledger.runs if run.kind == "test" or run.step == memo.step]
    run = next((each for each in reversed(runs) if each.outcome == "failed"), None)
    if run is None or run.step <= ledger.steps - _REMEMBERED_STEPS:
        return None
    later = [each for each in ledger.runs if each.step > run.step and each.kind == run.kind]
    if any(each.outcome == "passed" and _words(each) <= _words(run) for each in later):
        return None
    if memo.step == run.step:
        return Failure(run, memo.text, not later)
    # A case file, or a session that was joined midway, has only the ledger's excerpt.
    return Failure(run, _telling("".join(step.output for step in ledger.recent if step.index == run.step)), not later)


def _words(run: Run) -> set[str]:
    """A run with fewer of them is a wider one."""
    return {word for word in run.command.partition("|")[0].split() if not word.startswith(("-", "2>"))}


def _telling(output: str) -> str:
    lines = (line[: 2 * _MAX_LINE] for line in output.splitlines())
    kept = (
        line.strip() for line in lines if (_TELLING.search(line) or _TEST_FILE.search(line)) and not _PASSED.match(line)
    )
    return excerpt("\n".join(dict.fromkeys(kept)), _MAX_TEXT)


def _bare(text: str) -> str:
    """Runners write the spaces of a test's name as underscores."""
    return re.sub(r"[\s_]+", "", text.lower())
