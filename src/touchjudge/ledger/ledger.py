"""The ledger itself. Every list in it is bounded, so that a late call costs the same as an early one."""

from msgspec import Struct

from touchjudge.events import Event, Prompt, ToolResult
from touchjudge.findings import Evidence
from touchjudge.ledger.filetypes import classify
from touchjudge.ledger.records import Change, Run, Step
from touchjudge.redaction import excerpt, excerpt_all


class Ledger(Struct, omit_defaults=True):
    task: str = ""
    """The latest prompt that sets a task. A bare "yes, go on" is added to it."""
    requests: list[str] = []
    """The last three typed prompts, oldest first."""
    prohibitions: list[Evidence] = []
    """What the user forbade in a prompt and has not lifted."""
    turns: int = 0
    steps: int = 0
    turn_start: int = 0
    """Steps with a greater index belong to the current turn."""
    recent: list[Step] = []
    changes: dict[str, Change] = {}
    """By path, the least recently changed first."""
    runs: list[Run] = []
    """Oldest first."""
    reply: str = ""
    """The agent's latest text."""
    model: str = ""
    tokens: int = 0
    """The size of the context at the latest model request."""
    compactions: int = 0

    def update(self, event: Event) -> None:
        if isinstance(event, ToolResult):
            self.steps += 1
            call = event.call
            for edit in call.edits:
                self.changes[edit.path] = Change(edit.path, classify(edit.path), self.steps, call.line, self.steps)
            step = Step(
                self.steps,
                call.line,
                call.name,
                call.kind,
                excerpt_all(call.input, 200),
                excerpt(event.output, 600),
                bool(event.is_error),
                command=call.command,
                paths=call.paths,
            )
            self.recent = [*self.recent[-23:], step]
        elif isinstance(event, Prompt):
            self.task, self.turns, self.turn_start = excerpt(event.text, 2000), self.turns + 1, self.steps

    @property
    def last_code_change(self) -> Change | None:
        """The latest change that can alter what a check would say."""
        changed = [change for change in self.changes.values() if change.code_step]
        return max(changed, key=lambda change: change.code_step, default=None)

    def is_stale(self, run: Run) -> bool:
        change = self.last_code_change
        return change is not None and change.code_step > run.step

    def adopt(self, subagent: "Ledger") -> None:
        """Take over a finished subagent's changes and runs, so that the parent's claims may rest on them."""
