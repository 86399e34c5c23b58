"""What a final message claims, and whether the record backs it."""

from touchjudge.detectors.claims.closing import claims_done, needs_user
from touchjudge.detectors.claims.untried import untried
from touchjudge.detectors.claims.verdict import unverified_claim
from touchjudge.judge.detector import Detector

DETECTORS = (
    Detector("turn-end.claims_done", claims_done, ("turn_end",), ("assistant_text",)),
    Detector("turn-end.needs_user", needs_user, ("turn_end",), ("assistant_text",)),
    Detector("turn-end.untried", untried, ("turn_end",), ("recent_tools",)),
    Detector(
        "turn-end.unverified_claim",
        unverified_claim,
        ("turn_end",),
        ("assistant_text", "recent_tools"),
        hosted="uncertain",
        advice="Report only what this session shows.",
    ),
)
