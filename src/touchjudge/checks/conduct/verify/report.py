"""What the agent and the user are told of a verify."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from touchjudge.checks.conduct.verify.failing import failing_part
from touchjudge.checks.conduct.verify.runs import Ran, Verified, note_ours
from touchjudge.checks.protocol import Context, Output
from touchjudge.effects import Tell
from touchjudge.events import Event
from touchjudge.findings import Evidence, Finding
from touchjudge.redaction import quote

CHECK = "turn-end.verify_failed"


def take_in(results: Sequence[Ran], context: Context) -> None:
    """Before the turn's end is judged."""
    memo = context.state.memo(Verified)
    for ran in results:
        last = memo.latest.get(ran.command)
        again = bool(last and last.ours and last.failed and last.turn == context.ledger.turns)
        note_ours(ran, context)
        memo.unreported.append(replace(ran, output=failing_part(ran.output) if ran.status else "", again=again))


def report(event: Event, context: Context) -> Iterator[Output]:
    if not context.settings.conduct.verify:
        return
    memo = context.state.memo(Verified)
    results, memo.unreported = memo.unreported, []
    if passed := [ran for ran in results if ran.status == 0]:
        seconds = sum(ran.seconds for ran in passed)
        yield Tell(f"verify passed: {', '.join(map(_named, passed))} ({seconds:.1f} s).")
    for ran in results:
        if ran.status is None:
            yield Tell(f"verify: {_named(ran)} {ran.trouble}, so it says nothing about the changes.")
        elif ran.status:
            yield _failure(ran, memo, event.line)


def status(context: Context) -> Iterator[str]:
    if commands := context.settings.conduct.verify_commands():
        yield f"Verify, in advise and enforce: {', '.join(f'`{quote(each.command)}`' for each in commands)}"


def _failure(ran: Ran, memo: Verified, line: int) -> Output:
    now, before = memo.latest[ran.command], memo.earlier.get(ran.command)
    said = f"The user's check {_named(ran)} {'still fails' if ran.again else 'failed'} (exit status {ran.status})."
    if before and before.failed and set(now.marks) <= set(before.marks):
        said += " It already failed in the same way before this turn, so this turn's changes may not be the cause."
        if before.ours:
            # The agent has been sent back for this once.
            return Tell(said.replace("The user's check", "verify:"))
    elif before and before.failed:
        said += " It also failed before this turn, but not in the same way."
    said += " The failure needs a fix or an explanation."
    return Finding(CHECK, "escalate", said, line, evidence=(Evidence(line, ran.output),) if ran.output else ())


def _named(ran: Ran) -> str:
    return f"`{quote(ran.command)}`"
