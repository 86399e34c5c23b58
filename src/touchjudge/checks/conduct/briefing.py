"""Tells the agent the configured rules, so that it need not learn them by being denied."""

from collections.abc import Iterator

from touchjudge.checks.protocol import Context
from touchjudge.checks.rule_lists import configured, listing
from touchjudge.effects import Brief
from touchjudge.events import MARK, Event


def brief(event: Event, context: Context) -> Iterator[Brief]:
    own, inherited = configured(context.settings)
    sections = {"The user's constraints": own, "Rules from the project's files, quoted": inherited}
    if body := listing(sections):
        yield Brief("\n".join((f"{MARK} These rules are checked, and a call that breaks one is stopped.", *body)))
