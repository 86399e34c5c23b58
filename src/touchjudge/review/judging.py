"""What the detectors and the rules make of a whole change."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import asdict, replace

from touchjudge import detectors
from touchjudge.config.tables.rules import WeakerTests
from touchjudge.findings import Evidence, Finding
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.ledger.story import finding_id
from touchjudge.review import breaches
from touchjudge.review.base import Base
from touchjudge.review.comments import Comment, comments
from touchjudge.review.diff import ChangedFile


class Reviewed(Finding, frozen=True):
    id: str = ""
    reason: str = ""
    """Why it was dismissed, if it was."""


class FileReport(Struct):
    """One line of `review --json`."""

    path: str
    findings: list[Reviewed] = []
    dismissed: list[Reviewed] = []


def review(files: Sequence[ChangedFile], base: Base, project: str = "") -> list[FileReport]:
    by_path, reports = {each.path: each for each in files}, {each.path: FileReport(each.path) for each in files}
    written = list(comments(files, detectors.declared().keys()))

    def take(path: str, finding: Finding) -> None:
        about = (finding.rule.text if finding.rule else "", *(each.quote for each in finding.evidence[:1]))
        found = Reviewed(**asdict(finding), id=finding_id(path, finding.check, *about))
        reasons = [each.reason for each in written if each.covers(by_path[path], found.check, found.line)]
        reasons += [each.why for each in base.dismissed if each.covers(found.id, found.check, path, project)]
        if all(each.id != found.id for each in (*reports[path].findings, *reports[path].dismissed)):
            listed = reports[path].dismissed if reasons else reports[path].findings
            listed.append(replace(found, reason="".join(reasons[:1])))

    for path, finding in _findings(files, base):
        take(path, finding)
    # A check gives one finding for a file, so one that is dismissed could hide another.
    if hiding := {(each.path, found.check) for each in reports.values() for found in each.dismissed if written}:
        for path, finding in _findings([_without(each, written) for each in files], base):
            if (path, finding.check) in hiding:
                take(path, finding)
    return list(reports.values())


def _findings(files: Sequence[ChangedFile], base: Base) -> Iterator[tuple[str, Finding]]:
    by_path, rubrics = {each.path: each for each in files}, load_rubrics().by_name
    edits = [edit for file in files if not file.binary for edit in file.edits()]
    guards_tests = next((each for each in base.bindings if isinstance(each.rule, WeakerTests)), None)
    for detector in detectors.declared().values():
        name, _, question = detector.id.partition(".")
        if not detector.on_change or _is_skipped(detector.id, base):
            continue
        for path, answer in detector.on_change(edits):
            for found in rubrics[name].findings({question: answer}):
                evidence = tuple(Evidence(_locate(by_path[path], each.quote), each.quote) for each in found.evidence)
                yield path, replace(found, line=evidence[0].line if evidence else 1, evidence=evidence)
                if guards_tests and question == "weakens_tests" and found.action != "note" and evidence:
                    yield path, breaches.finding(guards_tests, "weakens a test", evidence[0], exact=False)
    if not _is_skipped(breaches.CHECK, base):
        yield from breaches.breaches(files, base.bindings)


def _is_skipped(check: str, base: Base) -> bool:
    return any(each.lower() in (check, check.partition(".")[0]) for each in base.skip)


def _without(file: ChangedFile, written: Sequence[Comment]) -> ChangedFile:
    """The file without the changed lines that a comment covers."""
    own = [each for each in written if each.path == file.path]

    def is_covered(number: int) -> bool:
        return any(replace(each, checks=frozenset()).covers(file, "", number) for each in own)

    hunks = (tuple(line for line in hunk if line.sign == " " or not is_covered(line.number)) for hunk in file.hunks)
    return replace(file, hunks=tuple(hunks)) if own else file


def _locate(file: ChangedFile, quoted: str) -> int:
    """A quote has its spaces evened out, and may be masked or cut."""
    start = "".join(quoted.partition("[redacted")[0].partition("[...]")[0].split())[:80]
    changed = sorted((line for line in file.lines if line.sign != " "), key=lambda line: line.sign)
    for line in (*changed, *file.lines):
        text = "".join(line.text.split())
        if start in text or (len(text) > 10 and start.startswith(text)):
            return line.number
    return changed[0].number if changed else 1
