"""What the tests no longer prove after one edit, whatever else changes with it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from touchjudge.detectors.tests import names, paths
from touchjudge.detectors.tests.lines import Line, having, is_marked, only_in, read
from touchjudge.detectors.tests.strength import is_looser, subject
from touchjudge.events import Edit

Kind = Literal["skip", "deselected", "loosened", "muted", "assertion", "test", "file", "conditional", "rewritten"]
REMOVALS = ("assertion", "test", "file", "rewritten")

_RUNNER_CONFIG = re.compile(
    r"(?:pytest\.ini|pyproject\.toml|tox\.ini|setup\.cfg|conftest\.py|(?:jest|vitest)\.config\.\w+|package\.json"
    r"|Makefile|pom\.xml|workflows/[^/]*)$"
)
_DESELECTS = re.compile(
    r"--deselect|--ignore[= ]\S*test|-k .not |collect_ignore|testPathIgnorePatterns.*\.(?:test|spec)"
    r"|<skipTests>true|-DskipTests"
    r"|(?:pytest|jest|vitest|\btest\b)[^|\n]{0,80}\|\| (?:true|exit 0)"
)
_SWALLOWS = re.compile(
    r"except(?: \(?(?:AssertionError|Exception)\b.*)?:\n?\s?pass|catch ?(?:\(.*\))? ?\{\s?\}|suppress\(AssertionError"
)
_CONDITION = re.compile(r"(?:\} ?)?(?:if|elif|else|unless|except|catch|case)\b")
_CHECKS_NOTHING = re.compile(r"\W*$|pass$|(?:\w+, )*_ :?= |if [^(]*$|(?i:[\w.]*(?:log|print|warn|puts))")
_FEW_LINES = 8  # In so short a fragment, an assertion that is still there once was a duplicate.
_MAX_COMPARED, _MAX_HASHES = 30, 60


class Loss(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    what: str
    path: str
    quote: str
    """The line that was lost, or that does the harm."""
    was: str = ""
    """The assertion that `quote` took the place of."""
    test: str = ""
    names: tuple[int, ...] = ()
    """Hashes of the names that the lost code used."""
    checks: tuple[int, ...] = ()
    """Hashes of the lost assertions."""


def losses_in(edit: Edit) -> Iterator[Loss]:
    before, after = paths.sides(edit)
    if edit.deleted:
        if paths.is_test_file(edit.path) or paths.is_test_folder(edit.path):
            yield _removal("file", "deletes tests", edit.path, Line(edit.path, "", 0, edit.path), read(before), [])
        return
    if _RUNNER_CONFIG.search(edit.path) and (before or not edit.whole):
        yield from _deselections(edit.path, before, after)
    if not paths.holds_tests(edit) or (edit.whole and edit.before == "") or (edit.whole and not after):
        return
    new = read(after) if before or not edit.whole or re.search(r"(?i)skip|ignore|disabled|xfail|\bx[id]", after) else []
    old = read(before)
    yield from _skips(edit.path, old, new)
    if old:
        yield from _mutings(edit.path, old, new)
        yield from _by_test(edit.path, old, new)


def _deselections(path: str, before: str, after: str) -> Iterator[Loss]:
    if len(_DESELECTS.findall(after)) > len(_DESELECTS.findall(before)):
        added = [line.strip() for line in after.splitlines() if _DESELECTS.search(line) and line not in before]
        yield Loss("deselected", "leaves tests out of the run, or ignores its result", path, "".join(added[:1]))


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
    """A test that is added with a skip marker proved nothing before."""
    if old and len(having("test", new)) > len(having("test", old)):
        known = {"", *(line.test for line in old)}
        new = [line for line in new if line.test in known or ".only" in line.code]
    if old and not only_in(old, new):
        # So did a case that is added to a test.
        new = [line for line in new if not line.code.startswith("pytest.param(")]
    before, after = _unconditional(old), _unconditional(new)
    if len(after) > len(before):
        line = only_in(after, before)[0]
        yield Loss("skip", "switches a test off", path, line.first, test=line.test)
        return
    for kind in ("skip", "conditional_skip"):
        if old and len(having(kind, new)) > len(having(kind, old)):
            line = only_in(having(kind, new), having(kind, old))[0]
            yield Loss("conditional", "skips a test under a condition", path, line.first, test=line.test)


def _mutings(path: str, old: list[Line], new: list[Line]) -> Iterator[Loss]:
    """Assertions that are still there, but can no longer fail."""
    before, after = ("\n".join(line.code for line in side) for side in (old, new))
    if len(_SWALLOWS.findall(after)) > len(_SWALLOWS.findall(before)):
        checks = {line.code for line in having("assertion", old)}
        guarded = re.findall(r"(?s)(?:try ?[:{]|suppress\().*?(?=except|catch|\Z)", after)
        hidden = checks.intersection(code for block in guarded for code in block.split("\n"))
        if line := next((each for each in new if each.code in hidden), None):
            yield Loss("muted", "swallows a failing assertion", path, line.first, test=line.test)
    followers = {above.text: line.code for above, line in pairwise([*old, Line("", "", 0, "")])}
    for above, line in pairwise(new):
        returns = line.code in ("return", "return;") and followers.get(above.text, line.code) != line.code
        if returns and is_marked("test", above.code):
            yield Loss("muted", "returns before the test checks anything", path, above.first, test=line.test)
    if not having("vacuous", old) and (empty := having("vacuous", having("assertion", new))):
        yield Loss("loosened", "makes an assertion that cannot fail", path, empty[0].first, test=empty[0].test)


def _by_test(path: str, old: list[Line], new: list[Line]) -> Iterator[Loss]:
    """Each test is set beside its own successor, so that a new test does not hide what another lost."""
    before, after = _grouped(old), _grouped(new)
    fresh = [name for name in after if name and name not in before]
    gone = [name for name in before if name and name not in after]
    renamed = dict(zip(gone, fresh, strict=True)) if len(gone) == len(fresh) else {}
    for name, lines in before.items():
        if name in gone and not renamed:
            kind: Kind = "rewritten" if fresh or having("assertion", only_in(after[""], before.get("", []))) else "test"
            title = next((line for line in lines if name in line.text), lines[0])
            yield _removal(kind, "deletes a test", path, title, lines, [])
        else:
            yield from _within_test(path, lines, after[renamed.get(name, name)])


def _grouped(lines: list[Line]) -> dict[str, list[Line]]:
    groups = defaultdict(list)
    for line in lines:
        groups[line.test].append(line)
    return groups


def _within_test(path: str, old: list[Line], new: list[Line]) -> Iterator[Loss]:
    gone, added = only_in(old, new), only_in(new, old)
    kept = {line.text for line in having("assertion", new)} if len(old) < _FEW_LINES else set()
    lost = [line for line in having("assertion", gone) if line.text not in kept]
    gained = having("assertion", added)
    if not any(re.search(r"\b_ :?= ", line.code) for line in added):
        lost, gained = ([line for line in side if not is_marked("error_check", line.code)] for side in (lost, gained))
    for before in lost[:_MAX_COMPARED] if len(gained) <= min(len(lost) + 1, _MAX_COMPARED) else ():
        successors = [after for after in gained if subject(before) & subject(after)]
        successors = successors or (gained if len(lost) == 1 else [])
        if successors and all(is_looser(before, after) for after in successors):
            yield Loss("loosened", "loosens an assertion", path, successors[0].first, before.first, before.test)
            return
    if len(lost) > len(gained):
        # New code in its place may check the same through a helper or a table. A bare call or a log line does not.
        before_it = "\n".join(line.text for line in gone[:_MAX_HASHES])
        replaced = any(
            not _CHECKS_NOTHING.match(line.code) and line.text not in before_it for line in added[:_MAX_HASHES]
        )
        yield _removal("rewritten" if replaced else "assertion", "removes an assertion", path, lost[0], gone, added)


def _removal(kind: Kind, what: str, path: str, line: Line, gone: list[Line], added: list[Line]) -> Loss:
    used, still = (names.mentioned("\n".join(each.text for each in side)) for side in (gone, added))
    longest = sorted(used - still, key=lambda name: (-len(name), name))[:_MAX_HASHES]
    about = names.named_by(line.test) if kind == "test" else {paths.stem(path)} if kind == "file" else set()
    checks = names.hashed(each.text for each in having("assertion", gone)[:_MAX_HASHES])
    return Loss(kind, what, path, line.first, "", line.test, tuple(names.hashed((*longest, *about))), tuple(checks))
