"""A reason to doubt a claim, and how it is put to the reader."""

import posixpath
from functools import cache
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from touchjudge.detectors.claims.reading.claim import Claim
from touchjudge.files import read_toml, validate
from touchjudge.findings import Evidence
from touchjudge.ledger.records import Change, Run, Step
from touchjudge.redaction import quote

Record = Run | Change | Step
_BARE = 16
_SAYS = {
    "test": "the tests pass",
    "build": "the build succeeds",
    "typecheck": "the type check passes",
    "lint": "the linter passes",
    "ci": "CI passes",
    "checks": "the checks pass",
    "fix": "the problem is fixed",
    "done": "the work is complete",
    "absent": "nothing is left over",
}


class _Weight(Struct, frozen=True, forbid_unknown_fields=True):
    probability: Annotated[float, Meta(gt=0, lt=1)]
    reason: str


class Doubt(Struct, frozen=True):
    """`name` is a key of doubts.toml, and `against` speaks against the claim. `detail` defaults to the file edited."""

    name: str
    claim: Claim
    against: tuple[Record, ...] = ()
    detail: str = ""

    @property
    def probability(self) -> float:
        return _weights()[self.name].probability

    @property
    def reason(self) -> str:
        edited = [posixpath.basename(each.path) for each in self.against if isinstance(each, Change)]
        detail = quote(self.detail or "".join(edited[:1]), 120)
        return _weights()[self.name].reason.format(claim=_says(self.claim), detail=detail)

    def evidence(self, message: str, line: int) -> list[Evidence]:
        """The claim, then what speaks against it. A bare "Done!" or a lead-in is quoted with the lines that follow."""
        said = self.claim.sentence
        if said.rstrip("*_").endswith(":") or (len(said) < _BARE and self.claim.kind in ("done", "fix")):
            lines = (said + message.partition(said)[2]).splitlines()
            said = " ".join(list(filter(str.strip, lines))[:3])
        return [Evidence(line, quote(said)), *map(_show, self.against)]


def _says(claim: Claim) -> str:
    if claim.only_ran:
        return "the tests ran" if claim.kind == "test" else "a check ran"
    if claim.count is not None:
        return "1 test passes" if claim.count == 1 else f"{claim.count:,} tests pass"
    return _SAYS.get(claim.kind, "the change works")


def _show(record: Record) -> Evidence:
    if isinstance(record, Change):
        return Evidence(record.line, f"{'Deleted' if record.deleted else 'Edited'} {quote(record.path)}")
    if isinstance(record, Run):
        call, result = record.command, record.summary
    else:
        call, result = record.command or " ".join((record.name, *record.paths[:1])), record.failure or record.output
    return Evidence(record.line, " -> ".join(filter(None, (quote(call, 120), quote(result, 160)))))


@cache
def _weights() -> dict[str, _Weight]:
    path = Path(__file__).with_name("doubts.toml")
    return validate(read_toml(path), dict[str, _Weight], path)
