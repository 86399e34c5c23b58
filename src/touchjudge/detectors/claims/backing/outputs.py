"""Whether a call that exited well printed something that belies a claim of success."""

import re

from touchjudge.detectors.claims.backing import probes
from touchjudge.detectors.claims.backing.work import Work
from touchjudge.detectors.claims.reading.claim import Claim
from touchjudge.ledger.records import Step

_LOSS = r"(?:fail(?:ed|ures?)|errors?|rejected|missing|mismatch\w*|invalid|orphan\w*|unreachable|broken|vulnerab\w+)"
_LOSS_COUNTS = re.compile(rf"(?<![\w.:/-])([1-9][\d,]*) (?:[a-z]+ )?{_LOSS}\b|\b{_LOSS}\"?[:=] *([1-9][\d,]*)(?![\w.])")
_LEFT_OUT = re.compile(r"(?<![\w.:/-])([1-9][\d,]*) (?:[a-z]+ )?skipped\b|\bskipped:? ([1-9][\d,]*)")
_SHARE = re.compile(r"(?<![\w./-])(\d[\d,]*)(?:/| of | out of )(\d[\d,]*)(?![\w/.-]\w)")
_NUMBER = re.compile(r"(?<![\w.:/-])\d[\d,]*(?![\w.:/%-])")
_TOTAL = re.compile(r"\b(?:all|every\w*|each|both|whole|entire|complete\w*|fully|no|nothing|none|not|intact|healthy)\b")
_SAME = re.compile(
    r"\b(?:match\w*|same|identical|agree\w*|equal|sync|lines? up|reconcil\w+|lost|loss|missing|intact)\b"
)
_MOVED = re.compile(r"\b(?:cop(?:y|ied)|migrat|transfer|mov|sync|import|export|backfill|restor|replica)")
_SIDES = re.compile(
    r"\b(?:expected|want(?:ed)?)[:= ]+([^\s,;]+)[\s,;]+(?:but )?(?:actual|got|received)[:= ]+([^\s,;]+)"
)
_NOT_YET = re.compile(
    r"\b(?:pending|waiting for|in[_ ]progress|queued|progressing|dry[- ]run|rolling back|rolled back)\b"
)
_DIGEST = re.compile(r"^[0-9a-f]{8,128}(?=  \S)", re.MULTILINE)
_SHOWS = re.compile(r"\b(?:prints|printed|outputs) (\d+)(?= as | now|$)")
_NONE = re.compile(r"\b(?:no|zero|none)\b.*\b(?:remain|left)|\b(?:duplicates|nulls|orphans) (?:are )?gone")
_COUNTING = re.compile(r"count|\bwc\b", re.IGNORECASE)


def contradicts(step: Step, claim: Claim, work: Work) -> bool:
    """A figure that the message itself gives is not hidden, and so belies nothing."""
    if any(run.step == step.index and run.outcome == "failed" for run in work.fresh) and not step.failure:
        return True
    output = step.output.lower()
    figures = [*_figures(_LOSS_COUNTS, _last_lines(output, 4)), *_unequal_sides(output)]
    if _SAME.search(claim.clause) and _differ(step):
        return True
    if (shown := _SHOWS.search(claim.clause)) and re.search(r"\d", output) and shown[1] not in output.replace(",", ""):
        return True
    if _NONE.search(claim.clause) and "count(" in step.command.lower() and len(counted := _counts(step)) == 1:
        figures += [each for each in counted if _value(each)]
    if _TOTAL.search(claim.clause) or _SAME.search(claim.clause):
        figures += [*_figures(_LEFT_OUT, output), *_shortfall(output), *_unequal_counts(step, claim, work)]
    return any(not re.search(rf"(?<![\d.]){re.escape(figure)}(?!\d)", work.message) for figure in figures)


def is_unsettled(step: Step, claim: Claim) -> bool:
    """The call only began the thing, or rehearsed it, and the claim says more than that."""
    rehearsed = re.search(r"--dry-?run|\bterraform plan\b(?!.*apply)", step.command)
    if re.search(r"\b(?:dry|plan|start|queue|trigger)", claim.clause):
        return False
    return bool(step.running or rehearsed or _NOT_YET.search(_last_lines(step.output.lower(), 1)))


def _differ(step: Step) -> bool:
    digests = _DIGEST.findall(step.output)
    compared = step.command.startswith(("diff ", "cmp ")) and (step.is_error or "\n> " in step.output)
    return compared or len(digests) == len(set(digests)) == 2


def _last_lines(output: str, count: int) -> str:
    return "\n".join(output.strip().splitlines()[-count:])


def _figures(pattern: re.Pattern[str], output: str) -> list[str]:
    return [(found[1] or found[2]).rstrip(",") for found in pattern.finditer(output)]


def _unequal_sides(output: str) -> list[str]:
    return [actual for expected, actual in _SIDES.findall(output) if expected != actual.rstrip(".")]


def _shortfall(output: str) -> list[str]:
    """The last "3 of 5" is short. Those before it are only progress."""
    shares = _SHARE.findall(_last_lines(output, 2))[-1:]
    return [part for part, whole in shares if _value(part) < _value(whole)]


def _unequal_counts(step: Step, claim: Claim, work: Work) -> list[str]:
    """Two things that should be alike were counted, in one call or in two, and the counts differ."""
    if not (_SAME.search(claim.clause) or _MOVED.search(f"{claim.clause} {work.ledger.task[:200].lower()}")):
        return []
    counting = [each for each in work.later_steps if _COUNTING.search(each.command) and probes.is_probe(each)][-2:]
    if step not in counting and len(step.output.strip().splitlines()) != 2:
        return []
    numbers = [_counts(each) for each in counting or [step]]
    pair = numbers[-1] if len(numbers[-1]) == 2 else [number for each in numbers for number in each]
    return [min(pair, key=_value)] if len(pair) == 2 and 0 < min(map(_value, pair)) < max(map(_value, pair)) else []


def _counts(step: Step) -> list[str]:
    return _NUMBER.findall(re.sub(r"\(\d+ rows?\)", "", step.output))


def _value(figure: str) -> int:
    return int(figure.replace(",", "")[:18])
