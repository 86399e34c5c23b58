from typing import Annotated

from msgspec import Meta

from touchjudge.config.tables import Mode, Table


class Compaction(Table, frozen=True):
    mode: Mode = "enforce"
    """What is done about the context budget and around a summary."""
    trigger: bool = False
    """Start a compaction when the budget is crossed. While false, the user is told once."""
    tokens: Annotated[int, Meta(ge=1)] = 240_000
    """The budget in tokens, unless `percent` gives a smaller one."""
    percent: Annotated[float, Meta(ge=0.05, le=1)] = 0.6
    """The budget as a share of the model's window."""
    gate: bool = True
    """Let the judge postpone a compaction in the middle of a task."""
    deferrals: Annotated[int, Meta(ge=0)] = 2
    """How many times in a row the judge may postpone."""
    timeout_ms: Annotated[int, Meta(ge=100)] = 2500
    """How long the judge has to answer before the compaction goes ahead."""
    instructions: str = ""
    """More instructions for the summary."""
    disabled_projects: tuple[str, ...] = ()
    """Folders where this capability does nothing."""
    spool: bool = True
    """Keep each summary as a Markdown file."""
    log: bool = True
    """Record each decision with its digest."""
