"""Creating notes and receipts in beyin's formats. Nothing is ever overwritten, and no file is seen half written."""

import hashlib
import json
import os
import re
import uuid
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock
from msgspec import Struct

from touchjudge.errors import InputError
from touchjudge.files import create_private
from touchjudge.redaction.shapes import sure_secret
from touchjudge.text import printable
from touchjudge.vault import beyin, catalogue, front_matter, layout, privacy
from touchjudge.vault.notes import MAX_NOTE_BYTES, Note, parse_note, read_note
from touchjudge.vault.selection import Selection

FOLDERS = ("notes", "knowledge/concepts", "knowledge/connections", "receipts")
_NOT_FOR_NOTES = ("receipts/", "daily/v3/", "knowledge/v3/")
# beyin's older releases refuse to read any other name. A further host is `manual`, with its name under `client`.
_HARNESSES = ("claude", "codex")


class Written(Struct, frozen=True):
    """`redacted` says that beyin masked something, and `hidden` why search will not find the note."""

    id: str
    path: str
    redacted: bool = False
    hidden: str = ""


def make_vault(root: Path) -> None:
    """A folder that holds anything already is left as it is."""
    try:
        root.mkdir(parents=True, exist_ok=True)
        for folder in () if any(root.iterdir()) else FOLDERS:
            (root / folder).mkdir(parents=True)
    except OSError as error:
        raise InputError(f"{root}: cannot be made a vault: {error.strerror}") from error


def create_note(selection: Selection, path: str, text: str, metadata: Mapping[str, Any], python: str = "") -> Written:
    """The text is stored as it was written. `metadata` adds the keys that its own front matter lacks."""
    root, source = selection.root, _note_path(selection, path)
    given = {key: value for key, value in metadata.items() if value not in (None, "", [], ())}
    text = _storable(source, text)
    _storable(f"the title or tags of {source}", json.dumps(given, ensure_ascii=False))
    try:
        own = parse_note(source, text)
        defaults = {"kind": "note", "visibility": "internal", **given, "updated_at": _now()}
        stored = _with_front_matter(own, {key: value for key, value in defaults.items() if key not in own.front})
        note = parse_note(source, stored)
    except ValueError as error:
        raise InputError(f"{source}: {error}") from error
    if not own.body.strip() or len(text.encode()) > MAX_NOTE_BYTES // 2:
        raise InputError(f"{source}: a note needs some text, and at most {MAX_NOTE_BYTES // 2:,} bytes of it")
    if privacy.is_private(Note(source, front=given)) and not privacy.is_private(note):
        raise InputError(f"{source}: it is meant to be private, but its own front matter says otherwise")
    if note.field("id") and any(each.id == note.id for each in catalogue.listing(selection)):
        raise InputError(f"{source}: another note has the id {note.id}")
    redacted = False
    try:
        if os.path.lexists(root / source):
            raise FileExistsError
        if beyin.is_installed(root):
            # beyin takes data and not text, so a tag that YAML reads as a comment would be lost on the way.
            front = front_matter.parse(note.header) | ({"visibility": "private"} if privacy.is_private(note) else {})
            redacted = beyin.Beyin(root, python).create_note(source, own.body, front)
        else:
            _create(root, source, stored)
    except FileExistsError as error:
        raise InputError(
            f"{source} exists, and is never overwritten. Edit that file, or choose another name."
        ) from error
    return Written(note.id, source, redacted, privacy.why_hidden(note) or selection.reason(source))


def file_receipt(
    root: Path,
    summary: str,
    refs: Sequence[str],
    *,
    event_id: str = "",
    host: str = "",
    session: str = "",
    python: str = "",
) -> Written:
    """Filing the same receipt again succeeds and changes nothing."""
    summary, sources = _storable("the receipt", summary).strip(), list(dict.fromkeys(_ref(root, ref) for ref in refs))
    if not summary or not sources:
        raise InputError("a receipt needs a summary and at least one file of the vault. Write a note first.")
    event_id = printable(event_id).strip() or f"{_now()[:10]}-{_sha256(json.dumps([summary, sources]))[:12]}"
    source = f"receipts/{_sha256(event_id)}.md"
    # This is how beyin names a session, and how it finds the receipts of one.
    of_session = {"session": _sha256(session)[:24]} if session else {}
    if beyin.is_installed(root):
        receipt = {"event_id": event_id, "summary": summary, "refs": sources, **of_session}
        return Written(event_id, source, beyin.Beyin(root, python).file_receipt(receipt, host))
    name = beyin.harness_name(printable(host).strip())
    harness, client = (name, {}) if name in _HARNESSES else ("manual", {"client": name} if name else {})
    front = {"kind": "receipt", "event_id": event_id, "harness": harness, "refs": sources, "visibility": "internal"}
    stored = _with_front_matter(Note(source, body=summary), {**front, "created_at": _now(), **of_session, **client})
    try:
        _create(root, _inside(root, source), stored)
    except FileExistsError as error:
        earlier = read_note(root, source)
        if (earlier.body.strip(), earlier.front.get("refs")) != (summary, sources):
            raise InputError(f"{source}: the id {event_id} was already used for other content") from error
    return Written(event_id, source)


def _storable(name: str, text: str) -> str:
    """The vault holds the only copy, so a text is never masked. One with a secret is refused."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    if (at := sure_secret(text)) is not None:
        line = text.count("\n", 0, at) + 1
        raise InputError(f"{name}: line {line} holds a secret, so nothing was written. Say where it is kept instead.")
    if re.search("[\0\ud800-\udfff]", text):
        raise InputError(f"{name}: not UTF-8 text, so nothing was written")
    return text


def _with_front_matter(note: Note, added: Mapping[str, object]) -> str:
    """The note's own front matter stays to the letter, and `added` joins it in a form that is both JSON and YAML."""
    header, values = note.header, {key: json.dumps(value, ensure_ascii=False) for key, value in added.items()}
    if not note.front and "#" not in header:
        header = json.dumps(added, indent=2, ensure_ascii=False) + "\n"
    elif header.lstrip().startswith("{"):
        header = header.replace("{", "{" + "".join(f'\n  "{key}": {value},' for key, value in values.items()), 1)
    else:
        indent = re.search(r"^( *)[^\s#]", header, re.MULTILINE)
        header += "".join(f"{indent[1] if indent else ''}{key}: {value}\n" for key, value in values.items())
    return f"---\n{header}---\n{note.body}\n"


def _note_path(selection: Selection, path: str) -> str:
    """A bare name goes under `notes/`, and so does any folder in which beyin would take no note."""
    source = _inside(selection.root, path if "/" in path else f"notes/{path}")
    source = source if source.lower().endswith(layout.SUFFIXES) else f"{source}.md"
    if source.lower().startswith(_NOT_FOR_NOTES) or selection.is_reserved(source.rpartition("/")[2]):
        raise InputError(f"{source}: that name or folder is reserved, and search would skip it. Choose another.")
    if beyin.is_installed(selection.root) and not source.startswith(("notes/", "knowledge/")):
        return _inside(selection.root, f"notes/{source}")
    return source


def _ref(root: Path, ref: str) -> str:
    source = _inside(root, ref)
    if not os.path.isfile(root / source):
        raise InputError(f"{ref}: no such file in the vault. For work done outside it, write a note first.")
    return source


def _inside(root: Path, path: str) -> str:
    """The path relative to the vault. Refuses one that leaves it, or passes through a dot folder or a symlink."""
    if printable(path) != path or set(path) & set("\\\n\t") or path.endswith("/"):
        raise InputError(f"{path!r}: not a usable name for a file")
    given = Path(os.path.expanduser(path))
    target = Path(os.path.realpath(given)) if given.is_absolute() else root / given
    parts = target.relative_to(root).parts if target.is_relative_to(root) else ()
    if not parts or any(part.startswith(".") for part in parts) or Path(os.path.realpath(target)) != target:
        raise InputError(f"{path}: give a path inside the vault, with no dot folder or symlink in it")
    return "/".join(parts)


def _create(root: Path, source: str, text: str) -> None:
    """Raises FileExistsError if the name is taken."""
    target = root / source
    draft = target.with_name(f".draft-{uuid.uuid4().hex}")
    try:
        os.makedirs(target.parent, exist_ok=True)
        with _writers_lock(root):
            try:
                create_private(draft, text, durable=True)
                _publish(draft, target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        if os.path.lexists(target):
            raise FileExistsError(source) from error
        raise InputError(f"{target}: cannot be written: {error.strerror or error}") from error


def _publish(draft: Path, target: Path) -> None:
    try:
        os.link(draft, target)
    except OSError:
        # FAT and many shared folders have no hard links. An empty file claims the name, and fails if it is taken.
        create_private(target, "")
        os.replace(draft, target)


def _writers_lock(root: Path) -> AbstractContextManager[object]:
    """beyin's writers on another machine or from another folder may share the vault."""
    path = root / ".beyin-note-write/writer.lock"
    return FileLock(path, timeout=10) if path.exists() else nullcontext()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
