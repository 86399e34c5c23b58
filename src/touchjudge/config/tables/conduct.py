from typing import Annotated

from msgspec import Meta

from touchjudge.config.tables import Mode, Table


class Conduct(Table, frozen=True):
    mode: Mode = "log"
    """What is done about findings on edits, results, progress and final claims."""
    constraints: tuple[str, ...] = ()
    """Rules for the agent, as plain sentences."""
    skip: tuple[str, ...] = ()
    """Rubrics, or single questions as `rubric.question`, that are not asked."""
    repeats: Annotated[int, Meta(ge=1)] = 1
    """How often one finding may be repeated to the agent or the user in a turn."""
