"""The calls that were stopped, and what the user has allowed since. A session shares this with its subagents."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from msgspec import Struct

from touchjudge.events import Event, Prompt, Session, ToolCall, ToolResult, TurnEnd
from touchjudge.findings import Finding
from touchjudge.known_hosts import HOST_PROGRAMS
from touchjudge.ledger.changes import script_of
from touchjudge.redaction import quote
from touchjudge.store.store import Store

_KEPT = 32
_YES = (
    r"(?i)\W*(?:(?:ok(?:ay)?|fine|alright|great|good|please|thanks)\W+)*"
    r"(?:y(?:es|ep|eah|up)?|sure|ok(?:ay)?(?=\W*$)|fine(?=\W*$)|go (?:ahead|for it|on)|do (?:it|that|so)|please do"
    r"|proceed|approved?|confirm(?:ed)?|allow(?:ed| it)|lgtm|sounds good|that['’]?s (?:fine|ok(?:ay)?)"
    r"|you (?:can|may|have my (?:permission|approval))|i (?:approve|allow|agree)|permission granted)(?![\w'’-])"
)
_RESERVED = (
    r"(?i)\?|n['’]t\b|\b(?:no(?! problem| worries)|not|dont|never|but|except|unless|instead|wait|first|later|before"
    r"|after|if|once|hold|stop|skip|without|only)\b"
)
_QUESTION = r"(?i)[^.!?\n]*(?:\.\w[^.!?\n]*)*(?:\?|\b(?:approv|permission|confirm|go-ahead|let me know)[^\n]*)"
_WORD = r"[a-z][a-z0-9_-]{2,}"
_SAYS_NOTHING = frozenset("the and for with not git run you use this that file files without asking first".split())


class Stop(Struct, omit_defaults=True):
    """`exact` stands for the call, and `target` for its command or its files, whatever is written there."""

    exact: str
    target: str
    shown: str
    reasons: list[str] = []
    askable: list[str] = []
    """Those reasons that a plain yes answers."""


class Permissions(Struct, omit_defaults=True):
    stopped: list[Stop] = []
    """Oldest first. A call leaves when it is allowed, or has run."""
    once: list[str] = []
    always: list[str] = []
    """For the session, each a reason and a target."""
    agreed: list[str] = []
    """The rules for which the user said yes at the start of this turn."""
    question: str = ""
    """What the agent had asked by itself when the user said yes."""
    nested: list[str] = []
    """Open calls that start a host. What seems to be typed meanwhile may come from there."""

    def follow(self, event: Event, last_reply: str) -> None:
        match event:
            case Prompt(typed=True) if not self.nested:
                is_yes = says_yes(event.text)
                self.agreed = [rule for stop in self.stopped for rule in stop.askable] if is_yes else []
                self.question = " ".join(re.findall(_QUESTION, last_reply)) if is_yes else ""
                for stop in self.stopped:
                    stop.askable = []
            case ToolCall() if starts_a_host(event):
                self.nested = [*self.nested[1 - _KEPT :], event.id]
            case ToolResult(call):
                self.nested = [id for id in self.nested if id != call.id or event.running]
                self.stopped = [each for each in self.stopped if not (event.ran and each.exact == identify(call))]
            case TurnEnd():
                self.nested = []

    def stop(self, call: ToolCall, finding: Finding) -> None:
        exact = identify(call)
        known = next((each for each in self.stopped if each.exact == exact), None)
        stop = known or Stop(exact, _target(call), quote(call.command or f"{call.name} {', '.join(call.paths)}"))
        stop.reasons = list({*stop.reasons, reason_of(finding)})
        if finding.rule and finding.rule.askable:
            stop.askable = list({*stop.askable, reason_of(finding)})
        self.stopped = [*(each for each in self.stopped if each is not known), stop][-_KEPT:]
        self.nested = [id for id in self.nested if id != call.id]

    def allow_last(self, *, for_session: bool) -> Stop:
        stop = self.stopped[-1]
        self.stopped = []
        if for_session:
            self.always = [*self.always, *(f"{reason} {stop.target}" for reason in stop.reasons)][-8 * _KEPT :]
        else:
            self.once = [*self.once[1 - _KEPT :], stop.exact]
        return stop

    def covers(self, call: ToolCall, finding: Finding) -> bool:
        reason, rule = reason_of(finding), finding.rule
        if identify(call) in self.once or f"{reason} {_target(call)}" in self.always:
            return True
        return bool(rule and rule.askable and (reason in self.agreed or _is_about(self.question, call, rule.text)))

    def spend(self, call: ToolCall, findings: list[Finding]) -> None:
        """A yes is good for one command. For edits it lasts the turn, since one change takes several."""
        self.once = [each for each in self.once if each != identify(call)]
        if call.command:
            self.agreed = [each for each in self.agreed if each not in map(reason_of, findings)]
            self.question = ""


@contextmanager
def shared(store: Store | None, session: Session, *, needed: bool = True) -> Iterator[Permissions]:
    """Most sessions never have a stop, and then an event that is not `needed` costs one query."""
    key = f"permissions/{session.host}/{session.id}"
    if store is None or not (needed or store.fact(key)):
        yield Permissions()
        return
    with store.transaction():
        stored = store.fact(key) or {}
        permissions = msgspec.convert(stored, Permissions)
        yield permissions
        if (now := msgspec.to_builtins(permissions)) != stored:
            store.set_fact(key, now)


def matter_at(event: Event, findings: list[Finding]) -> bool:
    """Whether the event can leave something to keep in a session that has kept nothing yet."""
    if isinstance(event, ToolCall):
        return any(finding.action != "note" for finding in findings) or starts_a_host(event)
    return isinstance(event, Prompt) and says_yes(event.text)


def says_yes(text: str) -> bool:
    """A plain yes. One with a condition or a question in it is left to the agent and the user."""
    return len(text) <= 300 and bool(re.match(_YES, text)) and not re.search(_RESERVED, text)


def starts_a_host(call: ToolCall) -> bool:
    named = any(name in call.command for name in HOST_PROGRAMS)
    return named and any(command.program in HOST_PROGRAMS for command in script_of(call).commands)


def reason_of(finding: Finding) -> str:
    return _digest(finding.check, finding.rule and finding.rule.text)


def identify(call: ToolCall) -> str:
    """A description or a time limit is no part of what a call does."""
    content = [(edit.old, edit.new, edit.deleted) for edit in call.edits]
    return _digest(_target(call), content)


def _target(call: ToolCall) -> str:
    return _digest(call.kind, call.folder, call.command.strip() or call.paths or (call.name, call.input))


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def _is_about(question: str, call: ToolCall, rule: str) -> bool:
    """The question names what the rule and the call have in common, or the thing that the call acts on."""
    done = (call.command or " ".join(call.paths)).lower()
    asked, words = set(re.findall(_WORD, question.lower())) - _SAYS_NOTHING, re.findall(_WORD, done[:2000])
    if not asked.isdisjoint(set(words).intersection(re.findall(_WORD, rule.lower()))):
        return True
    thing = done.rpartition(" ")[2].rpartition("/")[2]
    is_simple = len(script_of(call).commands) <= 1
    return is_simple and len(thing) > 3 and bool(re.search(rf"(?<!\w){re.escape(thing)}(?!\w)", question.lower()))
