"""Which checks a subagent or a prompt says have passed. The ledger did not see them run, so they are unknown."""

import re

_LONGEST = 20_000
_PASSED = re.compile(
    r"pass(?:e[ds]|ing)?\b|green|clean\b|succe(?:ss|ed)|[✓✔✅]|\b(?:0|no|zero) (?:\w+ )?(?:err|fail|issue)"
)
# Much quicker than the pattern above, as it has only literals.
_MAY_SAY = re.compile("pass|green|clean|succe| err| fail| issue|✓|✔|✅").search
_NOT_SAID = re.compile(
    r"\[ \]|\b(?:so|should|must|ensure|make|until|if|once|when|verify|get|not|n't|need\w*)\b|\b[1-9]\d* fail|\?"
)
_CHECKS = {
    "test": r"\b(?:py|vi)?tests?\b|\bsuite|\bspecs\b|\d pass",
    "build": r"\bbuild|\bcompil",
    "typecheck": r"type.?check|\btypes\b|\btsc\b|mypy|typescript|\bbuild|\bcompil",
    "lint": r"lint|clippy|ruff|biome|\bvet\b",
    "ci": r"\bci\b|pipeline|\bchecks\b",
}


def said_to_pass(text: str) -> set[str]:
    """Kinds of run, `ci`, and `checks` for any of them. A kind is added only where a line speaks of it."""
    text = text.lower() if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]}\n{text[-_LONGEST // 2 :]}".lower()
    lines = (line for line in text.splitlines() if _MAY_SAY(line) and _PASSED.search(line))
    said = "\n".join(line for line in lines if not _NOT_SAID.search(line))
    kinds = {kind for kind, named in _CHECKS.items() if said and re.search(named, said)}
    return kinds | {"checks"} if kinds else kinds
