"""The agent's tools. Each answers with one JSON object."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, structs

from touchjudge.checks.memory import advisors
from touchjudge.checks.memory.place import place_of, selection_of
from touchjudge.checks.memory.recalling import is_suspect
from touchjudge.checks.memory.texts import texts
from touchjudge.checks.protocol import Context, Tool
from touchjudge.config.schema import Settings
from touchjudge.errors import InputError
from touchjudge.vault import layout, recall, writing


class Search(Struct, frozen=True, forbid_unknown_fields=True):
    query: str
    limit: Annotated[int, Meta(ge=1, le=20)] = 5
    project: str = ""


class NewNote(Struct, frozen=True, forbid_unknown_fields=True):
    path: str
    text: str
    title: str = ""
    project: str = ""
    tags: list[str] = []
    supersedes: list[str] = []
    visibility: Literal["public", "internal", "private"] = "internal"


class Receipt(Struct, frozen=True, forbid_unknown_fields=True):
    summary: str
    refs: Annotated[list[str], Meta(min_length=1, max_length=100)]
    event_id: str = ""


def search(given: Search, vault: Path, context: Context) -> object:
    withheld = texts(context.settings.memory.language).withheld
    hits = recall.search(selection_of(context), given.query, given.limit, given.project or None)
    shown = [structs.replace(hit, id=hit.path, title="", text=withheld) if is_suspect(hit) else hit for hit in hits]
    return {"vault": str(vault), "notes": shown}


def note(given: NewNote, vault: Path, context: Context) -> object:
    project = given.project or layout.project_name(vault, context.settings.project)
    metadata = {name: getattr(given, name) for name in ("title", "tags", "supersedes", "visibility")}
    python = context.settings.memory.python
    return writing.create_note(selection_of(context), given.path, given.text, {**metadata, "project": project}, python)


def receipt(given: Receipt, vault: Path, context: Context) -> object:
    host, python = context.session.host, context.settings.memory.python
    # An MCP server is not told which session it serves.
    session = "" if context.session.id == "mcp" else context.session.id
    return writing.file_receipt(
        vault, given.summary, given.refs, event_id=given.event_id, host=host, session=session, python=python
    )


Work = Callable[[Any, Path, Context], object]
_TOOLS: dict[str, tuple[type[Struct], Work]] = {
    "memory_search": (Search, search),
    "memory_note": (NewNote, note),
    "memory_receipt": (Receipt, receipt),
}
_ADVISORS: dict[str, tuple[type[Struct], Work]] = {
    "memory_review_claim": (advisors.Review, advisors.review_claim),
    "memory_judge_candidate": (advisors.Candidate, advisors.judge_candidate),
    "memory_check_answer": (advisors.Draft, advisors.check_answer),
}


def offered(settings: Settings) -> list[Tool]:
    """With no hosted judge an advisor can only check hashes, which is not worth its place in every request."""
    descriptions, judged = texts(settings.memory.language).tools, settings.judge.backend != "embedded"
    return [
        Tool(name, descriptions[name], takes, partial(_run, work), listed=judged or name not in _ADVISORS)
        for name, (takes, work) in (_TOOLS | _ADVISORS).items()
    ]


def _run(work: Work, given: Struct, context: Context) -> str:
    place = place_of(context)
    if place.silent:
        raise InputError("The user keeps this project apart from the vault, so the memory tools are off here.")
    return msgspec.json.encode(work(given, layout.vault_root(place.vault), context)).decode()
