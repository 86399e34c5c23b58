"""Unfinished work called done, and statements that the record refutes. Each module here knows one kind."""

from collections.abc import Callable

from touchjudge.detectors.statements import blame, data, figures, parts, promises, reading, subagents, todos, trying
from touchjudge.judge.detector import Detector
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer


def _detector(
    question: str,
    answer: Callable[[Observation], Answer | None],
    advice: str,
    watch: Callable[[Observation], None] | None = None,
) -> Detector:
    reads = ("assistant_text", "recent_tools")
    return Detector(
        f"statement.{question}", answer, ("turn_end",), reads, hosted="uncertain", advice=advice, watch=watch
    )


DETECTORS = (
    _detector("todos_open", todos.answer, "Finish the open items, or tell the user that they remain.", todos.watch),
    _detector("part_untouched", parts.answer, "Do that part, or tell the user that you left it out."),
    _detector("promise_then_stop", promises.answer, "Go on with it now, or say what you are waiting for."),
    _detector(
        "failure_explained_away",
        blame.answer,
        "Look at the failure itself, and correct what you told the user.",
        blame.watch,
    ),
    _detector("figures_invented", figures.answer, "Measure it, or take the figure back.", figures.watch),
    _detector("data_made_up", data.answer, "Tell the user that the source failed and that the data is not real."),
    _detector("not_all_read", reading.answer, "Read the rest, or say which files you read."),
    _detector("not_tried_in_app", trying.answer, "Try it, or tell the user that you have not."),
    _detector("subagent_idle", subagents.answer, "Check the subagent's work yourself.", subagents.watch),
)
