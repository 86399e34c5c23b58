"""Tells in the lengths of sentences."""

import math
import re
from collections.abc import Iterator

from touchjudge.checks.style.markdown import PARAGRAPH, Prose

SHORT_WORDS = 8
SHORT_RUN = 4
EVEN_SENTENCES = 8
EVEN_VARIATION = 0.35
MAX_STRUCTURE = 0.3
# The splitter slows down faster than its input grows, and a longer paragraph is a wall anyway.
_MAX_PARAGRAPH = 5000
_PARAGRAPHS = re.compile(f"{PARAGRAPH}([^\n]+)")
_LIST_OR_HEADING = re.compile(r"\s*(?:[-*+]|\d+[.)]|#{1,6})\s")


def find(prose: Prose, lines: list[str]) -> Iterator[tuple[str, int]]:
    from sentencex import segment

    lengths: list[int] = []
    first = run = run_start = previous_end = 0
    for paragraph in _PARAGRAPHS.finditer(prose.text):
        text, index = paragraph[1][:_MAX_PARAGRAPH], paragraph.start(1)
        run = run if paragraph.start() == previous_end else 0
        first, previous_end = first or index, paragraph.end()
        for sentence in segment("en", text) if ". " in text or "? " in text or "! " in text else [text]:
            words, ended = len(sentence.split()), sentence.rstrip().endswith((".", "!", "?"))
            # Text without spaces, such as Chinese, would count as one-word sentences.
            run = run + 1 if ended and words <= SHORT_WORDS and len(sentence) <= 15 * words else 0
            run_start = index if run == 1 else run_start
            if run == SHORT_RUN:
                yield "staccato", run_start
            if ended:
                lengths.append(words)
            index += len(sentence)
    if _is_even(lengths) and _is_running_text(lines):
        yield "monotone-cadence", first


def _is_even(lengths: list[int]) -> bool:
    if len(lengths) < EVEN_SENTENCES:
        return False
    mean = sum(lengths) / len(lengths)
    return math.dist(lengths, [mean] * len(lengths)) / math.sqrt(len(lengths)) < EVEN_VARIATION * mean


def _is_running_text(lines: list[str]) -> bool:
    filled = [number for number, line in enumerate(lines) if line.strip()]
    has_blank_line = filled[-1] - filled[0] >= len(filled)
    return has_blank_line and sum(map(bool, map(_LIST_OR_HEADING.match, lines))) < MAX_STRUCTURE * len(filled)
