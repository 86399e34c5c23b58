"""The part of checking a citation that needs no judge: the note is visible, unchanged, and holds the quote."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct

from touchjudge.errors import InputError
from touchjudge.redaction import quote, redact
from touchjudge.vault import catalogue, privacy
from touchjudge.vault.notes import Note, read_note
from touchjudge.vault.selection import Selection
from touchjudge.vault.terms import index_terms

RESTATED_SHARE = 0.6


class Citation(Struct, frozen=True, forbid_unknown_fields=True):
    record_id: str
    source_sha256: str
    quote: Annotated[str, Meta(min_length=1, max_length=3000)]


class Sources:
    """With a `project`, another project's notes are refused. A hidden note is as one that does not exist."""

    def __init__(self, selection: Selection, project: str = "") -> None:
        self.root, self.project, self.listed = selection.root, project.lower(), catalogue.listing(selection)

    def note(self, record_id: str) -> Note:
        found = next((each for each in self.listed if record_id in (each.id, each.path) and not each.hidden), None)
        if found is None:
            raise InputError(f"{quote(record_id)}: no such note. Use an id or a path from a search.")
        if not self._in_project(found):
            raise InputError(f"{found.path}: belongs to the project {found.project}")
        return read_note(self.root, found.path)

    def verified(self, citation: Citation) -> Note:
        note, words = self.note(citation.record_id), citation.quote.replace("\r\n", "\n").strip()
        if note.sha256 != citation.source_sha256.lower():
            raise InputError(f"{note.path}: the hash is not the file's current one. Search and read it again.")
        # Search shows masked text, and an unmasked match would confirm a guess at a secret.
        if not words or words not in redact("\n".join([note.body, *note.fields("title", "facts", "next_action")])):
            raise InputError(f"{note.path}: does not hold this quote verbatim: {quote(words)}")
        return note

    def rejections(self, claim: str) -> Iterator[str]:
        """The paths of rejected inferences and preferences that `claim` says again."""
        said = set(index_terms(claim).split())
        for each in self.listed:
            if each.hidden == privacy.REJECTED and self._in_project(each):
                note = read_note(self.root, each.path)
                terms = set(index_terms(note.body or note.title).split())
                if len(said & terms) >= max(2, RESTATED_SHARE * len(terms)):
                    yield each.path

    def _in_project(self, listed: catalogue.Listed) -> bool:
        return not self.project or listed.project.lower() in ("", self.project)
