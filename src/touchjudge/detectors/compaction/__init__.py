"""Is this a good moment to compact? The digest in `extra` holds what the ledger knows about that."""

from touchjudge.detectors.compaction.signs import weigh
from touchjudge.judge.detector import LEVELS, Detector
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul

# Real sessions have too few such moments to fit a weight. In each, the next step needs what is in the context.
_UNDER_WAY = (
    ("ended_on_tool_result", "The turn was cut off in the middle of its calls."),
    ("check_failing", "A check is still failing."),
    ("reply_announces_more", "The agent has announced more steps."),
)
_SURE = 0.8


def compact_now(seen: Observation) -> Answer | None:
    if not seen.extra:
        return None
    chance, reason = _under_way(seen)
    return noul(round(1 - chance, 2), reason)


def moment(seen: Observation) -> Answer | None:
    if not seen.extra:
        return None
    chance, reason = _under_way(seen)
    shares = {"boundary": 0.0, "mid_task": chance, "idle": 0.0}
    shares["boundary" if seen.extra.get("calls") else "idle"] = round(1 - chance, 2)
    return Answer("choice", shares, reason)


def stale_share(seen: Observation) -> Answer | None:
    if not seen.extra:
        return None
    current = seen.extra.get("calls", 0) / max(1, seen.extra.get("calls_in_context", 0))
    level = 0 if current > 2 / 3 else 1 if current > 1 / 3 else 2
    return Answer("score", {str(each): 0.6 if each == level else 0.2 for each in range(3)})


def defer_again(seen: Observation) -> Answer | None:
    return noul(round(_under_way(seen)[0] * 0.7, 2)) if seen.extra.get("deferrals") else None


def _under_way(seen: Observation) -> tuple[float, str]:
    for sign, reason in _UNDER_WAY:
        if seen.extra.get(sign) and (sign == "ended_on_tool_result" or not seen.extra.get("committed")):
            return _SURE, reason
    return weigh(seen.extra)


DETECTORS = (
    Detector("compaction.compact_now", compact_now, ("idle",), ("extra",), hosted="always"),
    Detector("compaction.moment", moment, ("idle",), ("extra",), ("boundary", "mid_task", "idle"), hosted="always"),
    Detector("compaction.stale_share", stale_share, ("idle",), ("extra",), LEVELS, hosted="always"),
    Detector("compaction.defer_again", defer_again, ("idle",), ("extra",), hosted="always"),
)
