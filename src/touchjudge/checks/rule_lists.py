"""Rules as they are listed for the agent. A project's sentences are quoted, and never pass for the user's."""

import json
from collections.abc import Mapping

from touchjudge.config.schema import Settings
from touchjudge.config.tables.rules import wording_of
from touchjudge.redaction import quote

MAX_CHARS = 5000


def configured(settings: Settings) -> tuple[list[str], list[str]]:
    """The user's own rules, and those from the project's settings files."""
    every = (*settings.conduct.constraints, *map(wording_of, settings.conduct.rules))
    own = [quote(rule, 400) for rule in dict.fromkeys(every) if rule.strip() and rule not in settings.origins]
    inherited = [f"{as_data(rule)} ({quote(file)})" for rule, file in settings.origins.items()]
    return within(own, MAX_CHARS), within(inherited, MAX_CHARS // 2)


def as_data(text: str) -> str:
    return json.dumps(quote(text, 400), ensure_ascii=False)


def within(items: list[str], room: int) -> list[str]:
    kept = [item for item in items if (room := room - len(item) - 3) >= 0]
    return kept if len(kept) == len(items) else [*kept, f"and {len(items) - len(kept)} more"]


def listing(sections: Mapping[str, list[str]]) -> list[str]:
    return [line for title, items in sections.items() if items for line in (f"{title}:", *(f"- {i}" for i in items))]
