"""The rules and settings of a change's base, so that the change cannot excuse itself."""

import os
import posixpath
from pathlib import Path

from msgspec import Struct

from touchjudge import dismissals
from touchjudge.config import project
from touchjudge.config.layers import MAX_FILE_BYTES, Layers
from touchjudge.config.load import load_own
from touchjudge.config.tables.rules import Rule, wording_of
from touchjudge.errors import InputError
from touchjudge.files import parse_toml
from touchjudge.review.source import Change
from touchjudge.rules import instructions, shelf
from touchjudge.rules.bindings import Binding
from touchjudge.rules.compiler import compile_sentence

ROOT = "/project"
"""Rules know a change's files by their path under this folder, wherever the checkout is."""


class Base(Struct):
    bindings: list[Binding] = []
    skip: list[str] = []
    dismissed: list[dismissals.Dismissal] = []
    problems: list[str] = []


def read_base(change: Change) -> Base:
    own = load_own(change.root, os.environ)
    base = Base(_bound(own.conduct.constraints, own.conduct.rules, ROOT), [*own.conduct.skip], [], [*own.problems])
    folders = {ROOT, *(f"{ROOT}/{each}".rstrip("/.") for file in change.files for each in Path(file.path).parents)}
    listed = [f"{ROOT}/{name}" for name in change.listing()]
    for path in listed:
        folder, name = posixpath.split(path)
        if name == project.PROJECT_FILE and folder in folders:
            values = _values(change, path, base.problems)
            base.bindings += _bound(values.get(project.CONSTRAINTS, ()), values.get(project.RULES, ()), folder)
            base.skip += values.get(project.SKIP, ()) if folder == ROOT and "conduct" not in own.locked else ()
    if own.conduct.instruction_files:
        found = (
            (path, instructions.folder_of(path)) for path in listed if path.lower().endswith(("md", "mdc", "rules"))
        )
        files = [instructions.File(path, folder, ROOT) for path, folder in found if folder and folder in folders]
        read = shelf.gather(files, lambda file: instructions.parse(_text(change, file.path)))
        typed = {each.text for each in base.bindings}
        inferred = (
            each for file, text in read.files.items() for each in shelf.bindings_of(file, text, ROOT, file.folder)
        )
        base.bindings += [each for each in inferred if each.text not in typed]
        base.problems += read.problems
    if f"{ROOT}/{dismissals.BASELINE}" in listed:
        base.dismissed = dismissals.parse(change.before(dismissals.BASELINE) or "", dismissals.BASELINE)
    return base


def _bound(sentences: tuple[str, ...], rules: tuple[Rule, ...], folder: str) -> list[Binding]:
    found = [Binding(rule, each, folder=folder) for each in sentences for rule in compile_sentence(each).rules]
    return found + [Binding(rule, wording_of(rule), place=rule.source, folder=folder) for rule in rules]


def _values(change: Change, path: str, problems: list[str]) -> project.Values:
    layers, name = Layers(), Path(path.removeprefix(f"{ROOT}/"))
    layers.problems = problems
    try:
        return project.values_of(layers, parse_toml(_text(change, path), name), name)
    except InputError as error:
        problems.append(f"{error} (the file is ignored)")
        return {}


def _text(change: Change, path: str) -> str:
    name = path.removeprefix(f"{ROOT}/")
    if len(text := change.before(name) or "") > MAX_FILE_BYTES:
        raise InputError(f"{name}: larger than the limit of {MAX_FILE_BYTES:,} bytes")
    return text
