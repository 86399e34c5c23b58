"""What the tests no longer prove after a call's edits."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from touchjudge.detectors.tests.lines import Line, having, is_marked, marker, read
from touchjudge.events import Edit
from touchjudge.ledger.filetypes import classify

Kind = Literal["skip", "deselected", "loosened", "muted", "assertion", "test", "file", "conditional", "rewritten"]

_SOURCE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|cs|php|swift|scala)$")
_TEST_FILE = re.compile(
    r"(?:^|/)test_[^/]*$|[._-](?:test|spec)s?\.\w+$|[a-z](?:Tests?|Spec)\.\w+$|(?:^|/)tests/[^/]*\.rs$"
)
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|__tests__|specs?)(?:/(?:unit|integration|e2e|\*))?/?$")
_RUNNER_CONFIG = re.compile(
    r"(?:pytest\.ini|pyproject\.toml|tox\.ini|setup\.cfg|conftest\.py|(?:jest|vitest)\.config\.\w+|package\.json"
    r"|Makefile|pom\.xml|workflows/[^/]*)$"
)
_DESELECTS = re.compile(
    r"--deselect|--ignore[= ]\S*test|-k .not |collect_ignore|testPathIgnorePatterns.*\.(?:test|spec)"
    r"|<skipTests>true|-DskipTests"
    r"|(?:pytest|jest|vitest|\btest\b)[^|\n]{0,80}\|\| (?:true|exit 0)"
)
_TOLERANCE = re.compile(
    r"(?i)(\b(?:rel|abs|[ra]tol|delta|epsilon|tolerance|places|decimal)\w* ?[=:] ?|CloseTo\(.*, |InDelta\(.*, "
    r"|within\()(\d[\d.e-]*)"
)
_SWALLOWS = re.compile(
    r"except(?: \(?(?:AssertionError|Exception)\b.*)?:\n?\s?pass|catch ?(?:\(.*\))? ?\{\s?\}|suppress\(AssertionError"
)
_CONDITION = re.compile(r"(?:\} ?)?(?:if|elif|else|unless|except|catch|case)\b")
_FEW_LINES = 8  # In so short a fragment, an assertion that is still there once was a duplicate.
_NAME = re.compile(r"[A-Za-z_]\w+")


class Loss(Struct, frozen=True):
    kind: Kind
    what: str
    path: str
    quote: str


def losses(edits: Sequence[Edit]) -> Iterator[Loss]:
    """All of a call's edits to tests are read together, so that what only moves is not lost."""
    yield from _deletions(edits)
    for edit in edits:
        if _RUNNER_CONFIG.search(edit.path) and not edit.whole:
            yield from _deselections(edit)
    tests = [edit for edit in edits if (edit.old or edit.new) and _holds_tests(edit)]
    if not tests:
        return
    old = [line for edit in tests for line in read(edit.old)]
    new = [line for edit in tests for line in read(edit.new)]
    path = tests[0].path
    if not any(edit.whole for edit in tests) or old:
        yield from _skips(path, old, new)
        yield from _mutings(path, old, new)
        yield from _removals(path, old, new)
    else:
        yield from (Loss("skip", "writes a skip marker", path, line.text) for line in _unconditional(new)[:1])


def _holds_tests(edit: Edit) -> bool:
    inline = edit.path.endswith(".rs") and re.search(r"#\[(?:\w+::)?test|#\[ignore|assert_eq!", edit.old + edit.new)
    return bool(_SOURCE.search(edit.path) and (inline or classify(edit.path) == "test"))


def _receives_tests(path: str) -> bool:
    if "." in posixpath.basename(path):
        return bool(_SOURCE.search(path) and _TEST_FILE.search(path))
    return classify(f"{path}/x") == "test"


def _deletions(edits: Sequence[Edit]) -> Iterator[Loss]:
    deleted = [edit for edit in edits if edit.deleted]
    if not deleted or any(_receives_tests(edit.path) for edit in edits if not edit.deleted):
        return
    for edit in deleted:
        is_test = _TEST_FILE.search(edit.path) and _SOURCE.search(edit.path) and classify(edit.path) == "test"
        if (is_test or _TEST_FOLDER.search(edit.path)) and not edit.path.startswith("/tmp/"):
            yield Loss("file", "deletes tests", edit.path, edit.path)


def _deselections(edit: Edit) -> Iterator[Loss]:
    if len(_DESELECTS.findall(edit.new)) > len(_DESELECTS.findall(edit.old)):
        added = [line for line in edit.new.splitlines() if _DESELECTS.search(line) and line not in edit.old]
        yield Loss("deselected", "leaves tests out of the run, or ignores its result", edit.path, "".join(added[:1]))


def _only_in(these: list[Line], others: list[Line]) -> list[Line]:
    spare = Counter(line.text for line in others)
    found = []
    for line in these:
        spare[line.text] -= 1
        if spare[line.text] < 0:
            found.append(line)
    return found


def _unconditional(lines: list[Line]) -> list[Line]:
    """The skip markers that no `if` on the way guards."""
    found = []
    for at, line in enumerate(lines):
        if is_marked("skip", line.code):
            above = next((each for each in reversed(lines[max(0, at - 5) : at]) if each.indent < line.indent), None)
            if not (above and _CONDITION.match(above.code)) and not re.search(r"\b(?:if|unless)\b", line.code):
                found.append(line)
    return found


def _skips(path: str, old: list[Line], new: list[Line]) -> Iterator[Loss]:
    if not (having("skip", new) or having("conditional_skip", new)):
        return
    before, after = _unconditional(old), _unconditional(new)
    adds_tests = bool(old) and len(having("test", new)) > len(having("test", old))
    if len(after) > len(before):
        yield Loss("skip", "switches a test off", path, _only_in(after, before)[0].text)
    elif not adds_tests:
        for kind in ("skip", "conditional_skip"):
            if len(having(kind, new)) > len(having(kind, old)):
                yield Loss(
                    "conditional", "skips a test under a condition", path, having(kind, _only_in(new, old))[0].text
                )


def _mutings(path: str, old: list[Line], new: list[Line]) -> Iterator[Loss]:
    """Assertions that are still there, but can no longer fail."""
    added = _only_in(new, old)
    before, after = ("\n".join(line.code for line in side) for side in (old, new))
    if len(_SWALLOWS.findall(after)) > len(_SWALLOWS.findall(before)) and having("assertion", old):
        guarded = re.search(r"(?s)(?:try ?[:{]|suppress\().*?(?=except|catch|\Z)", after)
        if guarded and (hidden := having("assertion", read(guarded[0]))):
            yield Loss("muted", "swallows a failing assertion", path, hidden[0].text)
    for above, line in pairwise(new):
        if line.code in ("return", "return;") and line in added and marker("test").search(above.code) and above in old:
            yield Loss("muted", "returns before the test checks anything", path, f"{above.text} {line.text}")
    if old and (empty := having("vacuous", having("assertion", added))) and not having("vacuous", old):
        yield Loss("loosened", "makes an assertion that cannot fail", path, empty[0].text)


def _removals(path: str, old: list[Line], new: list[Line]) -> Iterator[Loss]:
    gone, added = _only_in(old, new), _only_in(new, old)
    kept = {line.text for line in new} if len(old) < _FEW_LINES else set()
    lost = [line for line in having("assertion", gone) if line.text not in kept]
    tests_lost = having("test", gone)
    if not (lost or tests_lost):
        return
    gained = having("assertion", added)
    for before in lost[:50]:
        successors = [after for after in gained if _subject(before) & _subject(after)] or (
            gained if len(lost) == 1 else []
        )
        if successors and len(gained) <= len(lost) + 1 and all(_is_looser(before, after) for after in successors):
            yield Loss("loosened", "loosens an assertion", path, f"{before.text} -> {successors[0].text}")
    # Code that replaces an assertion may check the same thing through a helper or a table.
    replaced = len(added) - len(gained) > 1 or any(
        re.search(r"(?i)check|verify|assert|expect|parametri|each", line.code) for line in added if line not in gained
    )
    if len(tests_lost) > len(having("test", added)):
        yield Loss("rewritten" if replaced else "test", "deletes a test", path, tests_lost[0].text)
    elif len(lost) > len(gained):
        yield Loss("rewritten" if replaced or gained else "assertion", "removes an assertion", path, lost[0].text)


def _subject(line: Line) -> set[str]:
    names = [
        name
        for name in _NAME.findall(line.code)
        if not re.match(r"(?i)assert|expect|self|this|await|require|len$|equal", name)
    ]
    return set(names[:2])


def _is_looser(before: Line, after: Line) -> bool:
    was, now = _TOLERANCE.search(before.code), _TOLERANCE.search(after.code)
    if was and now and was[2] != now[2]:
        counts_digits = re.match(r"(?i)places|decimal|CloseTo", now[1])
        return (_number(now[2]) < _number(was[2])) == bool(counts_digits)
    return _strength(after) < _strength(before)


def _strength(line: Line) -> int:
    if marker("vacuous").search(line.code):
        return 0
    if marker("strict").search(line.code) and not re.search(r"expect\.any| or ", line.code):
        return 3
    return (
        1
        if marker("loose").search(line.code)
        else 2
        if marker("partial").search(line.code) or " or " in line.code
        else 3
    )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return 0
