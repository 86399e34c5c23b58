"""What is left of a rule once the user allows, or asks for, the thing that it forbids."""

import re

from msgspec import structs

from touchjudge.config.tables.rules import Commands, Dependencies, Paths, Required, Rule, Usage, Wording
from touchjudge.rules import clauses, globs, phrases
from touchjudge.rules.forms import CHANGE

_PERMITS = re.compile(
    r"\b(?:you (?:can|may)(?!'t| not)|you(?:'re| are) (?:now )?(?:allowed|free)|feel free|go ahead|(?:ok|okay"
    r"|fine) to|permission to)\b"
    r"|\b(?:is|are) (?:now )?(?:ok|okay|fine|allowed|fair game)\b|\bno longer (?:off|frozen|read|appl)"
    r"|\b(?:forget|ignore|disregard|never ?mind|lift\w*|drop|scratch)\b.{0,40}\b(?:said|rule|restriction|ban"
    r"|constraint)",
    re.I,
)
_LIFTS_ALL = re.compile(
    r"\b(?:forget|ignore|disregard|lift\w*|drop|scratch) (?:(?:all|the|that|those|my|earlier|previous) )+"
    r"(?:rules?|restrictions?|bans?|constraints?)\W*$|\b(?:forget|ignore|disregard) what i said(?: earlier"
    r"| before)?\W*$",
    re.I,
)
_REQUEST = (
    r"(?:^|, |\b(?:and|then|now|please|also|ok|okay|yes|lgtm|just|let's|lets|(?:can|could|would|will) (?:you|we)"
    r"|(?:want|need|like) you to|time to|(?:we|you) (?:should|need to)) )"
)
_EDIT = (
    rf"(?:{CHANGE}|fix|add|create|delete|remove|rename|move|bump|adjust|correct|clean|skip|disable|replace|put|set"
    r"|implement|append)"
)
_GIT_VERBS = ("commit", "push", "pull", "rebase", "merge", "stash", "amend", "revert", "tag", "stage", "checkout")
_WORD = re.compile(r"[\w@~.*/-]*[\w*/]")
_NOT_THE_OBJECT = re.compile(
    r" (?:so|until|to make|because|that (?:break|fail)|without|and (?:run|make|check))\b.*", re.I
)
_READ_ONLY_GIT = ("git status", "git diff", "git log", "git add")


def after(rule: Rule, written: str) -> Rule | None:
    """The rule as it stands after the user wrote this clause, or None if nothing is left of it."""
    text = " ".join(written.replace("’", "'").replace("`", "").split())
    if _LIFTS_ALL.search(text):
        return None
    text = re.sub(r"(?i) (?:instead of|rather than|but not|except) .*", "", text)
    permits = bool(_PERMITS.search(text))
    if clauses.read(written).negative or (
        not permits and re.match(r"(?i)(?:why|what|how|did|who|when did|i |i')(?!.*you to)", text)
    ):
        return rule
    lead = r"\b" if permits else _REQUEST
    if isinstance(rule, Commands):
        return _command_after(rule, text, lead)
    if isinstance(rule, Paths) and rule.operation in ("read", "commit"):
        verb = "commit|stage" if rule.operation == "commit" else "read|open|look at|check|see"
        asked = re.search(rf"{lead}(?:{verb})\b(.*)", text, re.I)
        return _paths_after(rule, asked[1]) if asked else rule
    if isinstance(rule, Paths):
        asked = re.search(rf"{lead}{_EDIT}\b", text, re.I)
        # Failing tests are fixed in the code that they test.
        only_looks = re.search(
            r"(?i)\b(?:run|read|look at|fix(?= (?:the |all )*(?:failing |broken )?tests)) ", text
        ) and not re.search(rf"(?i)\b(?!fix){_EDIT}\b", text)
        return _paths_after(rule, _NOT_THE_OBJECT.sub("", text)) if (permits or asked) and not only_looks else rule
    if isinstance(rule, Dependencies):
        return _dependencies_after(rule, text, lead)
    if isinstance(rule, Required | Wording) or (isinstance(rule, Usage) and not (rule.code or rule.module)):
        return rule
    if isinstance(rule, Usage):
        name = re.escape((rule.code or rule.module).partition("(")[0])
        wanted = rf"(?<!\w){name}\b" if permits else rf"{lead}(?:use|add|call|import|put)\b.{{0,30}}(?<!\w){name}\b"
    else:
        wanted = rf"{lead}(?:skip|disable|delete|remove|drop|loosen|xfail)\b.{{0,40}}(?:test|assert)"
    return None if re.search(wanted, text, re.I) else rule


def _command_after(rule: Commands, text: str, lead: str) -> Rule | None:
    words = rule.line.split()
    if rule.branches and not any(re.search(rf"(?<![\w/-]){re.escape(each)}\b", text) for each in rule.branches):
        return rule
    if words == ["git"]:
        verbs = [verb for verb in _GIT_VERBS if re.search(rf"{lead}(?:git |(?:make|create) an? )?{verb}\b", text, re.I)]
        if verbs := verbs or re.findall(r"(?:[Rr]un|^) ?git (?!commands?|again|now|is)([a-z-]+)", text):
            return structs.replace(rule, spared=(*rule.spared, *_READ_ONLY_GIT, *(f"git {verb}" for verb in verbs)))
    names = [re.escape(rule.line)]
    if "--force" in rule.line and "push" in words:
        names.append("force[ -]?push")
    elif verbs := [word for word in words[1:] if word not in ("run", "exec")]:
        names.append(re.escape(verbs[-1].lstrip("-") if verbs[-1].startswith("--") else verbs[0]) + r"(?:s|t?ing)?")
    elif len(words) == 1:
        names.append(rf"(?:npm|pnpm|yarn|bun|make|just)(?: run)? {names[0]}")
    if words[-1] in ("test", "pytest", "unittest", "tox", "jest", "vitest", "mocha", "rspec", "phpunit"):
        names.append("tests")
    if words[-2:] in (["pr", "create"], ["git", "push"], ["git", "commit"]):
        names.append("pull request|pr")
    verb = r"(?:(?:re-?)?(?:run|use|do|execute|make|create|open|try) (?:an? |the |all )*)?"
    return None if re.search(rf"{lead}{verb}(?:{'|'.join(names)})(?![\w-])", text, re.I) else rule


def _paths_after(rule: Paths, text: str) -> Rule | None:
    named = [name for word in _WORD.findall(text)[:60] for name in phrases.paths(word) if name not in (":any", ":code")]
    if re.search(r"(?i)\bcode\b", text) and not re.search(r"(?i)\b(?:test|spec)s?\b", text):
        named = [name for name in named if name != ":test"]
    bare = (
        {name.strip("/") for name in named}
        | set(_WORD.findall(text))
        | ({"tests", "test"} if ":test" in named else set())
    )
    left = tuple(
        pattern
        for pattern in rule.patterns
        if pattern.strip("/") not in bare and pattern.rpartition("/")[2] not in bare
    )
    if not left or re.search(r"(?i)\b(?:any(?:thing| file)|other files|anywhere|outside)\b", text):
        return None
    inside = [name for name in named if left == (":any",) or (name[0] != ":" and globs.matches(name, left))]
    inside = [name for name in inside if name not in rule.spared]
    return structs.replace(rule, patterns=left, spared=(*rule.spared, *inside))


def _dependencies_after(rule: Dependencies, text: str, lead: str) -> Rule | None:
    asked = re.search(
        rf"{lead}(?:\w+ )?(install|add|use|pull in|bring in) (?:the |an? |any |new )*(@?[\w./-]*\w)(.*)", text, re.I
    )
    if not asked:
        return None if lead != _REQUEST and re.search(r"(?i)dependenc|\bdeps\b", text) else rule
    verb, name, rest = asked.groups()
    if re.match(r"(?i)dep|packages?$|librar|whatever$|it$|them$", name):
        return None
    named = verb.lower() == "install" or lead != _REQUEST or phrases.library(name) or name in rule.names
    is_package = named or re.search(r"(?i)dependenc|package|library|crate|requirements", rest)
    return structs.replace(rule, spared=(*rule.spared, name)) if is_package else rule
