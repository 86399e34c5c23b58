"""Changing a host's JSON settings file, and nothing in it but our own entries."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from touchjudge.errors import InputError
from touchjudge.files import read_text
from touchjudge.hosts.commented_json import rewritten, without_comments
from touchjudge.hosts.plan import FileChange

Document = dict[str, Any]
# Claude Code keeps its history in the file that lists MCP servers.
MAX_BYTES = 256 * 2**20


def read_settings(path: Path, *, comments: bool = False) -> Document:
    """`comments` is for a host that accepts them."""
    text = read_text(path, MAX_BYTES) if path.exists() else ""
    return _parse(path, without_comments(text) if comments else text)


def edited(path: Path, edit: Callable[[Document], None], *, comments: bool = False) -> list[FileChange]:
    """No change if `edit` changes nothing. Key order, indentation, line endings and comments are kept."""
    text = read_text(path, MAX_BYTES) if path.exists() else ""
    plain = without_comments(text) if comments else text
    before, document = _parse(path, plain), _parse(path, plain)
    edit(document)
    if document == before:
        return []
    found = re.search(r'^[ \t]+(?=")', text[:4096], re.MULTILINE)
    indent = found[0] if found else "  "
    if plain != text:
        written = rewritten(text if plain.strip() else f"{text}\n{{}}\n", document, indent)
    else:
        written = json.dumps(document, indent=indent, ensure_ascii=False)
        written += "\n" if text.endswith("\n") or not text else ""
    if text and b"\r\n" in path.read_bytes():
        written = written.replace("\n", "\r\n")
    # Half a surrogate pair goes back as the escape that it came as.
    return [FileChange(path, written.encode(errors="backslashreplace").decode(), shared=True)]


def table(document: Document, key: str, path: Path) -> Document:
    """The object under `key`, or an empty one that is not yet in the document."""
    found = document.get(key)
    if not isinstance(found, dict | None):
        raise InputError(f"{path}: `{key}` is not an object, so the file was left alone")
    return {} if found is None else found


def _parse(path: Path, text: str) -> Document:
    try:
        document = json.loads(text if text.strip() else "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path}: not valid JSON ({error}), which the host cannot read either. It was left alone"
        ) from error
    if not isinstance(document, dict):
        raise InputError(f"{path}: not a JSON object, so the file was left alone")
    return document
