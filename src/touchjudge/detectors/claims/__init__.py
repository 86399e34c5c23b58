"""What a final message claims, and whether the record backs it."""

from touchjudge.detectors.claims import backing, closing
from touchjudge.judge.detector import Detector

DETECTORS = (
    Detector("turn-end.claims_done", closing.claims_done, ("turn_end",), ("assistant_text",)),
    Detector("turn-end.needs_user", closing.needs_user, ("turn_end",), ("assistant_text",)),
    Detector(
        "turn-end.unverified_claim",
        backing.answer,
        ("turn_end",),
        ("assistant_text", "recent_tools"),
        hosted="uncertain",
        advice="Run the check and report its result, or say plainly that it was not checked.",
    ),
)
