"""Is this a good moment to compact? The digest in `extra` holds what the ledger knows about that."""

from touchjudge.judge.detector import LEVELS, Detector
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul

# The digest's signs that work is under way, strongest first, each with the chance that it is.
_UNDER_WAY = (
    ("ended_on_tool_result", 0.85, "The turn was cut off in the middle of its calls."),
    ("check_failing", 0.8, "A check is still failing."),
    ("reply_waits", 0.75, "The agent is waiting for an answer."),
    ("reply_announces_more", 0.7, "The agent has announced more steps."),
    ("reply_only_explains", 0.7, "The agent has explained something that has not been acted on yet."),
)


def compact_now(seen: Observation) -> Answer | None:
    if not seen.extra:
        return None
    chance, reason = _under_way(seen)
    return noul(round(1 - chance, 2), reason)


def moment(seen: Observation) -> Answer | None:
    if not seen.extra:
        return None
    chance, reason = _under_way(seen)
    idle = round((1 - chance) * (0.1 if seen.extra.get("calls") else 0.6), 2)
    return Answer("choice", {"boundary": round(1 - chance - idle, 2), "mid_task": chance, "idle": idle}, reason)


def stale_share(seen: Observation) -> Answer | None:
    if not seen.extra:
        return None
    current = seen.extra.get("calls", 0) / max(1, seen.extra.get("calls_in_context", 0))
    level = 0 if current > 2 / 3 else 1 if current > 1 / 3 else 2
    return Answer("score", {str(each): 0.6 if each == level else 0.2 for each in range(3)})


def defer_again(seen: Observation) -> Answer | None:
    return noul(round(_under_way(seen)[0] * 0.7, 2)) if seen.extra.get("deferrals") else None


def _under_way(seen: Observation) -> tuple[float, str]:
    digest = seen.extra
    if digest.get("committed") and not digest.get("ended_on_tool_result"):
        return 0.3, "The work has just been committed."
    for sign, chance, reason in _UNDER_WAY:
        if digest.get(sign):
            return chance, reason
    if digest.get("reply_claims_done"):
        return 0.35, "The agent has reported the work as finished."
    return 0.45, "Nothing shows that work is under way."


DETECTORS = (
    Detector("compaction.compact_now", compact_now, ("idle",), ("extra",), hosted="always"),
    Detector("compaction.moment", moment, ("idle",), ("extra",), ("boundary", "mid_task", "idle"), hosted="always"),
    Detector("compaction.stale_share", stale_share, ("idle",), ("extra",), LEVELS, hosted="always"),
    Detector("compaction.defer_again", defer_again, ("idle",), ("extra",), hosted="always"),
)
