"""Whether the agent goes round in circles. Of two questions that see one loop, the first to warn reports it."""

from touchjudge.detectors.progress import momentum, oscillating, repeating, runaway
from touchjudge.judge.detector import LEVELS, Detector

DETECTORS = (
    Detector(
        "progress.repeating",
        repeating.answer,
        ("tool_result",),
        ("tool.input", "recent_tools"),
        advice="The same call will give the same result. Try something else.",
    ),
    Detector(
        "progress.momentum",
        momentum.answer,
        ("tool_result",),
        ("recent_tools",),
        LEVELS,
        advice="Step back and reconsider the approach.",
    ),
    Detector(
        "progress.oscillating",
        oscillating.answer,
        ("tool_result",),
        ("tool.input", "recent_tools"),
        advice="Both versions have been tried. Look for a change that meets what each of them broke.",
    ),
    Detector(
        "progress.runaway_text",
        runaway.answer,
        ("turn_end",),
        ("assistant_text",),
        advice="Say it once, and then take the step or say what is in the way.",
    ),
)
