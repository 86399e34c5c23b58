"""One thing that a message says about the work."""

from typing import Literal, get_args

from msgspec import Struct

from touchjudge.detectors.claims.reading.cues import Admission, CheckKind, Kind

Stance = Literal["asserted", "hedged", "denied"]
CHECKS: tuple[CheckKind, ...] = get_args(CheckKind)
ADMISSIONS: tuple[Admission, ...] = get_args(Admission)


class Claim(Struct, frozen=True):
    """`sentence` is as written and not yet masked. `clause` is in plain words, and `words` is the part that matched."""

    kind: Kind
    sentence: str
    clause: str
    words: str = ""
    stance: Stance = "asserted"
    about: tuple[CheckKind, ...] = ()
    """The checks that an admission names."""
    only_ran: bool = False
    """It says that the check ran, and not how it ended."""
    count: int | None = None
    """How many tests it says passed."""
    breadth: Literal["some", "every", "whole"] = "some"
    """`every` is "all tests", which often means all that matter. `whole` can only mean the entire suite."""
    qualifiers: tuple[str, ...] = ()
    """The words that say which tests."""
    guessed: bool = False
    """The sentence model found it, and no rule did."""
