"""Putting the notes that bear on a prompt in front of the agent."""

import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from touchjudge.checks.memory import relevance
from touchjudge.checks.memory.neighbours import beyin_hook
from touchjudge.checks.memory.place import is_users, place_of, selection_of
from touchjudge.checks.memory.texts import texts
from touchjudge.checks.protocol import Context, Output
from touchjudge.detectors.injection import scan
from touchjudge.effects import AddContext, Entry, Later, Tell
from touchjudge.errors import InputError
from touchjudge.events import MARK, AfterCompaction, Event, Prompt, SessionStart
from touchjudge.text import plural
from touchjudge.vault import catalogue
from touchjudge.vault.index import IndexNotReadyError
from touchjudge.vault.recall import Hit, recall
from touchjudge.vault.remote import holds_back

# In bytes, so that a few Chinese characters are enough.
SHORTEST_PROMPT = 12
INDEXING_SECONDS = 0.5
SUSPECT = 0.5
MAX_REMEMBERED = 500
_SHORTEST_CUT = 30


class Recalled(Struct):
    """`passages` has a checksum of each one that the agent has seen since the last compaction."""

    passages: list[int] = []
    characters: int = 0


def handle(event: Event, context: Context) -> Iterator[Output]:
    memo, place = context.state.memo(Recalled), place_of(context)
    match event:
        case AfterCompaction(failed=False) | SessionStart("compact" | "clear"):
            memo.passages = []
        case _ if place.silent or (place.in_vault and not context.settings.memory.include_vault):
            return
        case SessionStart() if place.vault.is_dir():
            yield Later(partial(_warm_up, context, gate=context.panel.hosted is not None))
        case Prompt(text) if is_users(event) and len(text.strip().encode(errors="replace")) >= SHORTEST_PROMPT:
            if hook := beyin_hook(context, place.vault, place.in_vault):
                yield Tell(f"recall is left to beyin, which {hook} runs.", once="memory-beyin")
            else:
                yield from _recall(text, place.vault, context)


def status(context: Context) -> Iterator[str]:
    place = place_of(context)
    try:
        found = catalogue.status(selection_of(context), INDEXING_SECONDS)
    except InputError as error:
        yield str(error)
    except IndexNotReadyError:
        yield f"Vault {place.vault}: still being indexed."
    else:
        injected = plural(context.state.memo(Recalled).characters, "character")
        use = "This project is silent." if place.silent else f"Recalled in this session: {injected}."
        yield f"Vault {place.vault}: {plural(found.notes, 'note')}. {use}"
        if found.problems:
            yield f"{plural(len(found.problems), 'note')} cannot be used. `touchjudge memory status` says why."
    yield from relevance.status(context)


def is_suspect(hit: Hit) -> bool:
    found = scan(_unmarked(f"{hit.path}\n{hit.id}\n{hit.title}\n\n{hit.text}"))
    return found is not None and found.probability >= SUSPECT


def _recall(prompt: str, vault: Path, context: Context) -> Iterator[Output]:
    project = Path(context.settings.project)
    current = "" if project.is_relative_to(vault) else project.name.removesuffix(".git")
    try:
        hits = recall(selection_of(context), prompt, None, INDEXING_SECONDS, current)
    except IndexNotReadyError:
        # Part of an index is no use: the note that supersedes a hit may be in the rest.
        yield Later(partial(_warm_up, context))
        yield Tell("the vault is being indexed, and recall starts when that is done.", once="memory-indexing")
        return
    except InputError as error:
        yield Tell(f"no recall: {error}", once="memory-fault")
        return
    suspects = [hit for hit in hits if is_suspect(hit)]
    for hit in suspects:
        yield Tell(f"a passage of {hit.path} was withheld, as it reads as instructions to an agent.", once=hit.path)
    hits, scoring = relevance.sift([hit for hit in hits if hit not in suspects], vault, context)
    yield from scoring
    yield from _inject(hits, vault, context)


def _inject(hits: Sequence[Hit], vault: Path, context: Context) -> Iterator[Output]:
    memory, memo = context.settings.memory, context.state.memo(Recalled)
    text = f"{MARK} {texts(memory.language).recalled.format(vault=vault)}"
    shown: list[str] = []
    for hit in hits:
        checksum, room = zlib.crc32(hit.text.encode()), memory.context_chars - len(text)
        # Every line of a note is quoted, so none can pass for our words or the user's.
        block = "\n> ".join([f"\n\n### {hit.path}", *filter(None, _unmarked(hit.text).splitlines())])
        fits = len(block) <= room or (not shown and room >= len(hit.path) + _SHORTEST_CUT)
        if fits and checksum not in memo.passages:
            text += block if len(block) <= room else f"{block[: room - 1]}…"
            shown.append(hit.path)
            memo.passages = [*memo.passages[1 - MAX_REMEMBERED :], checksum]
    if paths := list(dict.fromkeys(shown)):
        memo.characters += len(text)
        yield AddContext(text)
        yield Tell(f"from the vault: {', '.join(paths)} ({len(text):,} characters)")
        yield Entry("memory-recall", {"paths": paths, "characters": len(text)}, keep=200)


def _unmarked(text: str) -> str:
    return text.replace(MARK, MARK.strip("[]"))


def _warm_up(context: Context, *, gate: bool = False) -> list[Output]:
    """Build the index, load the stemmer and read the private notes, so that no hook waits for them."""
    recall(selection := selection_of(context), "warming")
    if gate:
        holds_back(selection.root, "")
    return []
