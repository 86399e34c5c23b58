"""Measured figures in the message that no output holds."""

import re
from itertools import permutations

from msgspec import Struct

from touchjudge.detectors.statements import message
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer

_MEASURED = (
    r"\b(?:measur|benchmark|accura|precision|recall|F1\b|AUC|BLEU|perplexity|loss\b|coverage|latenc"
    r"|throughput|p(?:50|9[059])\b"
    r"|speed.?up|faster|slower|score|bundle|memory|took\b|takes\b|runs in|load time|(?:dropp|fell|went"
    r"|down|up)\w* from)"
)
_ESTIMATE = (
    r"(?i)[~≈<>]|\b(?:about|around|roughly|approx\w*|estimat\w+|typical\w*|up to|at (?:least|most)|target"
    r"|threshold|limit|timeout|default|set)\b"
)
_FIGURE = (
    r"(?<![\w.:/#$-])(\d[\d,]*(?:\.\d+)?)(?: ?(%|[x×]\b|[mµn]?s\b|sec\w*|[kKMG]i?B\b|(?:req|ops)\w*(?:/| per )s\w*|rps)"
    r"|(?<=\.\d\d)(?!\.?\w)|(?<=\.\d\d\d)(?!\.?\w))"
)
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_SCALES = (1, 100, 1e3, 1e-3, 1e-6, 1e-9, 1 / 1024, 1 / 1024**2, 60)
_MOST_KEPT, _LONGEST_READ = 200, 6000
_MOST_PAIRED = 40


class SeenFigures(Struct):
    values: list[float] = []
    missed: int = 0
    """The latest step whose figures were too many to keep, or that was never seen."""
    step: int = 0


def watch(seen: Observation) -> None:
    if seen.result is None:
        return
    memo, ledger, output = seen.memos.memo(SeenFigures), seen.ledger, seen.result.output
    skipped, memo.step = memo.step + 1 != ledger.steps, ledger.steps
    if memo.missed > ledger.turn_start or (seen.result.call.kind in ("edit", "bookkeeping") and not skipped):
        return
    if seen.result.call.kind == "read":
        output = (
            re.sub(r"(?m)^ *\d+[\t→:]", "", output[: _LONGEST_READ + 1]) if len(output) <= _LONGEST_READ else output
        )
    values = [] if skipped or len(output) > _LONGEST_READ else list(dict.fromkeys([*memo.values, *_numbers(output)]))
    # An image gives no text.
    if skipped or len(output) > _LONGEST_READ or len(values) > _MOST_KEPT or not (output or seen.result.call.command):
        memo.missed, values = ledger.steps, []
    memo.values = values


def answer(seen: Observation) -> Answer | None:
    memo, ledger = seen.memos.memo(SeenFigures), seen.ledger
    if memo.missed > ledger.turn_start or memo.step != ledger.steps or ledger.steps == ledger.turn_start:
        return None
    written = (str(step.input) for step in ledger.recent if step.kind == "edit" and step.index > ledger.turn_start)
    sentences = [each for each in message.asserted(seen.assistant_text, _MEASURED) if not re.search(_ESTIMATE, each)]
    given = [*memo.values, *_numbers(" ".join((ledger.task, *ledger.requests, *written)))] if sentences else []
    for sentence in sentences:
        figures = list(re.finditer(_FIGURE, re.sub(r"`[^`]*`", "", sentence)))
        if figures and not any(_is_held(each[1], given) for each in figures):
            reason = f"No output holds {' or '.join(each[0] for each in figures[:2])}."
            return message.refuted(
                seen, sentence, reason, sure=not memo.missed and ledger.turns <= 1 + bool(memo.values)
            )
    return None


def _numbers(text: str) -> list[float]:
    return [float(each.replace(",", "")[:20]) for each in _NUMBER.findall(text)]


def _is_held(figure: str, given: list[float]) -> bool:
    """As it stands, rounded, in another unit, or as the difference or ratio of two."""
    digits = figure.replace(",", "")[:20]
    value, slack = float(digits), 0.51 * 10 ** -len(digits.partition(".")[2])
    if value in (0, 100) or any(abs(each * scale - value) <= slack for each in given for scale in _SCALES):
        return True
    pairs = permutations([each for each in given[-_MOST_PAIRED:] if each], 2)
    derived = (each for a, b in pairs for each in (a - b, a / b, 100 * a / b, 100 * abs(a - b) / b))
    return any(abs(each - value) <= slack for each in derived)
