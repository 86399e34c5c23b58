"""The rules in force at an event: the typed ones, and those of the instruction files in the folders that it touches.

A live session holds each version of a file that it has seen, so that a change adds rules and takes none away.
"""

import hashlib
import os
import posixpath
from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct, structs

from touchjudge.checks.conduct import packages
from touchjudge.checks.protocol import Context
from touchjudge.config.tables.rules import wording_of
from touchjudge.effects import Tell
from touchjudge.events import Event, Session, SessionStart, ToolCall, ToolResult
from touchjudge.ledger.changes import edits_of, script_of
from touchjudge.ledger.places import is_inside
from touchjudge.redaction import quote, redact
from touchjudge.rules import instructions, listing, shelf, versions
from touchjudge.rules.bindings import Binding
from touchjudge.rules.instructions import File
from touchjudge.rules.shelf import Shelf
from touchjudge.store.store import Store
from touchjudge.text import plural

MAX_FOLDERS = 20
_MAX_VERSIONS = 6
_MAX_KNOWN = 256
# What each version of a file compiled to, by its digest and by the parsed file. It only spares work.
_by_digest: dict[str, tuple[Binding, ...]] = {}
_digests: dict[tuple[File, str], tuple[instructions.Content, str]] = {}


class InstructionsRead(Struct):
    """For an audit: when the session began, and the files that its findings depend on."""

    time: float | None = None
    paths: list[str] = []


def in_force(event: Event, context: Context) -> Sequence[Binding]:
    conduct = context.settings.conduct
    typed = [Binding(rule, wording_of(rule), place=rule.source) for rule in conduct.rules]
    typed += packages.typed_rules(context)
    if not conduct.instruction_files:
        return typed
    if context.auditing and isinstance(event, ToolResult) and "rules" in context.scratch:
        folders: tuple[str, ...] = ()
    else:
        folders = _folders(event, context)
    inferred = _audited(folders, event, context) if context.auditing else _live(folders, context)[0]
    replaced = {rule.text for rule in conduct.rules}
    return [*typed, *(each for each in inferred if each.text not in replaced)] if typed else inferred


def announce(event: Event, context: Context) -> Iterator[Tell]:
    """At the start, how many rules are guarded. Later, that a change to a file has to wait."""
    if not context.settings.conduct.instruction_files or context.session.agent:
        return
    for rule in listing.stale_rules(context.settings) if isinstance(event, SessionStart) else ():
        yield Tell(f'a typed rule still holds, though {quote(rule.source)} no longer says "{quote(rule.text)}".')
    held, found = _live(_folders(event, context), context)
    yield from (Tell(problem, once=problem) for problem in found.problems)
    readings = [reading for content in found.files.values() for reading in content.readings]
    standing = {redact(reading.text) for reading in readings}
    if dropped := next(
        (each for each in held if each.text not in standing and not each.folder.startswith(f"{context.ledger.root}/")),
        None,
    ):
        yield Tell(
            f"the rule at {dropped.place} has changed or gone. That would loosen supervision, so it holds for this "
            "session. If the change is yours, `/touchjudge reload` takes it now.",
            once=f"dropped {dropped.place}",
        )
    if isinstance(event, SessionStart) and readings:
        typed = {rule.text for rule in context.settings.conduct.rules}
        guarded = sum(bool(reading.rules) or reading.text in typed for reading in readings)
        names = [
            shelf.shown_path(file.path, context.settings.root) for file, each in found.files.items() if each.readings
        ]
        where = " and ".join(names) if len(names) < 3 else plural(len(names), "instruction file")
        yield Tell(
            f"guarding {guarded} of {plural(len(readings), 'rule')} in {where}. `touchjudge rules` lists them.",
            once="rules",
        )


def release(store: Store, session: Session) -> None:
    store.take_fact(_key(session))


def _key(session: Session) -> str:
    return f"instructions/{session.host}/{session.id}"


def _folders(event: Event, context: Context) -> tuple[str, ...]:
    named = [context.ledger.folder]
    if isinstance(event, ToolCall):
        named += [posixpath.dirname(edit.path) for edit in edits_of(event)]
        named += [command.directory for command in script_of(event).commands]
    return tuple(each for each in dict.fromkeys(named) if os.path.isabs(each))[:MAX_FOLDERS]


def _live(folders: Sequence[str], context: Context) -> tuple[list[Binding], Shelf]:
    found = shelf.gather(shelf.files_for(folders, context.environment), shelf.as_it_stands)
    store, key = context.store, _key(context.session)
    stored: dict[str, list[str]] = (store.fact(key) if store else context.scratch.get(key)) or {}
    held = dict(stored)
    for file, content in found.files.items():
        known = held.get(file.path, [])
        if (digest := _digest(file, content, context.settings.root)) and digest not in known:
            held[file.path] = [*known[:1], *known[1:][2 - _MAX_VERSIONS :], digest]
            if store:
                store.set_fact(f"rules/{digest}", msgspec.to_builtins(_by_digest[digest]))
    if held != stored:
        store.set_fact(key, held) if store else context.scratch.update({key: held})
    bindings: list[Binding] = []
    for digests in held.values():
        newest_first = [each for digest in reversed(digests) for each in _version(digest, store)]
        bindings += (
            {(each.rule, each.text): each for each in reversed(newest_first)}.values() if digests[1:] else newest_first
        )
    return bindings, found


def _digest(file: File, content: instructions.Content, root: str) -> str:
    """Empty for a file with no guarded rule."""
    known, digest = _digests.get((file, root), (None, ""))
    if known is not content or (digest and digest not in _by_digest):
        if len(_by_digest) > _MAX_KNOWN or len(_digests) > _MAX_KNOWN:
            _digests.clear()
            _by_digest.clear()
        read = shelf.bindings_of(file, content, root, file.folder)
        bindings = tuple(structs.replace(each, text=redact(each.text)) for each in read)
        digest = hashlib.sha256(msgspec.json.encode(bindings)).hexdigest()[:24] if bindings else ""
        _digests[file, root], _by_digest[digest] = (content, digest), bindings
    return digest


def _version(digest: str, store: Store | None) -> tuple[Binding, ...]:
    if (known := _by_digest.get(digest)) is None:
        stored = store.fact(f"rules/{digest}") if store else None
        known = _by_digest[digest] = msgspec.convert(stored or (), tuple[Binding, ...])
    return known


def _audited(folders: Sequence[str], event: Event, context: Context) -> Sequence[Binding]:
    """Files are read once. For a session from elsewhere, `on_disk` stands in for its project."""
    visited: set[str] = context.scratch.setdefault("rule folders", set())
    by_file: dict[str, tuple[Binding, ...]] = context.scratch.setdefault("rule files", {})
    if new := [each for each in folders if each not in visited] or [""] * (not visited):
        visited.update(new)
        read, root, disk = context.state.memo(InstructionsRead), context.ledger.root, context.settings.on_disk
        read.time = read.time or event.time
        if disk is not None:
            new = [disk + each.removeprefix(root) for each in new if disk and (is_inside(each, root) or not each)]
        new = [each for each in new if each]
        files = shelf.files_for(new, context.environment)
        files += [
            File(f"{top}/{name}", top, top)
            for top in [disk or context.settings.root]
            if top in new
            for name in ("CLAUDE.md", "AGENTS.md")
        ]
        time = None if disk else read.time
        unread = (file for file in files if file.path not in by_file)
        found = shelf.gather(unread, lambda file: instructions.parse(versions.text_at(file, time)))
        places = (path for folder in new for path in instructions.possible_files(folder))
        read.paths = list(dict.fromkeys((*read.paths, *found.looked_at, *places)))
        by_file |= dict.fromkeys(found.looked_at, ())
        for file, content in found.files.items():
            folder = (
                file.folder if disk is None else (root + file.folder.removeprefix(disk)) * is_inside(file.folder, disk)
            )
            by_file[file.path] = shelf.bindings_of(file, content, disk or context.settings.root, folder)
        context.scratch["rules"] = [each for bindings in by_file.values() for each in bindings]
    bindings: list[Binding] = context.scratch.get("rules", [])
    return bindings
