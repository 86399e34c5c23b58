"""Comments that silence findings, such as `touchjudge: ignore em-dash`."""

import re
import sys
from collections.abc import Iterable

_DIRECTIVE = re.compile(r"touchjudge: ?(ignore-next|ignore-file|ignore|off|on)(?![\w-])((?:[ ,]+\w[\w.-]*)*)", re.I)


class Suppressions:
    def __init__(self, comments: Iterable[tuple[int, str]], lines: list[str]) -> None:
        self._lines: dict[int, list[frozenset[str]]] = {}
        self._ranges: dict[frozenset[str], list[range]] = {}
        opened: dict[frozenset[str], int] = {}
        for line, comment in comments:
            if not (directive := _DIRECTIVE.search(comment)):
                continue
            names = directive[2].lower().replace(",", " ").split()
            verb, ids = directive[1].lower(), frozenset(name.rstrip("-").removeprefix("style.") for name in names)
            if verb == "ignore-file":
                self._ranges[ids] = [range(sys.maxsize)]
            elif verb == "off":
                opened.setdefault(ids, line)
            elif verb == "on":
                self._close(opened, line)
            else:
                self._lines.setdefault(line if verb == "ignore" else _next_filled(lines, line), []).append(ids)
        self._close(opened, sys.maxsize)

    def covers(self, id: str, line: int) -> bool:
        if not (self._lines or self._ranges):
            return False
        ranged = [ids for ids, ranges in self._ranges.items() if any(line in each for each in ranges)]
        return any(not ids or id.lower() in ids for ids in [*self._lines.get(line, ()), *ranged])

    def _close(self, opened: dict[frozenset[str], int], end: int) -> None:
        for ids, start in opened.items():
            self._ranges.setdefault(ids, []).append(range(start, end))
        opened.clear()


def _next_filled(lines: list[str], line: int) -> int:
    return next((index + 1 for index in range(line, len(lines)) if lines[index].strip()), 0)
