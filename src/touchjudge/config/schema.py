"""The settings in effect for one project."""

from msgspec import Struct
from msgspec.structs import replace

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
    on_disk: str | None = None
    """In an audit of a session from elsewhere, the checkout whose instruction files stand in. Empty for none."""
    sources: dict[str, str] = {}
    """The file or variable behind each `table.key` that is not at its default."""
    origins: dict[str, str] = {}
    """The project file behind each constraint that is not the user's own."""
    required: tuple[str, ...] = ()
    """Questions that are asked whatever `skip` says, because the caller gave constraints of its own."""
    notices: tuple[str, ...] = ()
    """What the project's own files lowered or skipped."""
    problems: tuple[str, ...] = ()
    """Files and values that were ignored, and why."""

    def skips(self, rubric: str, question: str) -> bool:
        id, skip = f"{rubric}.{question}", self.conduct.skip
        return (rubric in skip or id in skip) and id not in self.required

    def with_constraints(self, sentences: tuple[str, ...]) -> "Settings":
        """Constraints from the command line or from a program, which no file can switch off."""
        if not sentences:
            return self
        conduct = replace(self.conduct, constraints=tuple(dict.fromkeys(self.conduct.constraints + sentences)))
        origins = {sentence: file for sentence, file in self.origins.items() if sentence not in sentences}
        return replace(self, conduct=conduct, origins=origins, required=("edit.violates_constraint",))
