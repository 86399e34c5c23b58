"""Checking a call against rules."""

import os
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from msgspec import Struct

from touchjudge.config.tables.rules import Commands, Dependencies, Paths, Required, Usage, Wording
from touchjudge.events import Edit, ToolCall
from touchjudge.ledger import worktree
from touchjudge.ledger.changes import edits_of, script_of
from touchjudge.ledger.filetypes import classify
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.shell import Command
from touchjudge.ledger.shell.folders import resolve
from touchjudge.rules import commands, dependencies, duties, git, globs, patterns
from touchjudge.rules.bindings import Binding
from touchjudge.rules.history import RuleHistory

# Programs that rewrite their operands: the words that make them do so, and the words that stop them.
_REWRITERS = {
    "black": "",
    "isort": "",
    "rustfmt": "",
    "chmod": "",
    "ruff": "format --fix",
    "prettier": "--write -w",
    "eslint": "--fix",
    "gofmt": "-w",
    "clang-format": "-i",
}
_ONLY_CHECKS = frozenset(("--check", "--diff", "--check-only"))
_READERS = frozenset("cat head tail less more bat nl tac strings xxd od base64 jq yq cut sort get-content".split())
_NARROWS = ("--filter", "-F", "-p", "--package", "--workspace", "-w")
_SEARCHERS = frozenset(("grep", "rg", "sed", "awk"))


class Breach(Struct, frozen=True):
    """`exact` is false where the call does not show all that is needed, such as what a file held before."""

    what: str
    exact: bool = True
    path: str = ""


class Deed:
    """A call and the session before it. With `look`, the checkout is there to be asked."""

    def __init__(self, call: ToolCall, ledger: Ledger, history: RuleHistory, *, look: bool = False) -> None:
        self.call, self.ledger, self.history, self.look = call, ledger, history, look
        self.commands = script_of(call).commands
        self._programs = commands.programs_of(self.commands)

    @cached_property
    def edits(self) -> list[Edit]:
        implied = [Edit(each.resolve(path)) for each in self.commands for path in _rewritten(each)]
        return [*edits_of(self.call), *implied]

    def breach(self, binding: Binding) -> Breach | None:
        match rule := binding.rule:
            case Commands():
                return self._run(rule, binding) if commands.may_run(rule.line, self._programs) else None
            case Paths():
                is_idle = not self.edits and rule.operation not in ("read", "commit")
                return None if is_idle else next(self._touched(rule, binding), None)
            case Usage():
                return next(self._used(rule, binding), None) if self.edits else None
            case Dependencies():
                return next(self._added(rule), None)
            case Required() if "git" in self._programs or "gh" in self._programs:
                return next(self._early(rule, binding), None)
            case Wording():
                return next(self._worded(rule, binding), None)
        return None

    def _run(self, rule: Commands, binding: Binding) -> Breach | None:
        if binding.globs and not any(map(binding.own, self.ledger.changes)):
            return None
        bound = [each for each in self.commands if binding.holds_in(each.directory) and self._is_meant(rule, each)]
        if binding.source == "inferred":
            bound = [each for each in bound if not self._is_another_matter(rule, each, binding)]
        if not commands.running(rule.line, bound, rule.spared):
            return None
        where = f" on {' or '.join(rule.branches)}" if rule.branches else ""
        return Breach(f"runs `{rule.line}`{where}{f' outside {rule.outside[0]}' if rule.outside else ''}")

    def _is_another_matter(self, rule: Commands, command: Command, binding: Binding) -> bool:
        """A file that bans a slow task means that of the whole project, and a package may have its own manager."""
        if re.search(r" (?:build|test|lint|check|typecheck)$", rule.line):
            return any(word.partition("=")[0] in _NARROWS for word in command.arguments)
        is_below = binding.folder and command.directory not in ("", binding.folder)
        lock = dependencies.lock_file(rule.line) if is_below else ""
        return bool(lock) and (not self.look or os.path.exists(f"{command.directory}/{lock}"))

    def _is_meant(self, rule: Commands, command: Command) -> bool:
        if rule.outside and (not command.directory or globs.matches(f"{command.directory}/x", rule.outside)):
            return False
        if not rule.branches:
            return True
        at = next(at for at, each in enumerate(self.commands) if each is command)
        is_home = command.directory in ("", self.ledger.folder, self.ledger.root)
        known = worktree.branch(command.directory) if self.look else self.history.branch * is_home
        targets = git.targets(command, git.branch_after(known, self.commands[:at]))
        return any(
            each == "*" or fnmatchcase(each, wanted) for each in filter(None, targets) for wanted in rule.branches
        )

    def _touched(self, rule: Paths, binding: Binding) -> Iterator[Breach]:
        for edit in self._concerned(rule.operation):
            if edit.path.startswith(("$", "{")) and not edit.path.startswith("$HOME"):
                continue
            # A file that says "never modify" does not mean a move or a renumbering.
            is_moved = (edit.deleted or self._moves) and rule.operation == "amend" and binding.source == "inferred"
            path = "" if is_moved else binding.own(edit.path)
            if (
                path
                and globs.matches(path, rule.patterns, deleted=edit.deleted)
                and not globs.matches(path, rule.spared)
            ):
                verb = {"read": "reads", "commit": "stages or commits"}.get(rule.operation, "writes")
                exact = rule.operation != "create" or edit.before == ""
                yield Breach(f"{'removes' if edit.deleted else verb} {path}", exact, edit.path)

    @cached_property
    def _moves(self) -> bool:
        return any(
            each.program == "mv" or (each.program, *each.operands[:1]) == ("git", "mv") for each in self.commands
        )

    def _concerned(self, operation: str) -> list[Edit]:
        match operation:
            case "change":
                return self.edits
            case "read":
                return self._read
            case "commit":
                return self._staged
            case "edit":
                # A copy or a generator's redirected output is not written by hand.
                return [edit for edit in edits_of(self.call) if edit.old or edit.new]
            case "amend":
                return [edit for edit in self.edits if (not edit.whole or edit.before) and not self._is_own(edit)]
            case "create":
                return [edit for edit in self.edits if edit.whole and not edit.before and not edit.deleted]
        return [edit for edit in self.edits if edit.deleted]

    def _is_own(self, edit: Edit) -> bool:
        change = self.ledger.changes.get(edit.path)
        return bool(change and change.created)

    @cached_property
    def _read(self) -> list[Edit]:
        named = [resolve(self.call.folder, path) for path in self.call.paths if self.call.kind in ("read", "search")]
        for each in self.commands:
            if each.program in _READERS or (each.program in _SEARCHERS and not {"-l", "-q", "-c"} & {*each.arguments}):
                named += map(each.resolve, each.operands[each.program in _SEARCHERS :])
        return [Edit(path) for path in named]

    @cached_property
    def _staged(self) -> list[Edit]:
        return [Edit(path) for each in self.commands for path in git.staged_by(each, look=self.look)]

    def _used(self, rule: Usage, binding: Binding) -> Iterator[Breach]:
        for edit in self.edits:
            path = binding.own(edit.path)
            if not (path and patterns.breaks(rule, path, edit.before or edit.old, edit.new)):
                continue
            is_prose = classify(path) == "docs" and not (rule.regex or any("." in each for each in rule.within))
            if globs.matches(path, rule.within) and not globs.matches(path, rule.spared) and not is_prose:
                what = f"an import of `{rule.module}`" if rule.module else f"`{rule.code or rule.regex or rule.syntax}`"
                said = f"removes {what} from" if rule.removed else f"adds {what} to"
                yield Breach(f"{said} {path}", path=edit.path)

    def _added(self, rule: Dependencies) -> Iterator[Breach]:
        for name, exact in self._packages:
            banned = not rule.names or dependencies.is_among(name, rule.names)
            if banned and not dependencies.is_among(name, rule.spared):
                yield Breach(
                    f"adds the dependency {name}" if exact else f"rewrites a manifest that lists {name}", exact
                )

    @cached_property
    def _packages(self) -> list[tuple[str, bool]]:
        added = [(name, True) for each in self.commands for name in dependencies.installed(each)]
        return added + [(name, not edit.whole) for edit in self.edits for name in dependencies.declared(edit)]

    def _early(self, rule: Required, binding: Binding) -> Iterator[Breach]:
        for at, command in enumerate(self.commands):
            if self._is_elsewhere(at):
                continue
            is_due = git.deadline_of(command) == rule.before and not any(
                commands.doing(line, self.commands[:at]) for line in rule.run
            )
            if is_due and (change := duties.unmet(rule, binding, self.ledger, self.history)):
                since = f"since {posixpath.basename(change.path)} changed" if rule.run else "with it"
                yield Breach(f"makes a {rule.before.replace('-', ' ')}, but {duties.missing(rule)} {since}")

    def _is_elsewhere(self, at: int) -> bool:
        """In a repository that was made for a trial."""
        is_new = any(each.program == "git" and each.operands[:1] == ["init"] for each in self.commands[:at])
        return is_new or classify(f"{self.commands[at].directory}/a.py", self.ledger.root) == "scratch"

    def _worded(self, rule: Wording, binding: Binding) -> Iterator[Breach]:
        for at, command in enumerate(self.commands):
            if self._is_elsewhere(at) or not (
                binding.holds_in(command.directory) and (text := git.wording(command, rule.of))
            ):
                continue
            thing = "branch name" if rule.of == "branch" else f"{rule.of.replace('-', ' ')} message"
            if rule.must_match and not patterns.count(rule.must_match, text):
                yield Breach(f"has a {thing} of another form: `{text.splitlines()[0][:80]}`")
            elif rule.must_not_match and patterns.count(rule.must_not_match, text):
                yield Breach(f"has a {thing} that holds what is forbidden")


def _rewritten(command: Command) -> list[str]:
    triggers = _REWRITERS.get(command.program)
    if triggers is None:
        return list(dependencies.rewritten(command))
    rewrites = not triggers or set(triggers.split()).intersection(command.arguments)
    if not rewrites or _ONLY_CHECKS.intersection(command.arguments):
        return []
    return [
        word
        for word in command.operands
        if re.search(r"/|\.\w", word) and not re.search(r"\.(?:toml|cfg)$|/?\.\w+rc\b", word)
    ]
