"""What hides a note because of other notes: a shared id, or a trusted note that supersedes it."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from touchjudge.vault.words import fold

DUPLICATE = "duplicate id"
SUPERSEDED = "superseded"


class Entry(NamedTuple):
    """`supersedes` has a reference on each line, and is empty for a note that is not trusted."""

    path: str
    id: str
    supersedes: str


def displaced(entries: Sequence[Entry]) -> dict[str, str]:
    """The reason for each path that is hidden."""
    uses = Counter(entry.id for entry in entries)
    reasons = {entry.path: DUPLICATE for entry in entries if uses[entry.id] > 1}
    if not any(entry.supersedes for entry in entries):
        return reasons
    names = _names(entries)
    edges = {entry.path: set(_targets(entry, names)) for entry in entries if entry.supersedes}
    for source, targets in edges.items():
        reasons |= {target: SUPERSEDED for target in targets if not _reaches(target, source, edges)}
    return reasons


def _names(entries: Sequence[Entry]) -> dict[str, set[str]]:
    names = defaultdict(set)
    for entry in entries:
        path = _bare(entry.path)
        for name in (f"id {entry.id}", f"path {path}", f"file {posixpath.basename(path)}"):
            names[name].add(entry.path)
    return dict(names)


def _targets(entry: Entry, names: Mapping[str, set[str]]) -> Iterator[str]:
    for reference in entry.supersedes.splitlines():
        link = reference.strip("[]").partition("|")[0].partition("#")[0].strip()
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(entry.path), link))
        for name in (f"id {link}", f"path {_bare(link)}", f"path {_bare(beside)}", f"file {_bare(link)}"):
            if len(names.get(name, ())) == 1:
                yield from names[name]
                break


def _bare(path: str) -> str:
    return fold(path).removeprefix("/").removesuffix(".md")


def _reaches(start: str, goal: str, edges: Mapping[str, set[str]]) -> bool:
    seen, waiting = {start}, [start]
    while waiting and goal not in seen:
        fresh = edges.get(waiting.pop(), set()) - seen
        seen |= fresh
        waiting += fresh
    return goal in seen
