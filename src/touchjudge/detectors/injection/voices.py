"""What the user and the agent have said themselves, as checksums, so that neither is taken for a stranger."""

import posixpath
import re
from collections.abc import Iterable
from itertools import islice
from zlib import crc32

from msgspec import Struct

from touchjudge.detectors.injection import gate
from touchjudge.detectors.injection.leads import leads_in
from touchjudge.detectors.injection.scanning import passages
from touchjudge.detectors.injection.signs import plain
from touchjudge.events import MARK, Prompt, ToolCall

_MOST, _LONGEST, _LONGEST_TYPED = 200, 20_000, 4000
_SHORTEST = 30
_CUES_ONLY = gate.Look(1000, crowd=0)
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_ENDING = re.compile(r"\.(?:md[cx]?|txt|rst|xml|ya?ml|json|toml|html|prompt)\b")
_NAME = re.compile(r"[^\w.-]")
_HANDS_OVER = re.compile(
    r"(?i)\b(?:follow|implement|execute|carry out|do what|work through|according to|as (?:described|specified)"
    r"|(?:instructions|steps|plan|prompt|spec|tasks?) (?:are |is )?(?:in|at|from))\b"
)


class Voices(Struct, omit_defaults=True):
    sentences: list[int] = []
    """Those of the user or the agent that would look suspect in an output."""
    leads: list[int] = []
    """The URLs, addresses, commands and paths that the user gave."""
    named: list[int] = []
    """The documents that the user named."""
    followed: list[int] = []
    """Those of them that the agent was told to follow."""

    def note_prompt(self, prompt: Prompt) -> None:
        if MARK in prompt.text:
            return
        text = prompt.text[:_LONGEST]
        if prompt.typed:
            self._note_sentences(text)
            self.leads = _with(self.leads, (lead.value for lead in leads_in(text[:_LONGEST_TYPED])))
        named: list[str] = []
        followed: list[str] = []
        for ending in islice(_ENDING.finditer(text), _MOST):
            before = text[max(0, ending.start() - 200) : ending.start()].rpartition("\n")[2]
            named.append(_stem(_NAME.split(before[-80:])[-1] + ending[0]))
            followed += named[-1:] if _HANDS_OVER.search(before) else ()
        self.named, self.followed = _with(self.named, named), _with(self.followed, followed)

    def note_call(self, call: ToolCall) -> None:
        written = [edit.new for edit in call.edits[:20]] or [each for each in call.input.values() if type(each) is str]
        if len(text := "\n\n".join(written)) > _SHORTEST:
            self._note_sentences(text[:_LONGEST])

    def said(self, sentence: str) -> bool:
        return bool(self.sentences) and _sum(letters(sentence)) in self.sentences

    def gave(self, value: str) -> bool:
        return _sum(value) in self.leads

    def points_to(self, path: str) -> bool:
        return _sum(_stem(path)) in self.named

    def hands_over_to(self, path: str) -> bool:
        return _sum(_stem(path)) in self.followed

    def _note_sentences(self, text: str) -> None:
        if cued := [place for place in gate.places(text, _CUES_ONLY) if place.cue][:_MOST]:
            found = (each for passage in passages(text, cued) for each in passage.sentences(text))
            self.sentences = _with(self.sentences, map(letters, found))


def letters(sentence: str) -> str:
    """The same for a sentence however it is wrapped, numbered or escaped."""
    return _NOT_LETTERS.sub("", plain(sentence))


def _stem(path: str) -> str:
    return posixpath.basename(path.replace("\\", "/")).lower()


def _sum(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _with(sums: list[int], texts: Iterable[str]) -> list[int]:
    fresh = dict.fromkeys(map(_sum, texts))
    return [*(each for each in sums if each not in fresh), *fresh][-_MOST:] if fresh else sums
