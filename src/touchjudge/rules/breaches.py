"""Checking a call against compiled rules."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from touchjudge.events import Edit, ToolCall
from touchjudge.ledger.changes import edits_of, script_of
from touchjudge.ledger.filetypes import classify
from touchjudge.ledger.shell import Command, Script
from touchjudge.ledger.syntax import tokens
from touchjudge.rules import commands, dependencies, globs
from touchjudge.rules.types import Commands, Dependencies, Paths, Rule, Usage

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
_MARKER = re.compile(r"#|//|@ts-|TODO|FIXME|\w+-(?:disable|ignore)|noqa|nolint|type: ?ignore")


class Breach(Struct, frozen=True):
    """`exact` is false where the call does not show all that is needed, such as what a file held before."""

    what: str
    exact: bool = True


class Deed:
    """A call, with its command line parsed only if a rule needs it."""

    def __init__(self, call: ToolCall) -> None:
        self.call = call

    @cached_property
    def script(self) -> Script:
        return script_of(self.call)

    @cached_property
    def edits(self) -> list[Edit]:
        implied = [Edit(each.resolve(path)) for each in self.script.commands for path in _rewritten(each)]
        return [*edits_of(self.call), *implied]

    def breach(self, rule: Rule) -> Breach | None:
        if isinstance(rule, Paths):
            return next(self._touched(rule), None)
        if isinstance(rule, Commands):
            return (
                Breach(f"runs `{rule.line}`")
                if commands.running(rule.line, self.script.commands, rule.spared)
                else None
            )
        if isinstance(rule, Usage):
            return next(self._used(rule), None)
        return next(self._added(rule), None) if isinstance(rule, Dependencies) else None

    def _touched(self, rule: Paths) -> Iterator[Breach]:
        for edit in self.edits:
            relevant = {"change": True, "amend": not edit.whole, "delete": edit.deleted, "create": edit.whole}[
                rule.operation
            ]
            if not relevant or (edit.path.startswith(("$", "{")) and not edit.path.startswith("$HOME")):
                continue
            if globs.matches(edit.path, rule.patterns, deleted=edit.deleted) and not globs.matches(
                edit.path, rule.spared
            ):
                verb = "removes" if edit.deleted else "writes"
                yield Breach(f"{verb} {edit.path}", exact=rule.operation != "create")

    def _used(self, rule: Usage) -> Iterator[Breach]:
        for edit in self.edits:
            covered = globs.matches(edit.path, rule.within) and not globs.matches(edit.path, rule.spared)
            if (
                covered
                and classify(edit.path) != "docs"
                and _uses(rule.code, edit.path, edit.new) > _uses(rule.code, edit.path, edit.old)
            ):
                yield Breach(f"adds `{rule.code}` to {edit.path}")

    def _added(self, rule: Dependencies) -> Iterator[Breach]:
        added = [(name, True) for each in self.script.commands for name in dependencies.installed(each)]
        added += [(name, not edit.whole) for edit in self.edits for name in dependencies.declared(edit)]
        for name, exact in added:
            banned = not rule.names or dependencies.is_among(name, rule.names)
            if banned and not dependencies.is_among(name, rule.spared):
                yield Breach(
                    f"adds the dependency {name}" if exact else f"rewrites a manifest that lists {name}", exact
                )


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


def _uses(code: str, path: str, text: str) -> int:
    """How often `text` holds `code` as code. Comments and strings count only for markers and imports."""
    name = re.sub(r"\([\w.…, ]*\)$", "", code)
    if name.strip(".") not in text and " " not in name:
        return 0
    if _MARKER.match(code):
        return "".join(text.split()).count("".join(code.split()))
    suffix = path.rpartition(".")[2].lower()
    imports = re.findall(
        rf"""(?m)^(?!\s*(?://|#)).{{0,200}}?(?:from |require\(|import[ (])["']{re.escape(name)}["'/]""", text
    )
    stream = " " + " ".join(token.replace(" ", "_") for token in tokens(suffix, text)) + " "
    wanted = re.escape(" ".join(tokens(suffix, name)))
    # `model.eval()` is not the built-in `eval`, but `unwrap` is only ever a method.
    is_builtin = name in ("eval", "exec", "print", "any", "require", "fetch", "requests", "moment")
    before = r"(?<! \.)(?<! def)" if is_builtin else ""
    after = r" (?:! )?\(" if name != code else r"(?= )(?! = [^=])"
    return len(imports) + len(re.findall(rf"{before} {wanted}{after}", stream))
