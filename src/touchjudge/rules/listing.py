"""Every rule that holds in a project, guarded or not, for people to read."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from touchjudge.config.schema import Settings
from touchjudge.config.tables.rules import Commands, Dependencies, Paths, Required, Rule, Usage, Wording, wording_of
from touchjudge.errors import InputError
from touchjudge.files import read_text
from touchjudge.ledger import worktree
from touchjudge.rules import instructions, shelf
from touchjudge.rules.bindings import Binding
from touchjudge.rules.compiler import compile_sentence

_MAX_FOLDERS = 2000
_DEEDS = {
    "edit": "a hand edit of",
    "amend": "a change to an existing",
    "read": "reading",
    "commit": "staging or committing",
}
_DEEDS |= {"change": "a change to", "delete": "removing", "create": "creating"}
_CLASSES = {":any": "any file", ":code": "code", ":test": "tests", ":docs": "docs", ":secret": "files of secrets"}
_DEADLINES = {"commit": "a commit", "push": "a push", "pull-request": "a pull request", "finish": "the end of a turn"}


class Listed(Struct, frozen=True):
    """`gap` says why the sentence, or a part of it, is unguarded."""

    file: str
    line: int
    text: str
    bindings: tuple[Binding, ...]
    gap: str = ""
    stale: bool = False
    """It is a typed rule whose source no longer has its sentence."""


def every_rule(settings: Settings, environment: Mapping[str, str], problems: list[str]) -> list[Listed]:
    found = list(_configured(settings))
    if not settings.conduct.instruction_files:
        return found
    read = shelf.gather(shelf.files_for(_folders(settings.root), environment), shelf.as_it_stands)
    problems += read.problems
    typed = {each.text for each in found if each.bindings}
    for file, content in read.files.items():
        name, bindings = (
            shelf.shown_path(file.path, settings.root),
            shelf.bindings_of(file, content, settings.root, file.folder),
        )
        for reading in content.readings:
            own = tuple(
                each for each in bindings if (each.place, each.text) == (f"{name}:{reading.line}", reading.text)
            )
            found += [] if reading.text in typed else [Listed(name, reading.line, reading.text, own, reading.gap)]
    return found


def stale_rules(settings: Settings) -> list[Rule]:
    return [
        rule
        for rule in settings.conduct.rules
        if rule.source and rule.text and source_line(rule, settings.root) is None
    ]


def source_line(rule: Rule, root: str) -> int | None:
    """Where the rule's sentence stands now. None if it is no longer in its file."""
    name = rule.source.rpartition(":")[0] if rule.source.rpartition(":")[2].isdigit() else rule.source
    path = os.path.normpath(os.path.join(root, os.path.expanduser(name.replace("\0", ""))))
    with suppress(InputError):
        text = instructions.text_of(instructions.File(path, root, "" if name.startswith("~") else root))
        lines = (each.line for each in instructions.parse(text).readings if each.text == rule.text)
        if line := next(lines, None):
            return line
        if (at := _plain(text).find(_plain(rule.text))) >= 0:
            return next(number for number, size in enumerate(_line_ends(text), 1) if size > at)
    return None


def describe(rule: Rule) -> str:
    """What the rule stops."""
    match rule:
        case Commands(line, branches, outside):
            said = f"`{line}`{_tail(' on ', branches)}{_tail(' outside ', outside)}"
        case Paths(patterns, operation):
            said = f"{_DEEDS[operation]}{_tail(' ', patterns)}"
        case Usage():
            what = f"an import of `{rule.module}`" if rule.module else f"`{rule.code or rule.regex or rule.syntax}`"
            said = f"{'removing' if rule.removed else 'writing'} {what}{_tail(' in ', rule.within)}"
        case Dependencies(names):
            said = f"a new dependency{_tail(' on ', names)}"
        case Required(run, change, before, after):
            needed = _tail("", tuple(f"`{each}`" for each in run)) or _tail("a change to ", change)
            said = f"{_DEADLINES[before]} without {needed}, after a change to {_tail('', after) or 'code'}"
        case Wording(of, must_match, must_not_match):
            how = f"does not match {must_match}" if must_match else f"matches {must_not_match}"
            said = f"a {of.replace('-', ' ')} that {how}"
        case _:
            said = "a weakened test"
    spared = (*rule.spared[:3], "more") if len(rule.spared) > 4 else rule.spared
    return f"{said}{_tail(', except ', spared)}{', unless asked' * rule.askable}"


def _configured(settings: Settings) -> Iterator[Listed]:
    conduct = settings.conduct
    for sentence in filter(str.strip, conduct.constraints):
        compiled = compile_sentence(sentence)
        gap = (
            ""
            if compiled.complete
            else "a part of it is not understood"
            if compiled.rules
            else "it is not understood whole"
        )
        file, line = _written_at(sentence, "conduct.constraints", settings)
        yield Listed(file, line, sentence, tuple(Binding(rule, sentence) for rule in compiled.rules), gap)
    for rule in conduct.rules:
        text = wording_of(rule)
        now = source_line(rule, settings.root) if rule.source and rule.text else None
        file, line = (rule.source.partition(":")[0], now) if now else _written_at(text, "conduct.rules", settings)
        yield Listed(
            file,
            line,
            text,
            (Binding(rule, text, place=rule.source),),
            stale=bool(rule.source and rule.text and not now),
        )


def _written_at(text: str, key: str, settings: Settings) -> tuple[str, int]:
    source = settings.origins.get(text) or settings.sources.get(key, "").partition(", ")[0].partition(" (for ")[0]
    lines = read_text(Path(source)).split("\n") if os.path.isfile(source) else []
    return shelf.shown_path(source, settings.root), next(
        (at for at, each in enumerate(lines, 1) if text[:40] in each), 0
    )


def _folders(root: str) -> list[str]:
    """The root, the current folder, and those below that may hold an instruction file."""
    patterns = (
        ":(icase,glob)**/AGENTS*.md",
        ":(icase,glob)**/CLAUDE*.md",
        ":(icase,glob)**/GEMINI.md",
        ":(glob)**/.c*/rules/**",
    )
    listed = worktree.git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *patterns)
    if listed is not None:
        below = [
            root + re.sub(r"/\.(?:claude|cursor)/.*|/[^/]*$", "", f"/{name}") for name in listed.split("\0") if name
        ]
    else:
        below = []
        for folder, inner, _ in os.walk(root):
            below.append(folder)
            inner[:] = [
                name for name in inner if name[0] != "." and name != "node_modules" and len(below) < _MAX_FOLDERS
            ]
    here = [Path.cwd().as_posix()] if Path.cwd().is_relative_to(root) else []
    return list(dict.fromkeys((root, *here, *sorted(below))))[:_MAX_FOLDERS]


def _tail(opening: str, names: tuple[str, ...]) -> str:
    return opening + " or ".join(_CLASSES.get(name, name) for name in names) if names else ""


def _plain(text: str) -> str:
    """Without the marks and line breaks that a quote of Markdown may lose."""
    return "".join(text.replace("*", "").replace("`", "").replace("_", "").split())


def _line_ends(text: str) -> Iterator[int]:
    size = 0
    for line in text.split("\n"):
        yield (size := size + len(_plain(line)))
