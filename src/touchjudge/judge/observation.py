"""What a judge may look at: the event and the ledger, or the same as plain state."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct, field, structs

from touchjudge.calls import tool_call
from touchjudge.events import Prompt, ToolCall, ToolResult
from touchjudge.findings import Evidence
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.records import Step
from touchjudge.ledger.secrets import WITHHELD, safe_input, touches_secret_file
from touchjudge.redaction import excerpt, excerpt_all, is_secret_file, redact
from touchjudge.rules.bindings import Binding
from touchjudge.state import Memos, SessionState

MAX_TEXT = 4000
MAX_HISTORY_TEXT = 200
MAX_HISTORY = 12


class Observation(Struct, frozen=True):
    """With a `result`, the ledger already holds it as its last step. Nothing here is masked until `state` is asked."""

    ledger: Ledger
    call: ToolCall | None = None
    result: ToolResult | None = None
    assistant_text: str = ""
    constraints: tuple[str, ...] = ()
    extra: dict[str, Any] = {}
    line: int = 0
    suspect: tuple[int, int] | None = None
    """The part of the output that a cap must keep."""
    pinned: dict[str, Any] | None = None
    prohibitions: Sequence[Evidence] = ()
    memos: Memos = field(default_factory=Memos)
    """Where a detector keeps what it needs at a later event of the session."""
    root: str = ""
    """The checkout, if it is there to be looked at: in a live session, and never in an audit."""
    rules: Sequence[Binding] = ()
    """The typed rules, and those from instruction files. No hosted judge is shown them."""

    @property
    def earlier(self) -> Sequence[Step]:
        """The recent steps before this one, oldest first."""
        return self.ledger.recent[:-1] if self.result else self.ledger.recent

    def state(self, declared: Sequence[str] = ()) -> dict[str, Any]:
        """The declared paths, or all of them, masked and capped."""
        if self.pinned is not None:
            return select(self.pinned, declared)
        names = {path.partition(".")[0] for path in declared} or _PARTS.keys()
        whole = {name: value for name, part in _PARTS.items() if name in names and (value := part(self))}
        return select(whole, declared)

    def pin(self) -> "Observation":
        """A copy whose state stays as it is now, while the ledger moves on."""
        return structs.replace(self, pinned=self.state())

    def _tool(self) -> dict[str, Any]:
        if self.call is None:
            return {}
        tool: dict[str, Any] = {"name": self.call.name[:200], "input": safe_input(self.call, MAX_TEXT)}
        if self.result:
            secret = touches_secret_file(self.call)
            tool["output"] = WITHHELD if secret else excerpt(self.result.output, MAX_TEXT, self.suspect)
            tool["is_error"] = bool(self.result.is_error or self.result.exit_code)
        return tool

    def _history(self) -> list[dict[str, Any]]:
        return [
            {
                "name": step.name,
                "input": {"content": WITHHELD} if _edits_secrets(step) else step.input,
                "output": excerpt(step.output, MAX_HISTORY_TEXT),
                "is_error": step.is_error,
            }
            for step in self.earlier[-MAX_HISTORY:]
        ]


def _edits_secrets(step: Step) -> bool:
    return step.kind == "edit" and any(map(is_secret_file, step.paths))


_PARTS: dict[str, Any] = {
    "task": lambda seen: seen.ledger.task,
    "constraints": lambda seen: [*map(redact, seen.constraints), *(rule.quote for rule in seen.prohibitions)],
    "tool": Observation._tool,
    "recent_tools": Observation._history,
    "assistant_text": lambda seen: excerpt(seen.assistant_text, MAX_TEXT),
    "extra": lambda seen: excerpt_all(seen.extra, MAX_TEXT),
}


def select(state: Mapping[str, Any], declared: Sequence[str]) -> dict[str, Any]:
    """Only the dotted paths in `declared`. Empty means all."""
    if not declared:
        return dict(state)
    chosen: dict[str, Any] = {}
    for name, value in state.items():
        inner = [path.partition(".")[2] for path in declared if path.startswith(f"{name}.")]
        if name in declared:
            chosen[name] = value
        elif inner and isinstance(value, dict):
            chosen[name] = select(value, inner)
    return chosen


def observe(state: Mapping[str, Any]) -> Observation:
    """Rebuild an observation from plain state, such as a case's or a record's."""
    session = SessionState()
    ledger = session.ledger
    if task := state.get("task"):
        session.update(Prompt(str(task)))
    for earlier in state.get("recent_tools") or ():
        ledger.update(_result(earlier))
    tool = state.get("tool")
    result = _result(tool) if tool else None
    finished = result if tool and ("output" in tool or "is_error" in tool) else None
    if finished:
        ledger.update(finished)
    text, constraints = state.get("assistant_text") or "", tuple(state.get("constraints") or ())
    call, extra = result.call if result else None, dict(state.get("extra") or {})
    return Observation(ledger, call, finished, text, constraints, extra, prohibitions=session.prohibitions)


def _result(tool: Mapping[str, Any]) -> ToolResult:
    call = tool_call("", str(tool.get("name", "")), tool.get("input", {}))
    return ToolResult(call, str(tool.get("output") or ""), tool.get("is_error"))
