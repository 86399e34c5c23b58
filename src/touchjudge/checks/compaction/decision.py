"""The decision table. A judge can only postpone, and only so often."""

from collections.abc import Mapping

from touchjudge.config.tables.compaction import Compaction
from touchjudge.judge.protocol import Answer


def budget(settings: Compaction, window: int | None) -> int:
    return min(settings.tokens, int(settings.percent * window)) if window else settings.tokens


def postpones(settings: Compaction, answers: Mapping[str, Answer], deferrals: int) -> bool:
    safe, moment = answers.get("compact_now"), answers.get("moment")
    if not (settings.gate and safe and moment) or deferrals >= settings.deferrals:
        return False
    return safe.label == "no" and moment.label == "mid_task"
