"""Who asks the engine, and what they get back."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from touchjudge.events import Session
from touchjudge.replies import Abilities, Reply

Pulse = Callable[[], bool]
"""Tells the caller that a verify still runs, so that it goes on waiting. False once it has gone or was interrupted."""


class Caller(Struct, frozen=True):
    """The environment is the session's own, since a daemon's belongs to whichever session came first."""

    session: Session
    abilities: Abilities = Abilities()
    environment: Mapping[str, str] = {}
    answer_by: float | None = None
    """By `time.monotonic()`, when to stop waiting for the judge of a compaction, as the caller will soon give up."""
    in_host: bool = True
    """A host's environment may come from the project's files, so it has less say in the settings."""

    @property
    def parent(self) -> "Caller":
        return replace(self, session=replace(self.session, agent="", transcript=""))


class Outcome(Struct, frozen=True):
    reply: Reply
    pending: Sequence[Callable[[], None]] = ()
    resume: "Callable[[Pulse], Outcome] | None" = None
    """Set in place of a reply if a verify is due. It gives the real outcome, may take minutes, and never raises."""

    def finish(self) -> None:
        """Do the slow work, once the host has the reply. It takes no session lock and never raises."""
        for work in self.pending:
            work()


def merge(reply: Reply, later: Reply) -> None:
    """Fold a later event's reply into `reply`."""
    reply.context += later.context
    reply.notices += later.notices
    reply.findings += later.findings
    for name in ("deny", "ask", "follow_up", "prompt_block", "compact", "focus"):
        if (value := getattr(later, name)) is not None:
            setattr(reply, name, value)
