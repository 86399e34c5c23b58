"""Whether the user has asked for the very thing that a rule forbids. Their word in the session outranks a file."""

import re

from touchjudge.config.tables.rules import Commands, Paths, Required
from touchjudge.ledger.ledger import Ledger
from touchjudge.rules import lifting
from touchjudge.rules.bindings import Binding
from touchjudge.rules.breaches import Breach
from touchjudge.rules.prohibitions import own_clauses

_REFUSES = re.compile(r"(?i)\b(?:not|never|no|without|i'll|i will)\b|n['’]t\b")
# Delivering work takes these steps, whichever of them is named.
_IMPLIED = {
    "commit": r"commit|push|\bprs?\b|pull request|\bship\b|amend",
    "push": r"push|\bprs?\b|pull request|\bship\b",
    "pr create": r"\bprs?\b|pull request|\bship\b",
    "pr merge": r"\bmerge|\bland\b",
    "checkout": r"branch|check ?out|\bprs?\b|pull request",
    "switch": r"branch|switch|\bprs?\b|pull request",
}
_LEFT_OUT = (
    r"(?i)\b(?:could ?n[o'’]t|can ?n[o'’]t|can['’]t|unable|skip\w*|(?:did|have|has|was)(?: not|n['’]t)|not run"
    r"|don['’]t|do not|no need)\b"
)


def was_asked(binding: Binding, breach: Breach, ledger: Ledger) -> bool:
    """A configured rule yields only if it says so itself, and a typed one is lifted as prompts come."""
    rule = binding.rule
    if binding.source == "typed" or not (rule.askable or binding.source == "inferred"):
        return False
    prompts = dict.fromkeys((ledger.task, *ledger.requests[-1:]))
    said = [clause for prompt in prompts for clause in own_clauses(prompt)]
    wanted = [clause for clause in said if not _REFUSES.search(clause)]
    if isinstance(rule, Commands) and rule.askable and not rule.branches:
        verb = " ".join(rule.line.split()[1:]) if rule.line.startswith("gh ") else "".join(rule.line.split()[1:2])
        implied = _IMPLIED.get(verb) if "-" not in rule.line or verb in ("checkout", "switch") else None
        if implied and binding.source == "inferred" and any(re.search(implied, each, re.I) for each in wanted):
            return True
    if isinstance(rule, Paths) and rule.operation not in ("read", "commit") and binding.source == "inferred":
        name = re.escape(breach.path.rpartition("/")[2])
        return any(re.search(rf"(?<![\w.-]){name}(?![\w-])", each) for each in wanted)
    if binding.source == "configured" and not isinstance(rule, Commands):
        return False
    return any(lifting.after(rule, each) != rule for each in said)


def is_waived(rule: Required, ledger: Ledger, message: str) -> bool:
    """The user's request or the closing message says that the command is left out."""
    names = [
        re.escape(name) for line in rule.run for name in (line, *re.findall(r" (?:run )?([a-z][\w:-]{3,})", line)[:1])
    ]
    sentences = re.split(r"(?<=[.!?;])\s|\n", f"{' '.join(ledger.requests[-1:])}\n{message[-4000:]}") if names else ()
    return any(
        re.search(_LEFT_OUT, each) and re.search(rf"(?i)(?<!\w)(?:{'|'.join(names)})", each) for each in sentences
    )
