from typing import Annotated

from msgspec import Meta

from touchjudge.config.tables import Mode, Table

Limit = Annotated[int, Meta(ge=1)]


class Brevity(Table, frozen=True):
    mode: Mode = "log"
    """What is done about input at or over a limit."""
    prompt: Limit = 160
    """Units at which a prompt is blocked."""
    user_shell: Limit = 80
    """Units at which a user's `!` or `!!` command is blocked."""
    agent_shell: Limit = 80
    """Units at which an agent's shell command is blocked."""
