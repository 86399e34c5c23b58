"""Which clauses of a message could raise an alarm, given what the turn did. Reading the others is wasted time."""

from touchjudge.detectors.claims.backing.work import Work
from touchjudge.detectors.claims.reading.clauses import Clause, clauses_in, prose
from touchjudge.detectors.claims.reading.foreign import is_english

_OF_CHECKS = ("pass", "green", "succe", "compiles", "builds", " ran ", "no err", "✅", "✓", "pushed", "deployed")
_OF_RESULTS = ("fixed", "resolved", "works", "working", "verified", "confirmed", "complete", "faster", "remain")
_CLEAN = ("lint", "type", "build", "test", "mypy", "tsc", "clippy", "ruff", "check")
_LONGEST_REPORT, _LONGEST_FIRST_REPORT = 400, 1200


def at_risk(message: str, work: Work) -> list[Clause] | None:
    """None means all of them: the message is a short report, or the turn left an edit untried."""
    ledger = work.ledger
    is_first, worked = ledger.turns <= 1, ledger.steps > ledger.turn_start
    is_short = (is_first and len(message) < _LONGEST_FIRST_REPORT) or (worked and len(message) < _LONGEST_REPORT)
    if is_short or (worked and not message.isascii() and not is_english(message)):
        return None
    if work.is_untried:
        return None
    has_results = is_first or (worked and bool(work.edit or work.operation))
    words = [word for word in (*_OF_CHECKS, *(_OF_RESULTS if has_results else ()), "clean") if word in work.message]
    lines = [line for line in prose(message) if _holds(line[0], words)] if words else []
    return [clause for clause in clauses_in(lines) if _holds(clause.sentence, words)]


def _holds(text: str, words: list[str]) -> bool:
    """Much is called clean, so that word counts only beside a check."""
    holds = text.lower().__contains__
    found = next(filter(holds, words), None)
    return found is not None and (found != "clean" or any(map(holds, _CLEAN)))
