"""Creating notes and receipts in beyin's formats. Nothing is ever overwritten, and no file is seen half written."""

import hashlib
import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock
from msgspec import Struct

from touchjudge.errors import InputError
from touchjudge.redaction import excerpt_all, redact
from touchjudge.text import printable
from touchjudge.vault import beyin, catalogue, layout, privacy
from touchjudge.vault.notes import MAX_NOTE_BYTES, read_note, split_front_matter

FOLDERS = ("notes", "knowledge/concepts", "knowledge/connections", "receipts")
_NOT_FOR_NOTES = ("receipts/", "daily/v3/", "knowledge/v3/")
# beyin's older releases refuse to read any other name. A further host is `manual`, with its name under `client`.
_HARNESSES = ("claude", "codex")


class Written(Struct, frozen=True):
    """`redacted` says that a secret was masked, and `hidden` why search will not find the note."""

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


def create_note(root: Path, path: str, text: str, metadata: Mapping[str, Any], python: str = "") -> Written:
    """Keys with no value are left out of the front matter."""
    source = _note_path(root, path)
    given = {key: value for key, value in metadata.items() if value not in (None, "", [], ())}
    own_front, body = _split(source, _plain(text))
    plain = json.loads(json.dumps({"kind": "note", "visibility": "internal", **given, **own_front}, default=str))
    front, masked = {**excerpt_all(plain, 2000), "updated_at": _now()}, redact(body)
    if "id" in front and any(note.id == str(front["id"]) for note in catalogue.listing(root)):
        raise InputError(f"{source}: another note has the id {front['id']}")
    try:
        if os.path.lexists(root / source):
            raise FileExistsError
        if beyin.is_installed(root):
            beyin.Beyin(root, python).create_note(source, masked, front)
        else:
            _create(root, source, front, masked)
    except FileExistsError as error:
        raise InputError(
            f"{source} exists, and is never overwritten. Edit that file, or choose another name."
        ) from error
    note = read_note(root, source)
    return Written(note.id, source, masked != body or not plain.items() <= front.items(), privacy.why_hidden(note))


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
    masked, sources = redact(_plain(summary)), list(dict.fromkeys(_ref(root, ref) for ref in refs))
    if not masked or not sources:
        raise InputError("a receipt needs a summary and at least one file of the vault. Write a note first.")
    event_id = _plain(event_id) or f"{_now()[:10]}-{_sha256(json.dumps([masked, sources]))[:12]}"
    source = f"receipts/{_sha256(event_id)}.md"
    of_session = {"session": session} if session else {}
    if beyin.is_installed(root):
        receipt = {"event_id": event_id, "summary": masked, "refs": sources, **of_session}
        beyin.Beyin(root, python).file_receipt(receipt, host)
    else:
        name = beyin.harness_name(_plain(host))
        harness, client = (name, {}) if name in _HARNESSES else ("manual", {"client": name} if name else {})
        front = {"kind": "receipt", "event_id": event_id, "harness": harness, "refs": sources, "visibility": "internal"}
        try:
            _create(root, _inside(root, source), {**front, "created_at": _now(), **of_session, **client}, masked)
        except FileExistsError as error:
            earlier = read_note(root, source)
            if (earlier.body.strip(), earlier.front.get("refs")) != (masked, sources):
                raise InputError(f"{source}: the id {event_id} was already used for other content") from error
    return Written(event_id, source, masked != _plain(summary))


def _split(source: str, text: str) -> tuple[dict[str, Any], str]:
    """Front matter at the top of the text is honoured, since it may say that the note is private."""
    try:
        front, body = split_front_matter(text)
    except ValueError as error:
        raise InputError(f"{source}: {error}") from error
    if not body or len(text.encode()) > MAX_NOTE_BYTES // 2:
        raise InputError(f"{source}: a note needs some text, and at most {MAX_NOTE_BYTES // 2:,} bytes of it")
    return excerpt_all(front, 2000, depth=3), body


def _note_path(root: Path, path: str) -> str:
    """A bare name goes under `notes/`."""
    source = _inside(root, path if "/" in path else f"notes/{path}")
    source = source if source.lower().endswith(layout.SUFFIXES) else f"{source}.md"
    if source.lower().startswith(_NOT_FOR_NOTES) or not layout.is_note_name(source.rpartition("/")[2]):
        raise InputError(f"{source}: that name or folder is reserved, and search would skip it. Choose another.")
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


def _create(root: Path, source: str, front: Mapping[str, object], body: str) -> None:
    """A hard link gives the finished file its name, and fails if the name is taken."""
    target = root / source
    try:
        os.makedirs(target.parent, exist_ok=True)
        with _writers_lock(root), tempfile.NamedTemporaryFile(dir=target.parent, prefix=".draft-") as draft:
            draft.write(f"---\n{json.dumps(front, indent=2, ensure_ascii=False)}\n---\n{body}\n".encode())
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, target)
    except OSError as error:
        if os.path.lexists(target):
            raise FileExistsError(source) from error
        raise InputError(f"{target}: cannot be written: {error.strerror or error}") from error


def _writers_lock(root: Path) -> AbstractContextManager[object]:
    """beyin's writers on another machine or from another folder may share the vault."""
    path = root / ".beyin-note-write/writer.lock"
    return FileLock(path, timeout=10) if path.exists() else nullcontext()


def _plain(text: str) -> str:
    return printable(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")).strip()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
