"""What the user is told about the supervisor itself: at session start, on request, and in a status bar."""

import time

import msgspec
from msgspec import Struct

from touchjudge import checks, dismissals
from touchjudge.checks.protocol import Context
from touchjudge.config.schema import Settings
from touchjudge.config.tables import CAPABILITIES
from touchjudge.errors import InputError
from touchjudge.events import Session
from touchjudge.policy import active, mode_of
from touchjudge.redaction import quote
from touchjudge.runtime import switch
from touchjudge.store.store import Store
from touchjudge.tuning import recorded


class LastEvent(Struct, frozen=True):
    at: float
    event: str
    session: Session

    def describe(self) -> str:
        return f"{self.event} at {clock(self.at)}, in {self.session.cwd}"


def clock(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(at))


def note_event(store: Store, last: LastEvent) -> None:
    store.set_fact(f"last-event/{last.session.host}", msgspec.to_builtins(last))


def last_event(store: Store, host: str) -> LastEvent | None:
    noted = store.fact(f"last-event/{host}")
    return msgspec.convert(noted, LastEvent) if noted else None


def note_idle(store: Store, host: str, can_compact: bool) -> None:
    store.set_fact(f"last-idle/{host}", {"at": time.time(), "can_compact": can_compact})


def can_compact(store: Store, host: str) -> bool | None:
    """As of the host's latest turn, since only a running session shows whether a mod was let in. None before any."""
    noted = store.fact(f"last-idle/{host}")
    return bool(noted["can_compact"]) if noted else None


def modes(settings: Settings) -> dict[str, str]:
    return {name: mode_of(settings, name) for name in CAPABILITIES}


def uncompiled(settings: Settings) -> list[str]:
    """The constraints that the embedded judge cannot check."""
    if not settings.conduct.constraints:
        return []
    from touchjudge import rules

    return list(rules.uncompiled(settings.conduct.constraints))


def announcements(context: Context) -> list[str]:
    """With the default settings there is nothing to say."""
    settings, defaults = context.settings, modes(Settings())
    if _switched_off(context):
        return ["touchjudge: off for this session, until `/touchjudge on`."]
    changed = [f"{name} is set to {mode}" for name, mode in modes(settings).items() if mode != defaults[name]]
    said = [f"{', '.join(changed)}."] if changed else []
    said += [*settings.notices, *settings.problems]
    if "conduct" in active(settings) and settings.judge.backend == "embedded":
        said += [f'the embedded judge cannot check the constraint "{text}".' for text in uncompiled(settings)]
    return [f"touchjudge: {text}" for text in said]


def lines(context: Context) -> list[str]:
    if _switched_off(context):
        return ["touchjudge is off for this session, until `/touchjudge on`."]
    settings = context.settings
    said = [*capability_lines(context), f"judge: {settings.judge.backend}", *settings.notices, *settings.problems]
    return [*said, *_finding_lines(context)] if context.session.id else said


def standing_findings(context: Context) -> list[recorded.Recorded]:
    """This session's, above a note and not dismissed."""
    dismissed = {each.id for each in dismissals.read(dismissals.own_file())} - {""}
    found = recorded.of_session(context.store, context.session) if context.store else []
    return [each for each in found if each.finding.id not in dismissed and each.done != "dismissed"]


def _finding_lines(context: Context) -> list[str]:
    try:
        found = standing_findings(context)
    except InputError as error:
        return [str(error)]
    shown = (
        f"  {each.id}  {each.finding.action}  {quote(each.finding.message, 160)} ({each.done})" for each in found[-5:]
    )
    return [f"findings in this session: {len(found) or 'none'}{', the latest 5:' * (len(found) > 5)}", *shown]


def capability_lines(context: Context) -> list[str]:
    said = []
    for name, mode in modes(context.settings).items():
        is_idle = name == "memory" and mode != "off" and not context.settings.memory.vault
        said.append(f"{name}: {'not in use, as no vault is set' if is_idle else mode}")
        try:
            said += [f"  {line}" for line in checks.capability(name).status(context)]
        except InputError as error:
            said.append(f"  {error}")
    return said


def bar(settings: Settings) -> str:
    if not active(settings):
        return "touchjudge off"
    preventing = settings.style.prevent and mode_of(settings, "style") == "enforce"
    return f"touchjudge {mode_of(settings, 'conduct')}, style {'on' if preventing else 'off'}"


def _switched_off(context: Context) -> bool:
    return context.store is not None and switch.is_off(context.store, context.session)
