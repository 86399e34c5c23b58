"""The slash commands and tools of all capabilities."""

from msgspec.structs import replace

from touchjudge import checks, dismissals, permissions, policy
from touchjudge.checks.conduct import rulebook
from touchjudge.checks.protocol import Command, Context, Tool
from touchjudge.checks.rule_lists import as_data
from touchjudge.config.schema import Settings
from touchjudge.config.tables import CAPABILITIES
from touchjudge.errors import InputError
from touchjudge.events import MARK
from touchjudge.ledger.telling import laid_out, story
from touchjudge.redaction import quote
from touchjudge.replies import Reply
from touchjudge.runtime import holding, status, switch
from touchjudge.tuning import objections, recorded


def every() -> list[Command]:
    """What may follow `/touchjudge`. Those that are `top_level` are also commands of their own."""
    own = [
        Command("status", "Show the modes and what each capability has to say.", _status),
        Command("allow", "Let the call that was last stopped through once. With `session`, from now on.", _allow),
        Command("why", "Explain this session's latest finding.", _why),
        Command("dismiss", "Say that the latest finding is wrong, with a reason if you like.", _dismiss),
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


def _allow(arguments: str, context: Context) -> Reply:
    words = set(arguments.lower().replace("-", " ").split()) - {"for", "the", "this"}
    if not (words <= {"once"} or words <= {"session", "always"}):
        raise InputError("type `/touchjudge allow` for one call, or `/touchjudge allow session`.")
    _require_the_user(context)
    for_session = not words <= {"once"}
    with permissions.shared(context.store, context.session) as given:
        if not given.stopped:
            raise InputError("no stopped call is waiting, so there is nothing to allow.")
        stop = given.allow_last(for_session=for_session)
    extent = "for the rest of this session" if for_session else "once"
    word = f"{MARK} The user has allowed this call {extent}, exactly as it was made: {as_data(stop.shown)}"
    context.state.memo(policy.Budget).held.append(word)
    return Reply(notices=[f"touchjudge: allowed {extent}: {stop.shown}\nTell the agent to try again."])


def _latest(context: Context) -> recorded.Recorded:
    if not (found := status.standing_findings(context)):
        raise InputError("this session has no finding above a note that is not dismissed.")
    return found[-1]


def _why(arguments: str, context: Context) -> Reply:
    latest = _latest(context)
    head = ("Finding", f"{latest.finding.check}, {latest.finding.action}\n{latest.finding.message}")
    tail = [("Done", latest.done), ("Wrong?", "/touchjudge dismiss")]
    return Reply(notices=[laid_out([head, *story(latest.finding), *tail])])


def _dismiss(arguments: str, context: Context) -> Reply:
    _require_the_user(context)
    latest = _latest(context)
    finding, store = latest.finding, context.store
    if not (finding.id and store):
        raise InputError("the latest finding was recorded without an id, so it cannot be dismissed.")
    dismissals.change(dismissals.own_file(), [dismissals.Dismissal(finding.id, reason=quote(arguments, 400))])
    objections.label(store, finding.id, finding.check, latest.record)
    return Reply(notices=[f"touchjudge: dismissed {finding.check} ({finding.id}): {finding.message}"])


def _require_the_user(context: Context) -> None:
    with permissions.shared(context.store, context.session, needed=False) as given:
        if context.session.agent or given.nested:
            raise InputError(
                "only the user can do that, and this may come from a subagent or a host that the agent started. "
                "If you typed it, do so again once a turn has ended."
            )


def _reload(arguments: str, context: Context) -> Reply:
    _require_the_user(context)
    if context.store:
        holding.release(context.store, context.session)
        rulebook.release(context.store, context.session)
    context.state.memos.pop("PackageRules", None)
    return Reply(notices=["touchjudge has read the project's files again."])


def _switch(context: Context, *, off: bool) -> Reply:
    if off:
        _require_the_user(context)
    if context.store:
        switch.set_off(context.store, context.session, off)
    state = "off for this session, until `/touchjudge on`" if off else "on, with the modes in your settings"
    return Reply(notices=[f"touchjudge is {state}."])
