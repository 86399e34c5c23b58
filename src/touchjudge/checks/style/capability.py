"""Style's checks, command and tool. What an audit does not need is imported on first use."""

from collections.abc import Iterable

from touchjudge.checks.protocol import Capability, Check, Command, Context
from touchjudge.checks.style import measuring, prevention, turn, writes
from touchjudge.events import Prompt, SessionStart, ToolCall, ToolResult, TurnEnd
from touchjudge.replies import Reply


def _command(arguments: str, context: Context) -> Reply:
    from touchjudge.checks.style import controls

    return controls.run(arguments, context)


def _status(context: Context) -> Iterable[str]:
    from touchjudge.checks.style import controls

    return controls.status(context)


CAPABILITY = Capability(
    checks=(
        Check(prevention.set_block, (SessionStart, Prompt)),
        Check(writes.before_write, (ToolCall,)),
        Check(writes.after_write, (ToolResult,)),
        Check(turn.report_code, (TurnEnd, Prompt)),
        Check(measuring.sample_reply, (TurnEnd,)),
        Check(measuring.tally, (TurnEnd, ToolResult), audited=True),
    ),
    commands=(Command("style", "Style prevention: on, off, toggle, fix PATHS, reset, status, stats", _command),),
    tools=lambda settings: (prevention.REVIEW_GUIDE,),
    status=_status,
)
