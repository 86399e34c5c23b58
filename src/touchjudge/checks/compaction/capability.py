"""The checks and commands of compaction."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from touchjudge import paths
from touchjudge.checks.compaction.decision import budget
from touchjudge.checks.compaction.digest import activity_of, count_call
from touchjudge.checks.compaction.gate import Gate, check_budget
from touchjudge.checks.compaction.summary import (
    LOG_KIND,
    instructions,
    keep_from_git,
    log_entry,
    spool,
    spool_folder,
    vault_spool,
)
from touchjudge.checks.compaction.survivors import survivors
from touchjudge.checks.compaction.typed import TypedInstructions
from touchjudge.checks.protocol import Capability, Check, Command, Context, Output
from touchjudge.effects import AddContext, Focus
from touchjudge.events import AfterCompaction, BeforeCompaction, Event, Idle, Prompt, SessionStart, ToolResult, TurnEnd
from touchjudge.replies import Reply


class Restored(Struct):
    by: str = ""
    """Some hosts report one compaction as two events, in either order. This names the one that gave the block."""


def follow(event: Event, context: Context) -> Iterator[Output]:
    if _is_disabled(context):
        return
    match event:
        case ToolResult():
            count_call(event, context)
        case Prompt():
            context.state.memo(TypedInstructions).add(event)
            context.state.memo(Gate).fresh = True
        case TurnEnd():
            context.state.memo(Gate).fresh = True
            activity_of(context).ended_on_tool_result &= not (event.completed and event.text)
        case Idle() if not context.session.agent:
            yield from check_budget(event, context)
        case BeforeCompaction():
            context.state.memo(Restored).by = ""
            context.state.memo(Gate).ours = event.trigger == "touchjudge"
            yield Focus(instructions(context))
        case AfterCompaction(failed=True):
            yield from log_entry(context, "failed", reason=event.trigger)
        case AfterCompaction():
            yield from _compacted(event, context)
        case SessionStart(source="compact"):
            yield from _restore(event, context)
        case SessionStart() if (vault := context.settings.memory.vault) and vault_spool(Path(vault)).is_dir():
            yield from keep_from_git(vault_spool(Path(vault)))


def _compacted(done: AfterCompaction, context: Context) -> Iterator[Output]:
    gate = context.state.memo(Gate)
    done, gate.ours = replace(done, trigger="touchjudge") if gate.ours else done, False
    tokens = done.tokens_before or gate.tokens or None
    gate.tokens, gate.deferrals, gate.decided, gate.fresh = 0, 0, False, False
    yield from _restore(done, context)
    if context.settings.compaction.spool and done.summary.strip():
        yield from keep_from_git(spool_folder(context))
        yield spool(done, tokens, context)
    yield from log_entry(context, "compacted", reason=done.trigger, tokens_before=tokens)


def _restore(event: Event, context: Context) -> Iterator[Output]:
    restored, name = context.state.memo(Restored), type(event).__name__
    if restored.by not in ("", name):
        restored.by = ""
    elif block := survivors(context):
        restored.by = name
        yield AddContext(block)


def _is_disabled(context: Context) -> bool:
    settings = context.settings
    return any(
        paths.is_under(place, settings.compaction.disabled_projects) for place in (settings.root, settings.project)
    )


def compact_now(arguments: str, context: Context) -> Reply:
    if context.store:
        for entry in log_entry(context, "manual"):
            context.store.add_entry(LOG_KIND, context.settings.project, entry.data, entry.keep)
    return Reply(compact=f"{instructions(context)}\n{arguments}".strip())


def compact_status(arguments: str, context: Context) -> Reply:
    settings, gate = context.settings.compaction, context.state.memo(Gate)
    lines = (
        *status(context),
        f"Last verdict: {gate.verdict or 'none yet'}",
        f"Deferrals: {gate.deferrals} of {settings.deferrals}" + ("" if settings.gate else " (the gate is off)"),
        f"Spool folder: {spool_folder(context) if settings.spool else 'off'}",
    )
    return Reply(notices=["\n".join(lines)])


def status(context: Context) -> Iterator[str]:
    settings, gate = context.settings.compaction, context.state.memo(Gate)
    if _is_disabled(context):
        yield "Compaction is disabled for this project."
        return
    used = f", {gate.tokens:,} in use" if gate.tokens else ""
    trigger = "on" if settings.trigger else "off"
    yield f"Budget: {budget(settings, gate.window):,} tokens{used}. The trigger is {trigger}."


CAPABILITY = Capability(
    checks=(Check(follow, (ToolResult, Prompt, TurnEnd, Idle, BeforeCompaction, AfterCompaction, SessionStart)),),
    commands=(
        Command("compact-now", "Compact the context without asking the judge", compact_now, top_level=True),
        Command("compact-status", "Show the context budget and the last verdict", compact_status, top_level=True),
    ),
    status=status,
)
