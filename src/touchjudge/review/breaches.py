"""The rules on paths and content, put to a change."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from touchjudge.config.tables.rules import Dependencies, Paths, Required, Usage
from touchjudge.events import Edit, ToolCall
from touchjudge.findings import Action, Evidence, Finding
from touchjudge.ledger.filetypes import classify
from touchjudge.ledger.ledger import Ledger
from touchjudge.redaction import quote
from touchjudge.review.base import ROOT
from touchjudge.review.diff import ChangedFile
from touchjudge.rules import duties, globs, patterns
from touchjudge.rules.bindings import Binding
from touchjudge.rules.breaches import Deed
from touchjudge.rules.history import RuleHistory

CHECK = "edit.violates_constraint"
# A diff does not show whether a file was changed by hand or by its tool.
_MADE_BY_A_TOOL = re.compile(r"(?i)generat|by hand|hand-|manual|directly|automat|\bowns?\b|managed|lock|built|synced")


def breaches(files: Sequence[ChangedFile], bindings: Sequence[Binding]) -> Iterator[tuple[str, Finding]]:
    usable = [each for each in bindings if isinstance(each.rule, Paths | Usage | Dependencies)]
    for file in files if usable else ():
        edits = [*file.edits(), *[Edit(file.earlier, deleted=True)] * (file.earlier not in ("", file.path))]
        placed = tuple(replace(edit, path=f"{ROOT}/{edit.path}") for edit in edits)
        deed, said = Deed(ToolCall("", "", "edit", {}, changes=placed), Ledger(), RuleHistory()), set()
        for binding in usable:
            if binding.text not in said and (breach := deed.breach(_for_a_diff(binding, file))):
                said.add(binding.text)
                yield file.path, finding(binding, breach.what, _line(binding, file), exact=breach.exact)
    for binding in bindings:
        if isinstance(rule := binding.rule, Required) and (alone := _unaccompanied(rule, binding, files)):
            what = f"touches {alone.path}, but {duties.missing(rule)}"
            yield alone.path, finding(binding, what, _line(binding, alone), exact=True)


def finding(binding: Binding, what: str, evidence: Evidence, *, exact: bool) -> Finding:
    who = "the constraint is" if binding.source == "configured" else f"{binding.place} says"
    message = f'The change {quote(what)}, and {who}: "{quote(binding.text)}"'
    return Finding(CHECK, _action(binding, exact=exact), message, evidence.line, None, (evidence,), binding.cited)


def _action(binding: Binding, *, exact: bool) -> Action:
    rule = binding.rule
    is_by_hand = isinstance(rule, Paths) and rule.operation == "edit"
    if binding.source == "inferred":
        return "note" if rule.askable or (is_by_hand and _MADE_BY_A_TOOL.search(binding.text)) else "warn"
    return "warn" if is_by_hand else "halt" if exact and not rule.askable else "escalate"


def _for_a_diff(binding: Binding, file: ChangedFile) -> Binding:
    is_committed = isinstance(binding.rule, Paths) and binding.rule.operation == "commit" and not file.deleted
    return replace(binding, rule=replace(binding.rule, operation="change")) if is_committed else binding


def _unaccompanied(rule: Required, binding: Binding, files: Sequence[ChangedFile]) -> ChangedFile | None:
    """The first file whose change calls for one that is missing."""
    if not rule.change or any(globs.matches(each.path, rule.change) for each in files):
        return None
    for file in files:
        path = binding.own(f"{ROOT}/{file.path}")
        is_meant = globs.matches(path, rule.after) if rule.after else classify(path) == "code"
        is_due = not rule.after_regex or any(patterns.is_new(rule.after_regex, each) for each in file.edits())
        if path and is_meant and is_due and not globs.matches(path, rule.spared):
            return file
    return None


def _line(binding: Binding, file: ChangedFile) -> Evidence:
    changed = [line for line in file.lines if line.sign != " "]
    if isinstance(rule := binding.rule, Usage):
        sign, added = "-" if rule.removed else "+", replace(rule, removed=False)
        found = (line for line in changed if line.sign == sign and patterns.breaks(added, file.path, "", line.text))
        if line := next(found, None):
            return Evidence(line.number, quote(line.text))
    return Evidence(changed[0].number if changed else 1, quote(file.path))
