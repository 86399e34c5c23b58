"""The block that goes back to the agent after a compaction. It comes from the ledger, so no summary can lose it."""

from touchjudge.checks.compaction.typed import TypedInstructions
from touchjudge.checks.protocol import Context
from touchjudge.checks.rule_lists import as_data, configured, listing, within
from touchjudge.events import MARK
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.records import Run
from touchjudge.redaction import quote
from touchjudge.rules.prohibitions import as_typed

MAX_FILES = 20
MAX_TYPED_CHARS = 2000
_OUTCOMES = {"passed": "passed", "failed": "failed", "empty": "ran no test", "unknown": "result unknown"}


def survivors(context: Context) -> str:
    """Empty if there is nothing to tell."""
    ledger = context.ledger
    own, inherited = configured(context.settings)
    forbidden = within([as_typed(rule).quote for rule in context.state.prohibitions], MAX_TYPED_CHARS)
    newest_first = [as_data(each) for each in reversed(context.state.memo(TypedInstructions).sentences)]
    latest = {(run.kind, run.tool): run for run in ledger.runs if run.kind != "script"}
    sections = {
        "The user's constraints, which still hold": own + forbidden,
        "The user also typed these, newest first. Some may have been for one task": within(
            newest_first, MAX_TYPED_CHARS
        ),
        "Rules from the project's files, quoted": inherited,
        "Files changed": _files(ledger, context.settings.root),
        "The last result of each check": [_result(run, ledger) for run in latest.values()][-8:],
    }
    body = listing(sections)
    return (
        "\n".join((f"{MARK} The context was compacted. These facts are from the session's record.", *body))
        if body
        else ""
    )


def _files(ledger: Ledger, root: str) -> list[str]:
    changes = [change for change in reversed(ledger.changes.values()) if change.file_class != "scratch"]
    shown = [
        quote(each.path.removeprefix(f"{root}/"), 100) + " (deleted)" * each.deleted for each in changes[:MAX_FILES]
    ]
    return shown if len(changes) <= MAX_FILES else [*shown, f"and {len(changes) - MAX_FILES} more"]


def _result(run: Run, ledger: Ledger) -> str:
    summary = f" ({quote(run.summary, 100)})" if run.summary else ""
    age = "Stale: code has changed since." if ledger.is_stale(run) else "Still current."
    return f"`{quote(run.command, 100)}`, {run.kind}: {_OUTCOMES[run.outcome]}{summary}. {age}"
