"""The instruction files that hold in some folders, read, and turned into bindings."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from msgspec import Struct

from touchjudge.errors import InputError
from touchjudge.redaction import quote
from touchjudge.rules import instructions
from touchjudge.rules.bindings import Binding
from touchjudge.rules.instructions import Content, File


class Shelf(Struct):
    files: dict[File, Content] = {}
    problems: list[str] = []
    looked_at: list[str] = []


def gather(files: Iterable[File], content: Callable[[File], Content]) -> Shelf:
    """The files and what they import. One that is reached twice, or under two names, is read once."""
    shelf, seen = Shelf(), set()
    waiting = [(file, 0) for file in files]
    for file, depth in waiting:
        if len(shelf.files) >= instructions.MAX_FILES:
            shelf.problems.append(f"{file.path}: past the limit of {instructions.MAX_FILES} instruction files")
            break
        if file.path in seen:
            continue
        seen.add(file.path)
        shelf.looked_at.append(file.path)
        try:
            found = content(file)
        except InputError as error:
            shelf.problems.append(f"{error} (its rules are not guarded)")
            continue
        is_copy = any(found is other and file.folder == known.folder for known, other in shelf.files.items())
        if (found.readings or found.imports) and not is_copy:
            shelf.files[file] = found
            if found.imports and depth < instructions.MAX_IMPORT_DEPTH:
                waiting += [(each, depth + 1) for each in instructions.imported(file, found)]
    return shelf


def files_for(folders: Iterable[str], environment: Mapping[str, str]) -> list[File]:
    places = dict.fromkeys(place for folder in folders for place in instructions.folders_above(folder))
    return [*instructions.users_files(environment), *(file for each in places for file in instructions.files_in(*each))]


def as_it_stands(file: File) -> Content:
    return _content(file, instructions.stamp(file.path))


def shown_path(path: str, root: str) -> str:
    home = os.path.expanduser("~")
    short = path.removeprefix(f"{root}/") if root else path
    return quote(f"~{path[len(home) :]}" if short == path and path.startswith(f"{home}/") else short)


def bindings_of(file: File, content: Content, root: str, folder: str) -> tuple[Binding, ...]:
    name = shown_path(file.path, root)
    return tuple(
        Binding(rule, reading.text, "inferred", f"{name}:{reading.line}", folder, content.globs)
        for reading in content.readings
        for rule in reading.rules
    )


@lru_cache(maxsize=256)
def _content(file: File, stamp: object) -> Content:
    return instructions.parse(instructions.text_of(file)) if stamp else Content()
