"""The settings in effect for one project."""

from msgspec import Struct

from touchjudge.config.tables import CapabilityName
from touchjudge.config.tables.brevity import Brevity
from touchjudge.config.tables.compaction import Compaction
from touchjudge.config.tables.conduct import Conduct
from touchjudge.config.tables.judge import JudgeSettings
from touchjudge.config.tables.memory import Memory
from touchjudge.config.tables.style import Style


class Settings(Struct, frozen=True):
    conduct: Conduct = Conduct()
    style: Style = Style()
    brevity: Brevity = Brevity()
    memory: Memory = Memory()
    compaction: Compaction = Compaction()
    judge: JudgeSettings = JudgeSettings()
    locked: tuple[CapabilityName, ...] = ()

    root: str = ""
    """The checkout that the session runs in."""
    project: str = ""
    """The project's identity, which its worktrees share."""
    sources: dict[str, str] = {}
    """The file or variable behind each `table.key` that is not at its default."""
    notices: tuple[str, ...] = ()
    """What the project's own files lowered or skipped."""
    problems: tuple[str, ...] = ()
    """Files and values that were ignored, and why."""
