"""The block that goes back to the agent after a compaction. It comes from the ledger, so no summary can lose it."""

import json

from touchjudge.checks.protocol import Context
from touchjudge.events import MARK
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.records import Run
from touchjudge.redaction import quote
from touchjudge.rules.prohibitions import as_typed

MAX_FILES = 20
MAX_RULES_CHARS = 5000
_OUTCOMES = {"passed": "passed", "failed": "failed", "empty": "ran no test", "unknown": "result unknown"}


def survivors(context: Context) -> str:
    """Empty if there is nothing to tell."""
    ledger, origins = context.ledger, context.settings.origins
    rules = [quote(rule, 400) for rule in context.settings.conduct.constraints if rule not in origins]
    rules += [as_typed(rule).quote for rule in context.state.prohibitions]
    inherited = [
        f"{json.dumps(quote(rule, 400), ensure_ascii=False)} ({quote(file)})" for rule, file in origins.items()
    ]
    latest = {(run.kind, run.tool): run for run in ledger.runs if run.kind != "script"}
    sections = {
        "The user's constraints, which still hold": _within(rules, MAX_RULES_CHARS),
        "Rules from the project's files, quoted": _within(inherited, MAX_RULES_CHARS // 2),
        "Files changed": _files(ledger, context.settings.root),
        "The last result of each check": [_result(run, ledger) for run in latest.values()][-8:],
    }
    body = [line for title, items in sections.items() if items for line in (f"{title}:", *(f"- {i}" for i in items))]
    return (
        "\n".join((f"{MARK} The context was compacted. These facts are from the session's record.", *body))
        if body
        else ""
    )


def _within(items: list[str], room: int) -> list[str]:
    kept = [item for item in items if (room := room - len(item) - 3) >= 0]
    return kept if len(kept) == len(items) else [*kept, f"and {len(items) - len(kept)} more"]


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
