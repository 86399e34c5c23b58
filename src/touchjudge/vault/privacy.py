"""Which notes are hidden from search, and which may not leave the machine."""

import re
from functools import lru_cache

from touchjudge.vault.notes import Note
from touchjudge.vault.words import fold

PRIVATE = "private"
REJECTED = "rejected"

_SENSITIVE = re.compile(
    r"(?<![a-z])(?:(?:private|secret|password|credential)s?"
    r"|(?:kasa|sifre|parola|kimli[kg]|finans(?:al)?|musteri|vergi|fatura|maas|ozel|gizli(?:li[kg])?)"
    r"(?:l[ae]r)?(?:s?[iu]|[iu]?[mn](?:[iu]z)?)?)(?![a-z])"
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PRIVATE_TAG = re.compile(r"(?:^|[\s,#])(?:private|gizli)(?:$|[\s,/])")
_INLINE_TAG = re.compile(r"(?<!\S)#(?:private|gizli)(?![\w-])", re.IGNORECASE)
# YAML takes all that follows " #" for a comment, so tags are also looked for in the front matter's own text.
_HEADER_TAG = re.compile(r"(?<![\w/])#(?:private|gizli)(?![\w-])")
_TAG_LINES = re.compile(r"^tags?[ \t]*:(.*(?:\n[ \t-].*)*)", re.MULTILINE)
_RETIRED = re.compile(r"\W*(?:superseded|retired|archived|deprecated|obsolete|replaced|arsiv|eski|emekli|gecersiz)")
_NO = ("", "false", "no", "off", "0", "hayir")


@lru_cache(maxsize=4096)
def is_sensitive_folder(name: str) -> bool:
    return any(_SENSITIVE.search(fold(form)) for form in (name, _CAMEL_HUMP.sub(" ", name)))


def is_private(note: Note) -> bool:
    return (
        any(is_sensitive_folder(value) for value in note.fields("visibility"))
        or any(fold(value) not in _NO for value in note.fields("private", "gizli"))
        or any(_PRIVATE_TAG.search(fold(tag)) for tag in note.fields("tags", "tag"))
        or _HEADER_TAG.search(header := fold(note.header)) is not None
        or any(map(_PRIVATE_TAG.search, _TAG_LINES.findall(header)))
        or _is_tagged_inline(note.body)
        or any(map(is_sensitive_folder, note.path.split("/")[:-1]))
    )


def _is_tagged_inline(body: str) -> bool:
    """In code, `#private` is a field or a comment."""
    if not _INLINE_TAG.search(body):
        return False
    import pyromark

    source = bytearray(body.encode(errors="replace"))
    for event, span in pyromark.events_with_range(source.decode()):
        match event:
            case {"Code": _} | {"Start": {"CodeBlock": _}}:
                source[span["start"] : span["end"]] = b" " * (span["end"] - span["start"])
    return _INLINE_TAG.search(source.decode()) is not None


def is_trusted(note: Note) -> bool:
    labels = map(fold, note.fields("trust", "kind", "status"))
    return "untrusted" not in labels and fold(note.field("trusted") or "true") not in _NO


def why_hidden(note: Note) -> str:
    """Empty for a note that may be found, as far as the note alone can tell."""
    kind, status = fold(note.field("kind")), fold(note.field("status"))
    rejected = REJECTED in (status, fold(note.field("validity"))) or bool(note.field("rejected_at"))
    reasons = {
        "unreadable": bool(note.fault),
        PRIVATE: is_private(note),
        "untrusted": not is_trusted(note),
        REJECTED: rejected and kind in ("inference", "preference"),
        "retired": _RETIRED.match(status) is not None,
        "generated": fold(note.field("generated")) not in _NO or note.path.startswith(("daily/v3/", "knowledge/v3/")),
        "receipt": kind == "receipt",
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def may_leave(note: Note) -> bool:
    """Strict on purpose: the string "true", 1 and null under `remote_allowed` all keep a note at home."""
    return (
        not note.fault
        and not is_private(note)
        and note.front.get("remote_allowed", True) is True
        and note.front.get("sensitivity", "normal") in ("public", "internal", "normal")
    )
