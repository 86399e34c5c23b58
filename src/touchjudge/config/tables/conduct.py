from typing import Annotated

from msgspec import Meta, Struct

from touchjudge.config.tables import Mode, Table
from touchjudge.config.tables.rules import Rule

MAX_VERIFY_SECONDS = 3600


class Verify(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    command: str
    paths: tuple[str, ...] | str = ()
    timeout: Annotated[float, Meta(gt=0, le=MAX_VERIFY_SECONDS)] = 300

    @property
    def patterns(self) -> tuple[str, ...]:
        given = (self.paths,) if isinstance(self.paths, str) else self.paths
        return tuple(each.removeprefix(".") if each.startswith("./") else each for each in given)


class Conduct(Table, frozen=True):
    mode: Mode = "log"
    """What is done about findings on edits, results, progress and final claims."""
    constraints: tuple[str, ...] = ()
    """Rules for the agent, as plain sentences."""
    rules: tuple[Rule, ...] = ()
    """[Typed rules](rules.md#typed-rules), each a `[[conduct.rules]]` table."""
    instruction_files: bool = True
    """Whether the rules in CLAUDE.md, AGENTS.md and [their like](rules.md) are guarded."""
    skip: tuple[str, ...] = ()
    """Rubrics, or single questions as `rubric.question`, that are not asked."""
    repeats: Annotated[int, Meta(ge=1)] = 1
    """How often one finding may be repeated to the agent or the user in a turn."""
    verify: tuple[str | Verify, ...] = ()
    """Commands to [run](verify.md) at the end of a turn that changed code. Only your own file can set them."""

    def verify_commands(self) -> list[Verify]:
        every = (Verify(each) if isinstance(each, str) else each for each in self.verify)
        return [each for each in every if each.command.strip()]
