"""What rules need to know of the session so far, and the ledger does not keep."""

import re
from collections.abc import Iterable

from msgspec import Struct

from touchjudge.config.tables.rules import Required
from touchjudge.events import ToolResult
from touchjudge.ledger.changes import edits_of, script_of
from touchjudge.rules import commands, git, globs, patterns
from touchjudge.rules.bindings import Binding

_MAX_KEPT = 300
_BRANCH_SHOWN = re.compile(
    r"(?m)^(?:On branch |## (?:No commits yet on )?|Switched to (?:a new )?branch '|Already on "
    r"')([\w/.+-]+?)(?:\.\.\.|'|\s|$)"
)


class RuleHistory(Struct, omit_defaults=True):
    branch: str = ""
    """As git last printed it. A live session looks instead."""
    steps: dict[str, int] = {}
    """When each required command last ran, each deadline last passed, and each `after_regex` was last written."""
    reported: list[str] = []
    """The inferred rules that have been reported in this turn."""
    turn: int = 0

    def note(self, result: ToolResult, step: int, bindings: Iterable[Binding]) -> None:
        if not result.ran:
            return
        ran = script_of(result.call).commands
        if any(each.program in ("git", "gh") for each in ran):
            self._note_git(result, step)
        for binding in bindings:
            if not isinstance(rule := binding.rule, Required):
                continue
            self._mark(step, *(line for line in rule.run if commands.doing(line, ran)))
            for edit in edits_of(result.call) if rule.after_regex else ():
                is_meant = not rule.after or globs.matches(binding.own(edit.path), rule.after)
                if is_meant and patterns.is_new(rule.after_regex, edit):
                    self._mark(step, rule.after_regex)

    def is_first(self, text: str, turn: int) -> bool:
        """Whether this is the turn's first report of the rule."""
        known = self.reported if turn == self.turn else []
        self.reported, self.turn = [*known[-63:], text] if text not in known else known, turn
        return text not in known

    def _note_git(self, result: ToolResult, step: int) -> None:
        ran, failed = script_of(result.call).commands, result.is_error or result.exit_code
        verbs = {git.verb_of(each) for each in ran}
        if not failed:
            self._mark(step, *(f":{deadline}" for each in ran if (deadline := git.deadline_of(each))))
        if verbs & {"checkout", "switch", "worktree", "pr"}:
            self.branch = "" if failed else git.branch_after(self.branch, ran)
        if verbs & {"status", "checkout", "switch"} and (shown := _BRANCH_SHOWN.findall(result.output[:4000])):
            self.branch = shown[-1]
        elif len(ran) == 1 and ran[0].arguments in (
            ("branch", "--show-current"),
            ("rev-parse", "--abbrev-ref", "HEAD"),
        ):
            self.branch = "" if failed else result.output.strip()[:200]

    def _mark(self, step: int, *keys: str) -> None:
        if keys:
            self.steps = dict([*self.steps.items(), *((key, step) for key in keys)][-_MAX_KEPT:])
