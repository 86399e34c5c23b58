"""Linting files and folders, where one bad file does not stop the rest."""

import os
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from touchjudge.checks.style.comments import suffix_of
from touchjudge.checks.style.prose import MAX_CHARACTERS, Report, lint_with
from touchjudge.checks.style.registers import holds_prose, register_of, within
from touchjudge.config.tables.style import Style
from touchjudge.errors import InputError
from touchjudge.files import files_below, read_text
from touchjudge.ignores import ignore_spec
from touchjudge.paths import project_root

_NEVER_ENTERED = {".git", "node_modules", ".venv", "__pycache__"}
_MAX_IGNORE_CHARACTERS = 2**18
_DATA = ("json", "xml")
_Ignores = list[tuple[Path, GitIgnoreSpec]]


def lint_paths(
    paths: Iterable[Path], style: Style, cwd: Path, only: Container[Path] | None = None
) -> Iterator[Report | InputError]:
    """A file that is named is linted whether or not it is ignored."""
    seen = set()
    for given in paths:
        full = Path(os.path.abspath(cwd / given))
        is_folder = os.path.isdir(full)
        root = project_root(full if is_folder else full.parent)
        # Outside a project, the folders that the user named still give the register.
        base = str(root if (root / ".git").exists() else cwd)
        for found in _walk(full, _inherited(full, root)) if is_folder else [full]:
            if isinstance(found, InputError):
                yield found
            elif found not in seen and (only is None or found.resolve() in only):
                seen.add(found)
                yield _lint_file(found, given / found.relative_to(full), style, base)


def _lint_file(path: Path, shown: Path, style: Style, base: str) -> Report | InputError:
    name = os.fsencode(shown).decode(errors="replace")
    try:
        return lint_with(style, read_text(path, MAX_CHARACTERS), name, register_of(within(path, base)))
    except InputError as error:
        return error


def _inherited(folder: Path, root: Path) -> _Ignores:
    above = [parent for parent in reversed(folder.parents) if parent.is_relative_to(root)]
    return [*_ignores(root, ".git/info/exclude"), *(each for parent in above for each in _ignores(parent))]


def _ignores(folder: Path, name: str = ".gitignore") -> _Ignores:
    """Like git, this follows no link."""
    path = folder / name
    if os.path.islink(path) or not os.path.isfile(path):
        return []
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return [(folder, ignore_spec(tuple(file.read(_MAX_IGNORE_CHARACTERS).splitlines())))]
    except OSError:
        return []


def _walk(folder: Path, inherited: _Ignores) -> Iterator[Path | InputError]:
    ignores, failures = {folder: [*inherited, *_ignores(folder)]}, list[OSError]()

    def enter(inner: Path) -> bool:
        if inner.name in _NEVER_ENTERED or _is_ignored(inner, "/", ignores[inner.parent]):
            return False
        ignores[inner] = [*ignores[inner.parent], *_ignores(inner)]
        return True

    for path in files_below(folder, enter, failures.append):
        if (
            _is_written_by_hand(path.name)
            and not os.path.islink(path)
            and not _is_ignored(path, "", ignores[path.parent])
        ):
            yield path
    yield from (InputError(f"{error.filename}: {error.strerror}") for error in failures)


def _is_written_by_hand(name: str) -> bool:
    return holds_prose(name) and suffix_of(name) not in _DATA and ".min." not in name


def _is_ignored(path: Path, ending: str, ignores: _Ignores) -> bool:
    verdicts = (spec.check_file(path.relative_to(base).as_posix() + ending).include for base, spec in reversed(ignores))
    return next((verdict for verdict in verdicts if verdict is not None), False)
