"""Comments that narrate an edit, repeat the next line, or stand in for code."""

import re
from collections.abc import Iterator

from touchjudge.checks.style.comments import Comment, is_prose

_NARRATES = re.compile(
    r"(?:NEW|ADDED|UPDATED|CHANGED|MODIFIED|FIXED|REMOVED)(?::| -|$)|(?:Added|Updated|Changed|Modified|Fixed|Removed):"
    r"|(?:Added|Removed|Replaced|Refactored|Switched|Reverted) (?:the|this|a|an|unused|old|missing|support)\b"
    r"|(?:Changed|Updated|Modified|Refactored|Switched|Renamed) (?:from \S+ to|to (?:use|handle|support|match))\b"
    r"|Now (?:also |correctly |properly )?(?:uses|handles|supports|returns|includes|accepts)\b"
    r"|(?:Add|Change|Update) this line\b|.{0,80}\b(?i:as you (?:requested|asked)|per (?:your|the user's) request)"
)
_ELIDES = re.compile(
    r"(?i)(?:\.\.\.|…) ?\(?(?:the )?(?:existing|rest of|remaining|previous|unchanged)\b"
    r"|\(?(?:the )?rest of (?:the )?\w+ (?:remains|stays|is|unchanged)(?: the same| unchanged|\W*$)"
)
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\x00-\x7f]+")
# What a comment adds when it reads a statement aloud.
_EMPTY_WORDS = frozenset(
    "a an the to of for from in into with and all new our it call get set create define initialize init make "
    "function method variable instance object value".split()
)
_READ_ALOUD = {
    "+=": "increment increase add by one",
    "++": "increment by one",
    "for ": "loop iterate over through each",
}
_OPENS_WITH_VERB = re.compile(
    r"(?i)(?:get|set|call|create|return|import|init|initialize|increment|define|add|update|delete|remove|load|save"
    r"|parse|validate|loop|iterate|print|log|send|fetch|close|open|start|stop|clear|reset|build|calculate|compute) "
)


def find(comments: list[Comment], lines: list[str]) -> Iterator[tuple[str, range, int]]:
    commented = {comment.line for comment in comments if comment.alone}
    for comment in comments:
        text, line = comment.text.strip(), comment.line
        if not comment.remark or (comment.alone and line - 1 in commented):
            continue
        place = (range(line, line + 1), comment.column + 1)
        if _ELIDES.match(text):
            yield "elided-code", *place
        elif _NARRATES.match(text):
            yield "narrating-comment", *place
        elif comment.alone and line + 1 not in commented and line < len(lines) and _restates(text, lines[line]):
            yield "restating-comment", *place


def _restates(comment: str, code: str) -> bool:
    if not (_OPENS_WITH_VERB.match(comment) and is_prose(comment)) or len(code) > 200:
        return False
    said = _stems(comment) - _EMPTY_WORDS
    spoken = " ".join(words for sign, words in _READ_ALOUD.items() if sign in code)
    return bool(said) and said <= _stems(f"{code} {spoken}")


def _stems(text: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in _WORDS.findall(text)}
