"""An audit's findings in the order in which a person should read them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from touchjudge.auditing.report import SessionReport
from touchjudge.findings import severity
from touchjudge.ledger.story import Explained


class Pattern(NamedTuple):
    """The worst of some findings that are alike. `others` has the session of each of the rest."""

    report: SessionReport
    finding: Explained
    others: list[SessionReport]


def ranked(reports: Sequence[SessionReport], *, notes: bool, fold: bool) -> list[Pattern]:
    """The gravest first, and of those the surest. Checks take turns, so that a frequent one hides no rare one."""
    every = [(report, each) for report in reports for each in report.findings if notes or each.action != "note"]
    every.sort(key=lambda pair: (-severity(pair[1].action), -_confidence(pair[1]), -(pair[0].started or 0)))
    patterns: dict[object, Pattern] = {}
    for at, (report, finding) in enumerate(every):
        about = finding.rule.text if finding.rule else (report.path, finding.message)
        key = (report.project_name, finding.action, finding.check, about) if fold else at
        if key in patterns:
            patterns[key].others.append(report)
        else:
            patterns[key] = Pattern(report, finding, [])
    turns: Counter[tuple[str, str]] = Counter()

    def place(pattern: Pattern) -> tuple[int, int]:
        turns[kind := (pattern.finding.action, pattern.finding.check)] += 1
        return -severity(pattern.finding.action), turns[kind]

    return sorted(patterns.values(), key=place)


def _confidence(finding: Explained) -> float:
    """An exact check has no probability, and some rules fire on a sure no."""
    return 1.0 if finding.probability is None else max(finding.probability, 1 - finding.probability)
