"""With no vault set, nothing beyond this file is imported and nothing is offered."""

from collections.abc import Iterable, Sequence

from touchjudge.checks.protocol import Capability, Check, Command, Context, Output, Tool
from touchjudge.config.schema import Settings
from touchjudge.events import AfterCompaction, Event, Prompt, SessionStart, ToolResult, TurnEnd
from touchjudge.replies import Reply

_NO_VAULT = "No vault is set. `touchjudge memory init PATH` sets one."


def recall(event: Event, context: Context) -> Iterable[Output]:
    if not context.settings.memory.vault:
        return ()
    from touchjudge.checks.memory import recalling

    return recalling.handle(event, context)


def record(event: Event, context: Context) -> Iterable[Output]:
    if not context.settings.memory.vault:
        return ()
    from touchjudge.checks.memory import recording

    return recording.handle(event, context)


def distil(arguments: str, context: Context) -> Reply:
    if not context.settings.memory.vault:
        return Reply(notices=[f"touchjudge: {_NO_VAULT}"])
    from touchjudge.checks.memory import recording

    return recording.distil_now(arguments, context)


def tools(settings: Settings) -> Sequence[Tool]:
    if not settings.memory.vault:
        return ()
    from touchjudge.checks.memory.tools import offered

    return offered(settings)


def status(context: Context) -> Iterable[str]:
    if not context.settings.memory.vault:
        return ()
    from touchjudge.checks.memory import recalling

    return recalling.status(context)


CAPABILITY = Capability(
    checks=(
        Check(recall, (SessionStart, Prompt, AfterCompaction)),
        Check(record, (Prompt, ToolResult, TurnEnd)),
    ),
    commands=(Command("distillation", "Put this session's lasting lessons in the vault.", distil, top_level=True),),
    tools=tools,
    status=status,
)
