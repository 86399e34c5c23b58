"""Whether one assertion lets more through than another."""

import re

from touchjudge.detectors.tests.lines import Line, is_marked

_TOLERANCE = re.compile(
    r"(?i)(\b(?:rel|abs|[ra]tol|delta|epsilon|tolerance|accuracy|places|decimal)\w* ?[=:] ?|CloseTo\(.*, "
    r"|InDelta\(.*, |within\()(\d+(?:\.\d+)?(?:e-?\d+)?)"
)
_NAME = re.compile(r"[A-Za-z_]\w+")
_FRAME = re.compile(r"(?i)assert|expect|self|this|await|require|len$|equal|XCT")
_VALUE = re.compile(r'""|\b\d')
_BOTH = re.compile(" and | && ")
_EITHER = re.compile(r" or | \|\| |expect\.any")


def subject(line: Line) -> set[str]:
    """The first names in it, which say what is checked."""
    return set([name for name in _NAME.findall(line.code) if not _FRAME.match(name)][:2])


def is_looser(before: Line, after: Line) -> bool:
    was, now = _TOLERANCE.search(before.code), _TOLERANCE.search(after.code)
    if was and now and was[2] != now[2]:
        counts_digits = re.match(r"(?i)places|decimal|CloseTo", now[1])
        return (float(now[2]) < float(was[2])) == bool(counts_digits)
    # Of an assertion that fits no marker and names no value, nothing is known.
    is_known = _VALUE.search(before.code) or is_marked("strict", before.code) or is_marked("partial", before.code)
    adds_a_clause = len(_BOTH.findall(after.code)) > len(_BOTH.findall(before.code))
    return bool(is_known) and not adds_a_clause and _strength(after) < _strength(before)


def _strength(line: Line) -> int:
    code = line.code
    if is_marked("vacuous", code):
        return 0
    if is_marked("strict", code) and not _EITHER.search(code):
        return 3
    if is_marked("loose", code):
        return 1
    return 2 if is_marked("partial", code) or _EITHER.search(code) else 3
