"""What a git or gh command does, as far as rules ask."""

import re
from collections.abc import Iterator, Sequence

from touchjudge.ledger import worktree
from touchjudge.ledger.shell import Command

_BEFORE_VERB = ("-C", "-c", "--git-dir", "--work-tree", "-R", "--repo")
_TAKES_VALUE = re.compile(r"-[a-z]*[mFo]|--(?:message|file|author|date|trailer|push-option|repo)")
_HEREDOC = re.compile(r"""(?s)\$\(\s*cat\s*<<-?\s*['"]?(\w+)['"]?[ \t]*\n(.*?)\n\s*\1\s*\)""")
_MADE_BY_GIT = re.compile(r"(?:Merge|Revert) |(?:fixup|squash|amend)! ")
_BRANCH_OPTIONS = {"checkout": ("-b", "-B"), "switch": ("-c", "-C", "--create"), "worktree": ("-b", "-B")}


def split(command: Command) -> tuple[str, tuple[str, ...]]:
    """The verb, and the words after it."""
    words, at = command.arguments if command.program in ("git", "gh") else (), 0
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in _BEFORE_VERB else 1
    return (words[at], words[at + 1 :]) if at < len(words) else ("", ())


def verb_of(command: Command) -> str:
    return split(command)[0]


def deadline_of(command: Command) -> str:
    verb, words = split(command)
    if not {"--dry-run", "--help", "--delete"}.isdisjoint(words):
        return ""
    if command.program == "gh":
        return "pull-request" if (verb, *words[:1]) == ("pr", "create") else ""
    return verb if verb in ("commit", "push") else ""


def new_branch(command: Command) -> str:
    verb, words = split(command)
    if command.program == "git" and verb == "branch":
        return words[0] if words and not any(word.startswith("-") for word in words) else ""
    return next(_values(words, _BRANCH_OPTIONS.get(verb, ())), "")


def branch_after(branch: str, commands: Sequence[Command]) -> str:
    """Empty if it cannot be told."""
    for command in commands:
        verb, words = split(command)
        if verb in ("checkout", "switch") and "--" not in words:
            named = new_branch(command) or " ".join(_operands(words))
            branch = named if re.fullmatch(r"\w[\w/.+-]*", named) and not re.search(r"\.[a-z]+$", named) else ""
        elif (verb, *words[:1]) in (("pr", "checkout"), ("worktree", "add")):
            branch = ""
    return branch


def targets(command: Command, current: str) -> list[str]:
    """The branches that a push goes to. For any other command, the one that it runs on."""
    verb, words = split(command)
    if verb != "push":
        return [current]
    if not {"--all", "--mirror", "--branches"}.isdisjoint(words):
        return ["*"]
    named = [each.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for each in _operands(words)[1:]]
    return [current if each in ("HEAD", "@") else each for each in named] or [current] * ("--tags" not in words)


def wording(command: Command, of: str) -> str:
    """A commit's message, a pull request's title and body, or a branch's name. Empty if the call does not show it."""
    verb, words = split(command)
    if of == "branch":
        parts = [new_branch(command)]
    elif of == "pull-request" and (verb, *words[:1]) == ("pr", "create"):
        parts = [*_values(words, ("-t", "--title")), *_values(words, ("-b", "--body")), command.stdin]
    elif of == verb == "commit":
        parts = [*_values(words, ("-m", "-am", "-sm", "-qm", "--message")), command.stdin]
        signs = any(re.fullmatch(r"-[aq]*s[am]*|--signoff", word) for word in words)
        parts += [*_values(words, ("--trailer",)), "Signed-off-by:" * signs] if any(parts) else []
    else:
        return ""
    text = "\n\n".join(_HEREDOC.sub(r"\2", part).strip() for part in parts if part)
    return "" if text.startswith(("$", "`")) or _MADE_BY_GIT.match(text) else text


def staged_by(command: Command, *, look: bool) -> list[str]:
    """The files that the command stages or commits. Only a look at the checkout shows those that it does not name."""
    verb, words = split(command)
    if command.program != "git" or verb not in ("add", "commit") or "--dry-run" in words:
        return []
    named = [command.resolve(word) for word in _operands(words)]
    if not (look and (root := (worktree.git(command.directory, "rev-parse", "--show-toplevel") or "").strip())):
        return named
    if verb == "commit":
        listed = worktree.git(root, "diff-index", "--cached", "--name-only", "--diff-filter=d", "-z", "HEAD") or ""
        named += [f"{root}/{name}" for name in listed.split("\0") if name]
        if not any(re.fullmatch(r"-a[ms]*|--all", word) for word in words):
            return named
    tops = tuple(f"{each}/" for each in named) if verb == "add" and named else (f"{root}/",)
    tracked_only = verb == "commit" or not {"-u", "--update"}.isdisjoint(words)
    _, files = worktree.status(root, 0.5) or ("", {})
    changed = (f"{root}/{name}" for name, tracked in files.items() if tracked or not tracked_only)
    return [*named, *(path for path in changed if path.startswith(tops) and worktree.changed_at(path))]


def _operands(words: Sequence[str]) -> list[str]:
    pairs = zip(("", *words), words, strict=False)
    return [word for last, word in pairs if not word.startswith("-") and not _TAKES_VALUE.fullmatch(last)]


def _values(words: Sequence[str], options: Sequence[str]) -> Iterator[str]:
    for last, word in zip(("", *words), words, strict=False):
        name, equals, value = word.partition("=")
        if last in options:
            yield word
        elif equals and name in options:
            yield value
