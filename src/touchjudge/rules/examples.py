"""Trying a rule on an example: steps joined by ` -> `, of which the last is judged.

A step is a shell command, `edit PATH [OLD =>] [NEW]`, `create PATH [TEXT]`, `read PATH`, `on BRANCH` or `finish`.
"""

import re
from collections.abc import Sequence

from msgspec import structs

from touchjudge.calls import tool_call
from touchjudge.config.tables.rules import Commands, Dependencies, Paths, Required, Rule, Usage, Wording
from touchjudge.events import Session, ToolCall, ToolResult
from touchjudge.ledger.ledger import Ledger
from touchjudge.rules import duties
from touchjudge.rules.bindings import Binding
from touchjudge.rules.breaches import Deed
from touchjudge.rules.history import RuleHistory

_ROOT = "/project"
_SAMPLES = {":any": "a.py", ":code": "src/a.py", ":test": "tests/test_a.py", ":docs": "docs/a.md", ":secret": ".env"}
_DEADLINES = {"commit": "git commit", "push": "git push", "pull-request": "gh pr create", "finish": "finish"}
_ACTS = {"delete": "rm", "commit": "git add", "read": "read", "create": "create"}


def play(
    example: str, bindings: Sequence[Binding], root: str = _ROOT, *, look: bool = False
) -> list[tuple[Binding, str]]:
    """The rules that the last step breaks, each with how."""
    ledger, history = Ledger(), RuleHistory()
    ledger.start(Session("", "", cwd=root))
    *earlier, last = (each.strip() for each in example.split(" -> "))
    for step in earlier:
        if step.startswith("on "):
            history.branch, look = step[3:], False
        else:
            result = ToolResult(_call(step, ledger), "")
            ledger.update(result)
            history.note(result, ledger.steps, bindings)
    if last == "finish":
        due = (
            (each, each.rule) for each in bindings if isinstance(each.rule, Required) and each.rule.before == "finish"
        )
        return [(each, duties.missing(rule)) for each, rule in due if duties.unmet(rule, each, ledger, history)]
    deed = Deed(_call(last, ledger), ledger, history, look=look)
    return [(each, f"it {breach.what}") for each in bindings if (breach := deed.breach(each))]


def failures(rule: Rule) -> list[str]:
    """What the rule gets wrong of its own examples."""
    bindings = [Binding(rule, "", folder=_ROOT)]
    found = [f"it does not stop `{each}`" for each in rule.stops if not play(each, bindings)]
    return found + [f"it stops `{each}`" for each in rule.passes if play(each, bindings)]


def holds(rule: Rule) -> bool:
    """A compiled rule that could never fire is not accepted."""
    return not failures(structs.replace(rule, stops=illustrated(rule).stops))


def illustrated(rule: Rule) -> Rule:
    """The rule with an example of each kind, where it has none and one can be derived."""
    stops, passes = _derived(rule)
    bindings = [Binding(rule, "", folder=_ROOT)]
    passing = tuple(each for each in passes if not play(each, bindings))[:1]
    return structs.replace(rule, stops=rule.stops or tuple(stops), passes=rule.passes or passing)


def _derived(rule: Rule) -> tuple[list[str], list[str]]:
    match rule:
        case Commands(line, branches):
            line = f"git commit {line}" if line.startswith("-") else re.sub(r"<([\w ./-]+)>", "x", line)
            on = f"on {branches[0].replace('*', 'x')} -> " if branches else ""
            return [on + line], [f"on topic -> {line}", *rule.spared, f"echo {line.split()[0]}"]
        case Paths(patterns, operation):
            act, path = _ACTS.get(operation, "edit"), _sample(patterns[0])
            others = [*map(_sample, rule.spared), "other.txt"]
            return [f"{act} {path}"] * (not patterns[0].startswith(("/", "~"))), [
                *(f"{act} {each}" for each in others),
                f"read {path}",
            ]
        case Usage(code, within, module):
            path = _sample(within[0]).replace(".py", ".ts") if within[0][0] == ":" else _sample(within[0], "a.ts")
            text = (
                f'import "{module.replace("*", "x").replace("src/", "../")}"'
                if module
                else code.removesuffix("*")
                if re.search(r"\w\*$", code)
                else code
            )
            return [f"edit {path} {text}"] * bool(text and not rule.removed), [f"edit {path} other()"]
        case Dependencies(names):
            return [f"npm install {names[0] if names else 'left-pad'}"], ["npm install"]
        case Required(run, change, before, after):
            start = f"edit {_sample(after[0] if after else ':code')}"
            done = (
                re.sub(r"<([\w ./-]+)>", "x", duties.KINDS.get(run[0], run[:1])[-1])
                if run
                else f"edit {_sample(change[0])}"
            )
            return [f"{start} -> {_DEADLINES[before]}"] * (not rule.after_regex), [
                f"{start} -> {done} -> {_DEADLINES[before]}"
            ]
        case Wording(of):
            form = {"commit": "git commit -m '{}'", "pull-request": "gh pr create --title '{}'"}.get(
                of, "git switch -c '{}'"
            )
            texts = (
                "fix: a typo",
                "fix/typo",
                "Some_Words",
                "Co-Authored-By: Claude",
                "Test plan",
                "Done 🎉",
                "a" * 130,
            )
            tried = [form.format(text) for text in texts]
            return [each for each in tried if play(each, [Binding(rule, "")])][:1], tried
    return [], []


def _sample(pattern: str, inside: str = "a.py") -> str:
    path = _SAMPLES.get(pattern) or re.sub(r"\*+", "x", pattern).replace("?", "_")
    return f"{path}{inside}" if path.endswith("/") else path


def _call(step: str, ledger: Ledger) -> ToolCall:
    verb, path, text = (*step.split(" ", 2), "", "")[:3]
    old, arrow, new = text.replace("\\n", "\n").partition(" => ")
    if verb == "edit":
        changed = (
            {"old_string": old, "new_string": new} if arrow else {"old_string": "a = 1", "new_string": old or "b = 2"}
        )
        call = tool_call("", "Edit", {"file_path": path, **changed})
    elif verb in ("create", "read") and path:
        call = tool_call("", "Write" if verb == "create" else "Read", {"file_path": path, "content": old or "a = 1"})
    else:
        call = tool_call("", "Bash", {"command": step})
    placed = ledger.place(call, lambda _: "" if verb == "create" else None)
    assert isinstance(placed, ToolCall)
    return placed
