"""JSON with comments. A change is made in the text itself, so that every comment stays where it was."""

import json
import re
from typing import Any, NamedTuple

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"?|(//[^\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    """Where an entry of an object or a list starts, where its value starts, and where both end."""

    start: int
    value: int
    end: int


def without_comments(text: str) -> str:
    """Everything else keeps its place, so an error's line and column hold for the file."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0], text)


def rewritten(text: str, document: Any, indent: str) -> str:
    """`text`, changed no more than it takes to hold `document`."""
    plain = without_comments(text)
    return _changed(text, len(plain) - len(plain.lstrip()), document, indent, 0)


def _changed(text: str, at: int, new: Any, indent: str, depth: int) -> str:
    """Make the value that starts at `at` into `new`. It works from the back, so that earlier places hold."""
    plain = without_comments(text)
    old, end = _DECODER.raw_decode(plain, at)
    if old == new:
        return text
    if isinstance(old, dict) and isinstance(new, dict):
        members = _members(plain, at)
        keys = [_DECODER.raw_decode(plain, member.start)[0] for member in members]
        kept = {index: new[key] for index, key in enumerate(keys) if key in new}
        added = [(f"{json.dumps(key, ensure_ascii=False)}: ", new[key]) for key in new if key not in old]
    elif isinstance(old, list) and isinstance(new, list):
        members, kept = _members(plain, at), _paired(old, new)
        added = [("", value) for value in new[len(kept) :]]
    else:
        return text[:at] + _comments_in(text[at:end]) + _written(new, indent, depth) + text[end:]
    for index, member in reversed(list(enumerate(members))):
        text = _changed(text, member.value, kept[index], indent, depth + 1) if index in kept else _cut(text, at, index)
    for label, value in added:
        text = _appended(text, at, label + _written(value, indent, depth + 1), indent, depth)
    return text


def _paired(old: list[Any], new: list[Any]) -> dict[int, Any]:
    """The new value for each old entry that stays. If the list shrinks, those that changed are the ones to go."""
    kept: dict[int, Any] = {}
    for index, value in enumerate(old):
        if len(kept) < len(new) and (value == new[len(kept)] or len(old) - index <= len(new) - len(kept)):
            kept[index] = new[len(kept)]
    return kept


def _members(plain: str, at: int) -> list[_Member]:
    members: list[_Member] = []
    start = _next(plain, at + 1)
    while plain[start] not in "]}":
        value = _next(plain, _DECODER.raw_decode(plain, start)[1]) if plain[at] == "{" else start
        members.append(_Member(start, value, _DECODER.raw_decode(plain, value)[1]))
        start = _next(plain, members[-1].end)
    return members


def _next(plain: str, at: int) -> int:
    return found.end() if (found := _BETWEEN.match(plain, at)) else at


def _appended(text: str, at: int, entry: str, indent: str, depth: int) -> str:
    plain = without_comments(text)
    closing = _DECODER.raw_decode(plain, at)[1] - 1
    last_value, last_word = len(plain[:closing].rstrip()), len(text[:closing].rstrip())
    if last_word == at + 1:
        return f"{text[:last_word]}\n{indent * (depth + 1)}{entry}\n{indent * depth}{text[closing:]}"
    comma = "," if last_value > at + 1 else ""
    return f"{text[:last_value]}{comma}{text[last_value:last_word]}\n{indent * (depth + 1)}{entry}{text[last_word:]}"


def _cut(text: str, at: int, index: int) -> str:
    plain = without_comments(text)
    members = _members(plain, at)
    start, _, end = members[index]
    if len(members) > 1:
        comma = plain.index(",", members[min(index, len(members) - 2)].end)
        text = text[:comma] + text[comma + 1 :]
        start, end = (start - 1, end - 1) if comma < start else (start, end)
    before, comments, after = text[:start], _comments_in(text[start:end]), text[end:]
    if not comments and len(before.rstrip()) == at + 1 and after.lstrip()[0] in "]}":
        return before.rstrip() + after.lstrip()
    # The line break before the entry may be what ends a comment.
    ends_comment = "//" in before.rstrip().rpartition("\n")[2] and not after.startswith("\n")
    return (before if comments or ends_comment else before.rstrip()) + comments + after


def _comments_in(text: str) -> str:
    return "".join(f"{comment}\n" for comment in _STRING_OR_COMMENT.findall(text) if comment)


def _written(value: Any, indent: str, depth: int) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\n" + indent * depth)
