"""Rules from the project files of the folders that a call works in, such as a package of a monorepo."""

import os

from msgspec import Struct

from touchjudge.checks.protocol import Context
from touchjudge.config import project
from touchjudge.config.layers import Layers
from touchjudge.config.tables.rules import Rule, wording_of
from touchjudge.events import ToolCall
from touchjudge.ledger.changes import edits_of, script_of
from touchjudge.rules.bindings import Binding

_MAX_FOLDERS = 20


class PackageRules(Struct):
    """By folder. A sentence stays for the session once it has been seen, whatever happens to its file."""

    sentences: dict[str, list[str]] = {}
    rules: dict[str, list[Rule]] = {}


def typed_rules(context: Context) -> list[Binding]:
    """Of the packages that calls have worked in so far. Each binds its own folder."""
    seen = context.state.memo(PackageRules).rules
    return [Binding(rule, wording_of(rule), place=rule.source, folder=top) for top in seen for rule in seen[top]]


def constraints_for(call: ToolCall, context: Context) -> tuple[str, ...]:
    own, cwd = context.settings.conduct.constraints, context.session.cwd
    if not (os.path.isabs(cwd) and os.path.isdir(cwd)):
        return own
    memo = context.state.memo(PackageRules)
    seen = memo.sentences
    named = [os.path.dirname(edit.path) for edit in edits_of(call)]
    named += [command.directory for command in script_of(call).commands]
    folders = [os.path.normpath(os.path.join(cwd, each)) for each in dict.fromkeys(named)][:_MAX_FOLDERS]
    for path in project.files_above(folders):
        if path.name == project.PROJECT_FILE:
            values = project.read_values(Layers(), path)
            if rules := [each for each in values.get(project.RULES, ()) if each not in context.settings.conduct.rules]:
                folder = path.parent.as_posix()
                memo.rules[folder] = list(dict.fromkeys((*memo.rules.get(folder, ()), *rules)))
            found = values.get(project.CONSTRAINTS, ())
            held = (*seen.get(str(path.parent), ()), *(each for each in found if each not in own))
            seen[str(path.parent)] = list(dict.fromkeys(held))
    holders = [top for top in seen if any(f"{each}{os.sep}".startswith(f"{top}{os.sep}") for each in folders)]
    return tuple(dict.fromkeys((*own, *(sentence for top in holders for sentence in seen[top]))))
