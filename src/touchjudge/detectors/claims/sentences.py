"""Splitting a Markdown message into sentences, and a sentence into clauses of plain, lower-case words."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from touchjudge.detectors.claims.model import tells_something
from touchjudge.detectors.claims.wording import says

MAX_MESSAGE = 24_000
MAX_SENTENCE = 1000
_LONGEST_LABEL = 5

_MARKER = re.compile(r"(?:#{1,6}|[-*+•]|\d{1,3}[.)])\s+")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\**\s+|(?<=[。！？])")
_TURN = re.compile(
    r"[;；，、]|,(?= (?:want me|shall i|should i)\b)"
    r"|,? (?:(?<!all )but|however|(?:al)?though|whereas|pero|mais|aber|но)\b"
)
_JOINT = re.compile(r"( ?— ?| [–-]-? |, (?:and|so) | and (?=(?:the|it|all|every\w*|i|no\w*|we)\b))")
_SPAN = re.compile(r"`([^`]{1,300})`")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,400}\)|https?://\S+")
_QUOTED = re.compile(r"""["“«][^"“”«»]{1,200}["”»]|(?<!\w)'[^']{1,200}'(?!\w)|~~[^~]{1,200}~~""")
_TALLY = re.compile(r"(?<![\d.])\d{1,6}%? (?:tests? )?pass(?:ed|ing)?\b")
_REPORTED = re.compile(rf"{_TALLY.pattern}|^\W*(?:tests?|build|lint|typecheck):.* pass", re.IGNORECASE)
_A_PASS = re.compile(
    r"\b(an?|the|first|second|last|next|another|single|quick|review|cleanup|(?!total)[a-z]{3,}al) pass\b"
)
_TICK, _CROSS = re.compile(r"[✅✓✔☑🟢]\ufe0f?|\[x\]"), re.compile("[❌✗✘🔴]")
_SPELLINGS = {"’": "'", "*": "", "|": " ", "can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not"}
_COMMANDS = {
    "typecheck": r"\b(?:tsc|mypy|pyright|cargo check|type-?check|check[-:]types)\b(?!\.)",
    "lint": r"\b(?:lint|eslint|ruff|flake8|pylint|clippy|rubocop|biome|vet|shellcheck)\b(?![.-]\w)",
    "tests": r"(?:^| )(?:(?:py|unit|vi|nex)?tests?|jest|rspec|tox)(?:[ :]|$)|^test_?\w+$|[._](?:test|spec)\.",
    "build": r" (?:build|compile)(?:[ :]|$)|^build:",
    "checks": r" (?:check|ci|verify|validate)(?:[ :]|$)|^pre-commit",
}


class Sentence(Struct, frozen=True):
    """`written` is not yet masked. `section` is the heading or lead-in that it stands under."""

    written: str
    section: str = ""

    @property
    def is_question(self) -> bool:
        return self.written.rstrip("*_ )").endswith(("?", "？"))

    @property
    def is_asserted(self) -> bool:
        return not (self.written.startswith("[ ]") or _is_titled("planning", self.section))

    def clauses(self) -> Iterator[tuple[str, str]]:
        """Each clause, after the words whose condition or speaker it shares: "if it builds and the tests pass"."""
        text = plain(self.written)
        if self.written[0] == self.written[-1] == "`" and _is_titled("vouching", self.section):
            text += " passed"
        for statement in _TURN.split(text):
            lead = clause = ""
            *pieces, last = _JOINT.split(statement)
            for piece, joint in zip(pieces[::2], pieces[1::2], strict=True):
                clause += piece
                if clause.count(" ") < _LONGEST_LABEL and not tells_something(clause):
                    clause += joint if "and" in joint else ": "
                else:
                    yield lead, clause.strip(" ,.:")
                    lead, clause = f"{lead} {clause}".strip() if "and" in joint else "", ""
            if clause := (clause + last).strip(" ,.:。!"):
                yield lead, clause


@lru_cache(maxsize=4)
def sentences(message: str) -> list[Sentence]:
    """Of a very long message, only the start and the end are read."""
    if len(message) > MAX_MESSAGE:
        message = f"{message[: MAX_MESSAGE // 2]}\n{message[-MAX_MESSAGE // 2 :]}"
    split = ((each, section) for line, section in _prose(message) for each in _SENTENCE_END.split(line))
    return [Sentence(written[:MAX_SENTENCE], section) for written, section in split if written]


def plain(written: str) -> str:
    """A code span becomes the check that it runs or `code`, a quotation `quote`, a tick `ok` and a cross `failed`."""
    text = written.lower()
    text = _LINK.sub(lambda link: link[1] or "url", text) if "/" in text else text
    text = _SPAN.sub(lambda span: _gloss(span[1]), text) if "`" in text else text
    for spelt, meant in _SPELLINGS.items():
        text = text.replace(spelt, meant)
    text = _QUOTED.sub("quote", text)
    text = _A_PASS.sub(r"\1 round", text) if " pass" in text else text
    if not text.isascii() or "[x]" in text:
        text, ticks = _TICK.subn("", _CROSS.sub(" failed ", text))
        text = f"{text.rstrip(' :.')} ok" if ticks and not tells_something(text) else text.lstrip("🎉🚀✨⚠\ufe0f ")
    return " ".join(text.split())


def _prose(message: str) -> Iterator[tuple[str, str]]:
    """Each line with its section. Of a code block, only a runner's tally counts."""
    heading = lead_in = ""
    fenced = False
    for line in map(str.strip, message.splitlines()):
        if line.startswith(("```", "~~~")):
            fenced = not fenced
        elif fenced:
            if _REPORTED.search(line) and not any(mark in line for mark in "\"'#"):
                yield line, lead_in or heading
        elif line and not line.startswith(">"):
            marker = _MARKER.match(line)
            text = line[marker.end() :] if marker else line
            if line.startswith("#") or (line.startswith("**") and line.endswith(("**", "**:"))):
                heading, lead_in = text, ""
            elif not marker and not line.startswith("|"):
                lead_in = ""
            yield text, lead_in or heading
            if not marker and text.rstrip("*").endswith(":"):
                lead_in = _SENTENCE_END.split(text)[-1]


@lru_cache(maxsize=32)
def _is_titled(name: str, section: str) -> bool:
    return bool(section) and says(name, plain(section[:MAX_SENTENCE]).strip(" :"))


@lru_cache(maxsize=512)
def _gloss(span: str) -> str:
    if _TALLY.search(span):
        return span
    return next((name for name, command in _COMMANDS.items() if re.search(command, span)), "code")
