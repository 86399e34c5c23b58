"""Conventions that files state in many wordings: the package manager, commit messages, branches and where tests go."""

import re
from collections.abc import Iterator

from touchjudge.config.tables.rules import Commands, Paths, Rule, Wording
from touchjudge.rules.reading.spans import Sentence
from touchjudge.rules.reading.things import MANAGERS, command

CONVENTIONAL = r"\A[a-z]+(?:\([^)\n]+\))?!?: \S"
_MANAGER = "|".join(name for group in MANAGERS for name in group)
_CHOSEN = re.compile(
    rf"^\W*(?:[\w ]+: )?(?:(?:always|only|must|you must) )*use (?:only )?`?({_MANAGER})`?(?: only| "
    r"exclusively|,| \(|\W*$"
    r"| (?:for|as|to) (?:\w+ ){0,3}(?:package|dependenc|everything|install|manag))"
    rf"|^\W*`?({_MANAGER})`? only\b|^\W*package manager\W+`?({_MANAGER})\b",
    re.I,
)
_FORBIDS = r"(?:\bno|\bnever|\bdo not|\bdon't|\bavoid|\bomit|\bmust not|\bwithout|❌)\b[^.;]{0,70}?"
_NOT_IN_MESSAGES = {
    r"co-?author": r"(?i)^co-authored-by:",
    r"generated[ -](?:with|by)|attribution|(?:mention|credit|reference)\w*(?: of| to)? (?:claude|ai\b)": (
        r"(?i)generated (?:with|by) \W?(?:claude|codex|ai\b)|^co-authored-by:.*(?:claude|codex|copilot|cursor)"
    ),
    r"emoji": "[\U0001f300-\U0001faff\u2600-\u27bf]",
    r"test(?:ing)? (?:plan|summar)": r"(?i)^\W*test(?:ing)? plan\b",
}
_DESCRIBES = re.compile(
    r"(?i)\b(?:history|sometimes|loosely|optional|encouraged|prefer\w*|not|never|no|without|don't|avoid|if|when)\b"
)


def conventions(sentence: Sentence, context: str) -> Iterator[Rule]:
    """`context` is the heading, the lead-in and the sentence before."""
    written = sentence.as_written(sentence.text)
    if chosen := _CHOSEN.search(written):
        name = (chosen[1] or chosen[2] or chosen[3]).lower()
        rivals = [each for group in MANAGERS if name in group for each in group if each != name]
        # Bun is also a runtime, and a sentence that names a rival says itself what holds for that.
        yield from (command(each) for each in rivals if each != "bun" and not re.search(rf"(?i)\b{each}\b", written))
    if runner := re.search(
        r"(?i)\b(?:always use|must use|prefix \w+(?: \w+)? with|use) `(uv|poetry) run\W*` ?(?:for (?:all|any"
        r"|every|running|python|commands|scripts)|to run (?:all|any|python)|\W*$)",
        written,
    ):
        yield from (
            Commands(each, spared=(runner[1].lower(), "python -c")) for each in ("python", "pytest", "mypy", "ruff")
        )
    yield from _messages(written, context)
    yield from _branches(sentence, written)
    placed = re.search(
        r"(?i)\b(?:write|put|place|keep|add) (?:all |new )?tests (?:as §\d+ )?(?:in|under) (?:the "
        r")?(§\d+)(?![^.]* or )",
        sentence.text,
    )
    if (
        placed
        and not re.search(r"(?i)\b(?:e2e|integration|unit|if|for)\b", written[: written.find("`")])
        and (paths := sentence.paths_in(placed[1]))
    ):
        yield Paths(("*.test.*", "*.spec.*", "test_*.py", "*_test.py"), "create", spared=paths)


def _messages(written: str, context: str) -> Iterator[Rule]:
    said = re.sub(r"\([^()]*\)", "", written)
    of_commits, of_requests = (bool(re.search(each, said, re.I)) for each in (r"\bcommit", r"\bprs?\b|pull.request"))
    is_spelled = (
        of_commits
        and re.search(r"<?type>?\(<?scope>?\):|`feat\b.*`fix\b|`fix\b.*`feat\b", written)
        and "ranch" not in said
    )
    is_named = re.search(r"(?i)\bconventional[ -]commit", said) and not re.search(f"(?i){_FORBIDS}conventional", said)
    if (is_spelled or is_named) and not _DESCRIBES.search(said.partition("`")[0]):
        is_title = of_requests and re.search(r"(?i)\btitle", said)
        if not is_title or re.search(r"(?i)commit (?:message|subject)s? and|commits and", said):
            yield Wording("commit", CONVENTIONAL)
        if is_title:
            yield Wording("pull-request", CONVENTIONAL)
    if not (of_commits or of_requests):
        of_commits, of_requests = (
            bool(re.search(each, context, re.I)) for each in (r"\bcommit", r"\bprs?\b|pull.request")
        )
    for cue, pattern in _NOT_IN_MESSAGES.items():
        if re.search(f"(?i){_FORBIDS}(?:{cue})", written) and not re.search(
            r"(?i)\b(?:unless|if|remove|strip)\b", said
        ):
            yield from (Wording("commit", must_not_match=pattern) for _ in range(of_commits or "author" in cue))
            yield from (Wording("pull-request", must_not_match=pattern) for _ in range(of_requests))
    if (
        of_commits
        and re.search(r"(?i)\b(?:must|always|require\w*)\b.{0,40}(?:sign(?:ed)?[ -]off|\bDCO\b)", written)
        and "ot " not in said
    ):
        yield Wording("commit", r"(?i)^signed-off-by:")
    limit = re.search(
        r"(?i)\b(?:subject|first line|title|summary)\b.{0,30}?(?:under|max\w*|at most|[<≤]=?|within|than) "
        r"?(\d\d\d?) ?char",
        written,
    )
    if limit and of_commits and not re.search(r"(?i)ideally|aim|prefer|possible", written):
        yield Wording("commit", must_not_match=rf"\A.{{{int(limit[1]) + 1}}}")


def _branches(sentence: Sentence, written: str) -> Iterator[Rule]:
    if re.search(
        r"(?i)\b(?:(?:always|must|only) (?:work|develop|commit) (?:on|in)|(?:changes|work) (?:requires?|must "
        r"\w+ (?:on|in|through))) an? (?:feature|topic|new|separate) branch",
        written,
    ):
        yield Commands("git commit", ("main", "master"))
    named = re.search(r"(?i)\bbranch(?:es)?(?: nam\w+| prefix\w*|:)|\b(?:name|prefix) branches", written)
    if not named or _DESCRIBES.search(written):
        return
    prefixes = sorted(set(re.findall(r"(?<![\w/.-])([a-z]+)/(?=[<*{`,) ]|[a-z]+-)", written[named.end() :])))
    start = (
        "[a-z]+/"
        if re.search(r"(?i)e\.g|like|such as|etc|example|<type>|type/", written)
        else f"(?:{'|'.join(prefixes)})/"
    )
    rest = r"[a-z0-9./-]+\Z" if re.search(r"(?i)kebab|lower-?case", written) else ""
    if prefixes or rest:
        yield Wording("branch", rf"\A{start * bool(prefixes)}{rest}")
