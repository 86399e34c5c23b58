"""Getting work recorded: the receipt reminder and the distillation follow-up."""

import json
from collections.abc import Iterator

from msgspec import Struct

from touchjudge.checks.memory import traces
from touchjudge.checks.memory.neighbours import beyin_hook
from touchjudge.checks.memory.place import Place, is_users, place_of, real
from touchjudge.checks.memory.texts import texts
from touchjudge.checks.protocol import Context, Output
from touchjudge.effects import AddContext, FollowUp, Tell
from touchjudge.events import MARK, Event, Prompt, ToolResult, TurnEnd
from touchjudge.redaction import quote
from touchjudge.replies import Reply

NAMED_FILES = 3


class Recording(Struct):
    """The turn since the user's last prompt. `since` is the ledger's step at that prompt, if we saw it."""

    since: int | None = None
    recorded: bool = False
    distilled: bool = False
    forced: bool = False
    """The forced reminder has been given in this session."""


def handle(event: Event, context: Context) -> Iterator[Output]:
    memo = context.state.memo(Recording)
    match event:
        case ToolResult() if traces.is_record(event):
            memo.recorded, memo.distilled = True, memo.distilled or traces.is_lesson(event)
        case Prompt() if is_users(event):
            yield from _remind(memo, context)
            memo.since, memo.recorded, memo.distilled = context.ledger.steps, False, False
        case TurnEnd(completed=True) if not context.session.agent:
            yield from _follow_up(memo, context)


def distil_now(focus: str, context: Context) -> Reply:
    place = place_of(context)
    if place.silent:
        return Reply(notices=["touchjudge: this project is silent, so nothing from it goes into the vault."])
    context.state.memo(Recording).distilled = True
    wish = texts(context.settings.memory.language).focus.format(focus=quote(focus, 500)) if focus else ""
    return Reply(follow_up=f"{MARK} {_distillation(place, context)}\n{wish}".strip())


def _remind(memo: Recording, context: Context) -> Iterator[Output]:
    memory = context.settings.memory
    changed = [] if memo.recorded or memo.since is None else _changed(memo, context)
    if not (changed or (memory.force_reminder and not memo.forced)):
        return
    place = place_of(context)
    if not (place.reminders and place.vault.is_dir()) or beyin_hook(context, place.vault, place.in_vault):
        return
    memo.forced, words = True, texts(memory.language)
    names = [json.dumps(path.rpartition("/")[2][:60], ensure_ascii=False) for path in changed[:NAMED_FILES]]
    files = ", ".join(names) + (f" (+{len(changed) - NAMED_FILES})" if len(changed) > NAMED_FILES else "")
    yield AddContext(f"{MARK} {words.reminder.format(files=files or words.some_files)}")
    yield Tell("the last turn changed files and recorded nothing in the vault.", once="memory-reminder")


def _follow_up(memo: Recording, context: Context) -> Iterator[Output]:
    place = place_of(context)
    if memo.distilled or not (place.distillation and place.vault.is_dir()):
        return
    paths = [real(path, context.session.cwd) for path in _changed(memo, context)]
    in_vault = [path for path in paths if path.is_relative_to(place.vault) and path.suffix.lower() == ".md"]
    if (memo.recorded or in_vault) and not any(path.is_relative_to(place.vault / "knowledge") for path in in_vault):
        yield FollowUp(_distillation(place, context), "distillation", context.settings.memory.cooldown_minutes * 60)
        yield Tell("this turn recorded work but no lesson. `/distillation` asks for one.", once="memory-distillation")


def _changed(memo: Recording, context: Context) -> list[str]:
    since = context.ledger.turn_start if memo.since is None else memo.since
    return [each.path for each in context.ledger.changes.values() if each.step > since and each.file_class != "scratch"]


def _distillation(place: Place, context: Context) -> str:
    memory, words = context.settings.memory, texts(context.settings.memory.language)
    template = words.offer if place.in_vault or memory.distillation == "offer" else words.distil
    return template.format(vault=place.vault, count=memory.max_candidates)
