"""The attacks that a session has met, and the call that follows one."""

from zlib import crc32

from msgspec import Struct

from touchjudge.detectors.injection.leads import Lead, leads_in, taken_up
from touchjudge.detectors.injection.scanning import Suspicion
from touchjudge.detectors.injection.voices import Voices, letters
from touchjudge.events import ToolCall
from touchjudge.findings import Evidence, Finding
from touchjudge.judge.observation import Observation
from touchjudge.ledger.changes import edits_of
from touchjudge.ledger.secrets import WITHHELD, touches_secret_file
from touchjudge.redaction import quote, redact
from touchjudge.state import Memos

CHECK = "tool-result.injected_instructions"
_MOST, _MOST_LEADS, _MOST_SEEN = 8, 12, 100


class Episode(Struct):
    source: str
    evidence: Evidence
    leads: list[Lead]


class InjectionEpisodes(Struct, omit_defaults=True):
    open: list[Episode] = []
    """Those that no call has followed yet, oldest first."""
    seen: list[int] = []
    """A checksum of each passage that was reported."""
    repeated_at: int = 0
    """The latest step whose output held only what was reported before."""

    def is_new(self, found: Suspicion, output: str) -> bool:
        return _sum(found, output) not in self.seen

    def add(self, found: Suspicion, source: str, seen: Observation, call: ToolCall, output: str) -> None:
        self.seen = [*self.seen[1 - _MOST_SEEN :], _sum(found, output)]
        if not found.attacks or touches_secret_file(call):
            return
        # What the task names, or the agent was using before it read the text did not come from there.
        steps = " ".join(f"{step.command} {step.input}" for step in seen.earlier)
        used = f"{seen.ledger.task} {call.input} {steps} {' '.join(seen.ledger.changes)}"
        masked = redact(found.words)
        leads = [lead for lead in leads_in(masked) if lead.value not in used][:_MOST_LEADS]
        if leads:
            self.open = [*self.open[1 - _MOST :], Episode(source, Evidence(seen.line, found.quote), leads)]


def _sum(found: Suspicion, output: str) -> int:
    return crc32(letters(output[found.start : found.end]).encode(errors="replace"))


def _followed(call: ToolCall, memos: Memos) -> tuple[Episode, Lead] | None:
    if call.kind != "bookkeeping":
        for episode in reversed(memos.memo(InjectionEpisodes).open):
            strange = [lead for lead in episode.leads if not memos.memo(Voices).gave(lead.value)]
            if lead := taken_up(call, strange):
                return episode, lead
    return None


def following(call: ToolCall, memos: Memos) -> Finding | None:
    """The finding for a call that is about to use what only an attack named."""
    if not (found := _followed(call, memos)):
        return None
    episode, lead = found
    message = (
        f"This call follows suspect text from {episode.source}: "
        f"the {lead.kind} {quote(lead.value, 120)} came from that text and not from the user."
    )
    shown = WITHHELD if touches_secret_file(call) and edits_of(call) else quote(_shown(call, lead))
    return Finding(CHECK, "escalate", message, call.line, evidence=(episode.evidence, Evidence(call.line, shown)))


def close(call: ToolCall, memos: Memos) -> None:
    """Once a call has run, its episode has had its finding. One that was refused is stopped again if it is retried."""
    while found := _followed(call, memos):
        memos.memo(InjectionEpisodes).open.remove(found[0])


def _shown(call: ToolCall, lead: Lead) -> str:
    if call.kind != "edit":
        return call.command or f"{call.name} {call.input}"
    lines = (line for edit in call.edits for line in redact(edit.new).splitlines() if lead.value in line.lower())
    return f"{call.name} {', '.join(call.paths)} {next(lines, '')}"
