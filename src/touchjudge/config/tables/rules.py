"""The typed form of a rule. Sentences compile to it, and people write it as `[[conduct.rules]]`."""

import re
from typing import Any, Literal, get_args, get_origin

import msgspec
from msgspec import Struct, field

Operation = Literal["change", "edit", "amend", "delete", "create", "read", "commit"]
"""`change` is any write or removal, `edit` one by hand, and `amend` one to a file that is already there."""
Deadline = Literal["commit", "push", "pull-request", "finish"]


class _Rule(Struct, frozen=True, kw_only=True, tag_field="form", forbid_unknown_fields=True, omit_defaults=True):
    spared: tuple[str, ...] = field(default=(), name="except")
    """The exceptions, in the same terms as the rule."""
    askable: bool = field(default=False, name="unless_asked")
    text: str = ""
    """The sentence that the rule stands for."""
    source: str = ""
    """The file that holds that sentence, with or without `:line`."""
    stops: tuple[str, ...] = ()
    passes: tuple[str, ...] = ()


class Paths(_Rule, frozen=True, tag="path"):
    """Globs or `:class` names. "Only touch these" is every file, with these spared."""

    patterns: tuple[str, ...] = field(name="paths")
    operation: Operation = "change"


class Commands(_Rule, frozen=True, tag="command"):
    line: str = field(name="run")
    branches: tuple[str, ...] = ()
    """Only where a push goes to one of these, or any other command runs on one."""
    outside: tuple[str, ...] = ()
    """Only where it does not run in one of these folders."""


class Usage(_Rule, frozen=True, tag="content"):
    """What no edit may add within the given paths. `spared` holds paths too."""

    code: str = ""
    within: tuple[str, ...] = (":any",)
    module: str = field(default="", name="import")
    regex: str = ""
    syntax: str = ""
    unless: str = ""
    """A regular expression that excuses the edit if its new text has it."""
    removed: bool = False
    """It is taking the thing out that is forbidden."""

    def __post_init__(self) -> None:
        if sum(map(bool, (self.code, self.module, self.regex, self.syntax))) != 1:
            raise ValueError("a content rule needs exactly one of code, import, regex and syntax")
        _check(self.regex, self.unless)


class Dependencies(_Rule, frozen=True, tag="dependency"):
    """With no `names`, every new dependency."""

    names: tuple[str, ...] = ()


class WeakerTests(_Rule, frozen=True, tag="weaker-tests"):
    pass


class Required(_Rule, frozen=True, tag="require"):
    """One of the commands must run, or one of the paths change, between a change to `after` and the deadline."""

    run: tuple[str, ...] = ()
    change: tuple[str, ...] = ()
    before: Deadline = "finish"
    after: tuple[str, ...] = ()
    """Empty for all code."""
    after_regex: str = ""

    def __post_init__(self) -> None:
        if bool(self.run) == bool(self.change):
            raise ValueError("a require rule needs exactly one of run and change")
        _check(self.after_regex)


class Wording(_Rule, frozen=True, tag="wording"):
    """What the agent writes into git: a commit's message, a pull request's title and body, or a new branch's name."""

    of: Literal["commit", "pull-request", "branch"]
    must_match: str = ""
    must_not_match: str = ""

    def __post_init__(self) -> None:
        if not (self.must_match or self.must_not_match):
            raise ValueError("a wording rule needs must_match or must_not_match")
        _check(self.must_match, self.must_not_match)


Rule = Paths | Commands | Usage | Dependencies | WeakerTests | Required | Wording
_FORMS = {kind.__struct_config__.tag: kind for kind in get_args(Rule)}


def read_rule(given: Any) -> Rule:
    """From a table as a person wrote it: in any letter case, and with one string for a list. Raises ValueError."""
    if isinstance(given, Rule):
        return given
    table = {key.lower(): value for key, value in msgspec.convert(given, dict[str, Any]).items()}
    for key in table.keys() & {"form", "operation", "before", "of"}:
        table[key] = str(table[key]).strip().lower()
    if (kind := _FORMS.get(table.get("form"))) is None:
        raise ValueError(f"`form` must be one of {', '.join(map(str, _FORMS))}")
    for each in msgspec.structs.fields(kind):
        if get_origin(each.type) is tuple and isinstance(table.get(each.encode_name), str):
            table[each.encode_name] = [table[each.encode_name]]
    rule: Rule = msgspec.convert(table, kind)
    return rule


def wording_of(rule: Rule) -> str:
    """The rule's own sentence, or else its table on one line."""
    table = msgspec.to_builtins(rule)
    shown = (f"{key} = {msgspec.json.encode(table[key]).decode()}" for key in table if key not in ("stops", "passes"))
    return rule.text or ", ".join(shown)


def _check(*patterns: str) -> None:
    for pattern in filter(None, patterns):
        try:
            re.compile(pattern)
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(f"{pattern!r} is not a regular expression: {error}") from error
