"""The slash commands and tools of all capabilities."""

from msgspec.structs import replace

from touchjudge import checks, policy
from touchjudge.checks.protocol import Command, Context, Tool
from touchjudge.config.schema import Settings
from touchjudge.config.tables import CAPABILITIES
from touchjudge.replies import Reply
from touchjudge.runtime import holding, status, switch


def every() -> list[Command]:
    """What may follow `/touchjudge`. Those that are `top_level` are also commands of their own."""
    own = [
        Command("status", "Show the modes and what each capability has to say.", _status),
        Command("on", "Supervise this session again.", lambda _, context: _switch(context, off=False)),
        Command("off", "Stop supervising this session.", lambda _, context: _switch(context, off=True)),
        Command("reload", "Take the project's files as they stand now, also where that loosens.", _reload),
    ]
    return own + [command for name in CAPABILITIES for command in checks.capability(name).commands]


def run(line: str, context: Context) -> Reply:
    name, arguments = _split(line)
    if name == "touchjudge":
        name, arguments = _split(arguments or "status")
    for command in every():
        if command.name == name:
            return command.run(arguments, context)
    usage = [f"/touchjudge {command.name}: {command.description}" for command in every()]
    return Reply(notices=["\n".join(usage if name == "help" else [f"touchjudge has no command {name!r}.", *usage])])


def tools(settings: Settings) -> list[Tool]:
    """Of a capability that only logs, nothing may reach the agent, so its tools are not listed."""
    return [
        replace(tool, listed=False) if policy.mode_of(settings, name) == "log" else tool
        for name in policy.active(settings)
        for tool in checks.capability(name).tools(settings)
    ]


def _split(line: str) -> tuple[str, str]:
    first, *rest = line.split(None, 1) or [""]
    return first.lower(), "".join(rest).strip()


def _status(arguments: str, context: Context) -> Reply:
    return Reply(notices=["\n".join(status.lines(context))])


def _reload(arguments: str, context: Context) -> Reply:
    if context.store:
        holding.release(context.store, context.session)
    context.state.memos.pop("PackageRules", None)
    return Reply(notices=["touchjudge has read the project's files again."])


def _switch(context: Context, *, off: bool) -> Reply:
    if context.store:
        switch.set_off(context.store, context.session, off)
    state = "off for this session, until `/touchjudge on`" if off else "on, with the modes in your settings"
    return Reply(notices=[f"touchjudge is {state}."])
