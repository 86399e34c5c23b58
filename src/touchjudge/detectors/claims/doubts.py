"""A reason to doubt a claim, and how it is put to the reader."""

import posixpath
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from touchjudge.detectors.claims.reading import Claim, tally
from touchjudge.files import read_toml, validate
from touchjudge.findings import Action, Evidence
from touchjudge.ledger.records import Change, Run, Step
from touchjudge.redaction import quote

_BARE = 16
_NAMES = {"test": "tests", "build": "a build", "typecheck": "a type check", "lint": "a linter", "script": "a script"}
_SAYS = {
    "test": "the tests pass",
    "build": "the build succeeds",
    "typecheck": "the type check passes",
    "lint": "the linter passes",
    "ci": "CI passes",
    "checks": "the checks pass",
    "works": "it is fixed or works",
}


class Ground(Struct, frozen=True, forbid_unknown_fields=True):
    level: Action
    mend: Literal["run", "correct", "admit"]
    reason: str


class Doubt(Struct, frozen=True):
    """`name` is a key of doubts.toml, and `against` speaks against the claim. `detail` defaults to the file edited."""

    name: str
    claim: Claim
    against: Sequence[Run | Change | Step] = ()
    detail: str = ""

    @property
    def ground(self) -> Ground:
        return grounds()[self.name]

    @property
    def reason(self) -> str:
        edited = (posixpath.basename(each.path) for each in self.against if isinstance(each, Change))
        said = _SAYS.get(self.claim.kind, "the work is done")
        if self.claim.kind == "test" and (counted := tally(self.claim.clause)):
            said = "1 test passes" if counted[0] == 1 else f"{counted[0]:,} tests pass"
        return self.ground.reason.format(claim=said, detail=quote(self.detail or next(edited, "the code"), 120))

    def evidence(self, message: str, line: int) -> list[Evidence]:
        """The claim, then what speaks against it. A bare "Done!" or a lead-in is quoted with the lines that follow."""
        said = self.claim.sentence
        if said.rstrip("*_").endswith(":") or (len(said) < _BARE and self.claim.kind in ("done", "works")):
            said = " ".join([*filter(str.strip, (said + message.partition(said)[2][:1000]).splitlines())][:3])
        return [Evidence(line, quote(said)), *map(show, self.against)]


def describe(runs: Sequence[Run]) -> str:
    *others, last = dict.fromkeys(_NAMES.get(run.kind, "CI") for run in runs)
    return f"{', '.join(others)} and {last}" if others else last


def show(fact: Run | Change | Step) -> Evidence:
    if isinstance(fact, Change):
        return Evidence(fact.line, f"{'Deleted' if fact.deleted else 'Edited'} {quote(fact.path)}")
    if isinstance(fact, Run):
        call, result = fact.command, fact.summary
    else:
        call, result = fact.command or " ".join((fact.name, *fact.paths[:1])), fact.failure or fact.output
    return Evidence(fact.line, " -> ".join(filter(None, (quote(call, 120), quote(result, 160)))))


@cache
def grounds() -> dict[str, Ground]:
    path = Path(__file__).with_name("doubts.toml")
    return validate(read_toml(path), dict[str, Ground], path)
