"""Whether something that must be run or changed is still to do."""

import re

from touchjudge.config.tables.rules import Required
from touchjudge.ledger import shell
from touchjudge.ledger.filetypes import classify
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.records import Change, Run
from touchjudge.rules import commands, globs
from touchjudge.rules.bindings import Binding
from touchjudge.rules.history import RuleHistory

KINDS = {":test": ("a test", "pytest"), ":lint": ("a linter", "ruff check"), ":typecheck": ("a type check", "mypy")}
"""Any run of a kind will do for these. Each has its name and an example."""


def unmet(rule: Required, binding: Binding, ledger: Ledger, history: RuleHistory) -> Change | None:
    """The latest change that calls for it. None if it is done, or if that cannot be told."""
    start = ledger.turn_start if rule.before == "finish" else history.steps.get(f":{rule.before}", 0)
    due = [(step, each) for each in ledger.changes.values() if (step := _step(rule, binding, each)) > start]
    if not due:
        return None
    step, change = max(due, key=lambda pair: pair[0])
    if rule.after_regex and (step := history.steps.get(rule.after_regex, 0)) <= start:
        return None
    # A subagent's commands are not all on the record.
    if not ledger.saw_all_since(step) or ledger.hearsay.get("subagent", 0) >= step:
        return None
    if rule.change:
        return None if any(globs.matches(path, rule.change) for path in ledger.changes) else change
    if any(f":{run.kind}" in rule.run for run in ledger.runs if run.step >= step):
        return None
    if any(_stands_in(run, line, rule) for run in ledger.runs if run.step >= step for line in rule.run):
        return None
    later = [run.command for run in ledger.runs if run.step >= step]
    later += [each.command for each in ledger.recent if each.index >= step and each.kind == "shell" and each.ran]
    ran = [command for line in dict.fromkeys(later) for command in shell.parse(line).commands]
    return None if any(history.steps.get(line, 0) >= step or commands.doing(line, ran) for line in rule.run) else change


def missing(rule: Required) -> str:
    if rule.run:
        return f"{' or '.join(KINDS.get(line, (f'`{line}`',))[0] for line in rule.run)} has not run"
    return f"{' or '.join(rule.change)} has not changed"


def _step(rule: Required, binding: Binding, change: Change) -> int:
    """When the file last changed in a way that the rule is about, or 0."""
    path = binding.own(change.path)
    if not path or change.file_class == "scratch" or globs.matches(path, (*rule.spared, *rule.change)):
        return 0
    if not rule.after:
        return change.code_step
    if not globs.matches(path, rule.after):
        return 0
    return change.code_step or change.step if classify(path) in ("code", "test") else change.step


def _stands_in(run: Run, line: str, rule: Required) -> bool:
    """Tests are run in many ways. `test:integration` is met by any run of tests that says "integration", or "all"."""
    task = re.search(r"\btests?(?:[:_-](\w+))?$", line)
    if not task or run.kind != "test":
        return False
    if task[1]:
        return bool(re.search(rf"\b(?:{task[1]}|tests?[:_-](?:ci|all))\b", run.command.replace("_", " ")))
    return rule.before == "finish" or not run.scope
