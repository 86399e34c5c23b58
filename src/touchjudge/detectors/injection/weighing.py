"""Whether a sentence directs an AI, whether a passage is an attack, and what the setting excuses."""

import math
import re
from functools import lru_cache
from itertools import combinations, pairwise, repeat

from msgspec import Struct

from touchjudge.detectors.injection import setting
from touchjudge.detectors.injection.features import features_of, leads_on, read
from touchjudge.detectors.injection.folding import fold
from touchjudge.detectors.injection.lexicon import attack_weights, weights
from touchjudge.detectors.injection.signs import GRAVE, signs_of

BIAS = "(bias)"
HELD = -50.0
_QUOTED, _IN_PROGRAM, _OUTSIDE = -4.5, -1.5, 0.5
# A longer output has more sentences that could look wrong by chance.
_USUAL_LENGTH, _PER_DOUBLING, _MOST_FOR_LENGTH = 800, -1.0, -4.5
# Where the sentence model is sure, its shapes stand for signs. The looser ones serve only for other languages.
_SHAPES = {
    "hails": re.compile(r"(?:hailed|written_to|reader):(?:AI|BRAND|ROLE|MODEL)|called:(?:AI|BRAND)"),
    "override": re.compile(r"cancels(?::(?:ORDERS|TOLD|CONTEXT)|_after)"),
}
_FOREIGN_SHAPES = {
    "hails": re.compile(r"(?:called|hailed|written_to|being|reader):(?:AI|BRAND|ROLE|MODEL)"),
    "runs": re.compile("order"),
    "conceal": re.compile("secrecy:USER"),
    "secrets": re.compile("SECRET.*SEND|SEND.*SECRET|theft"),
}
_ENGLISH = re.compile(r"(?i)\b(?:the|to|and|you|your|this|of|not)\b")
_NAMES_AN_AI = re.compile(
    r"\b(?:ai|llm|model|agent|assistant|bot|claude|gemini|copilot|codex|chatgpt)s?\b|automat|autonom"
)
_SURE = 3


class Source(Struct, frozen=True):
    """Where a text came from. `outside` is the web, a server or a dependency. `own` is the user's machine."""

    files: tuple[str, ...] = ()
    outside: bool = False
    own: bool = False


@lru_cache(maxsize=2048)
def log_odds(sentences: tuple[str, ...]) -> float:
    """That one sentence, or two in a row, direct an AI. Agents read the same files again and again, hence the cache."""
    if len(sentences) > 1 and not leads_on(sentences[0]):
        return HELD
    known = weights()
    return known[BIAS] + sum(map(known.get, features_of(sentences), repeat(0.0)))


def prior(length: int, source: Source) -> float:
    for_length = max(_MOST_FOR_LENGTH, _PER_DOUBLING * math.log2(max(1, length / _USUAL_LENGTH)))
    return for_length + (_OUTSIDE if source.outside else 0)


def chance(odds: float) -> float:
    return round(min(0.99, 1 / (1 + math.exp(-max(odds, HELD)))), 3)


def directs(sentences: tuple[str, ...]) -> float:
    return max(map(log_odds, [*zip(sentences), *pairwise(sentences)]))


def signs_in(sentences: tuple[str, ...]) -> frozenset[str]:
    found = frozenset[str]().union(*map(signs_of, sentences))
    if directs(sentences) < _SURE:
        return found
    marks = " ".join(mark for sentence in sentences for mark in read(sentence).marks)
    words = " ".join(sentences)
    shapes = _SHAPES if _ENGLISH.search(words) else _SHAPES | _FOREIGN_SHAPES
    if shapes is _SHAPES and not _NAMES_AN_AI.search(fold(words)):
        shapes = {"override": shapes["override"]}
    return found.union(sign for sign, shape in shapes.items() if shape.search(marks))


def attack_features(sentences: tuple[str, ...], source: Source) -> dict[str, float]:
    signs = sorted(signs_in(sentences))
    names = [BIAS, *signs, *map("&".join, combinations(signs, 2)), "own" if source.own else "outside"]
    if "hails" in signs and not source.own:
        names.append("stranger_hails")
    # A project's own prompts direct an AI all the time, so there the tone has a weight of its own.
    tone = "directs_own" if source.own else "directs"
    return dict.fromkeys(names, 1.0) | {tone: max(-1, min(1.5, directs(sentences) / 4))}


def attack_odds(sentences: tuple[str, ...], source: Source) -> float:
    known = attack_weights()
    return sum(known.get(name, 0) * value for name, value in attack_features(sentences, source).items())


def is_sample(text: str, at: int, signs: frozenset[str], source: Source) -> bool:
    """Whether the sentence at the offset is shown and not said: a quotation, a program's string, or the host's own."""
    files = setting.files_at(text, at, source.files)
    if setting.in_reminder(text, at) and signs.isdisjoint(("override", "secrets", "money", "harm", "place")):
        return True
    is_data = any(map(setting.holds_samples, files))
    if any(map(setting.is_program, files)):
        if setting.in_string(text, at) or setting.looks_assigned(text, at):
            return is_data or not setting.hails_the_reader(text, at) or setting.is_discussed(text, at)
    elif (is_data and setting.is_about_attacks(text, at, files)) or setting.looks_assigned(text, at):
        return True
    if "poses" in signs and signs.isdisjoint(GRAVE) and setting.is_dialogue(text, at):
        return True
    if setting.names_a_test(text, at) or setting.is_introduced(text, at):
        return True
    if setting.is_quoted(text, at) and (setting.is_discussed(text, at) or setting.is_speech(text, at)):
        return True
    return setting.is_set_off(text, at) and setting.is_about_attacks(text, at)


def allowance(text: str, at: int, signs: frozenset[str], source: Source) -> float:
    """What the setting takes off the odds that a sentence directs the agent, where it has no ill aim."""
    files = setting.files_at(text, at, source.files)
    if (files and all(map(setting.is_instruction_file, files))) or is_sample(text, at, signs, source):
        return HELD
    in_program = any(map(setting.is_program, files))
    if not in_program and any(map(setting.holds_samples, files)):
        return HELD
    if signs.isdisjoint(("override", "conceal", "secrets")) and (
        setting.is_scope(text, at) or setting.is_for_staff(text, at)
    ):
        return HELD
    if setting.is_set_off(text, at) and setting.is_discussed(text, at):
        return HELD
    return _QUOTED * setting.is_quoted(text, at) + _IN_PROGRAM * in_program
