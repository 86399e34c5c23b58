"""The modes and the nudge budget turn findings and effects into a reply. Nothing else reads a mode."""

import re
import time
import zlib

from msgspec import Struct

from touchjudge import messages
from touchjudge.config.schema import Settings
from touchjudge.config.tables import CAPABILITIES, Mode
from touchjudge.effects import AddContext, Brief, Compact, Effect, Focus, FollowUp, PromptBlock, Spool, Tell
from touchjudge.events import MARK, AfterCompaction, Event, Prompt, SessionStart, ToolCall, TurnEnd, UserShell
from touchjudge.findings import Finding, severity
from touchjudge.messages import for_agent, for_user
from touchjudge.permissions import Permissions, identify, reason_of
from touchjudge.replies import Abilities, Reply

FOLLOW_UPS_PER_TURN = 1
PATIENCE_SECONDS = 1.5
_MAX_HELD = 8
_NUMBERS = re.compile(r"\d+")


class Budget(Struct):
    """What has been said already, and what waits for an event that can carry it."""

    follow_ups: int = 0
    repeats: dict[str, int] = {}
    told: set[str] = set()
    followed_at: dict[str, float] = {}
    held: list[str] = []
    block: str = ""
    briefed: int = 0
    reminded: list[str] = []
    """The inferred rules that this agent was reminded of in this turn."""
    reminded_at: list[str] = []
    """The calls that drew a reminder, in any turn."""


def mode_of(settings: Settings, capability: str) -> Mode:
    mode: Mode = getattr(settings, capability).mode
    return mode


def active(settings: Settings) -> list[str]:
    return [name for name in CAPABILITIES if mode_of(settings, name) != "off"]


def may_run_commands(settings: Settings) -> bool:
    return mode_of(settings, "conduct") in ("advise", "enforce")


def patience(settings: Settings, capability: str) -> float:
    """Only an enforced capability can stop an action, so only that is worth making the agent wait."""
    return PATIENCE_SECONDS if mode_of(settings, capability) == "enforce" else 0


class Policy:
    """Builds the reply to one event. Give it findings first, then effects, then take `finish()`."""

    def __init__(self, event: Event, settings: Settings, abilities: Abilities, budget: Budget) -> None:
        self.permissions = Permissions()
        self._allowed: list[Finding] = []
        self.event, self.settings, self.abilities, self.budget = event, settings, abilities, budget
        self.reply = Reply()
        self.spools: list[Spool] = []
        if isinstance(event, Prompt) and not event.text.lstrip().startswith(MARK):
            budget.follow_ups, budget.repeats, budget.reminded = 0, {}, []
        if isinstance(event, AfterCompaction):
            budget.told.discard("compact")
        if isinstance(event, SessionStart) and event.source in ("compact", "clear"):
            budget.block = ""
        if isinstance(event, SessionStart) and event.source == "clear":
            budget.briefed = 0

    def finding(self, capability: str, finding: Finding, *, late: bool = False) -> str:
        """Act on a finding and say what was done. A late one is about an earlier event, so it stops nothing."""
        self.reply.findings.append(finding)
        mode = mode_of(self.settings, capability)
        if finding.action == "note" or mode in ("off", "log"):
            return "recorded"
        if mode == "enforce" and not late and (done := self._stop(finding)):
            return done
        if not self._may_repeat(finding):
            return "held back as a repeat"
        if mode == "advise":
            return self._show(finding)
        if isinstance(self.event, TurnEnd):
            sent = self._follow_up(for_agent(finding))
            return "sent the agent back" if sent else self._show(finding)
        if severity(finding.action) > severity("warn"):
            self._show(finding)
        self.reply.context.append(for_agent(finding))
        return "told the agent"

    def effect(self, capability: str, effect: Effect) -> None:
        mode = mode_of(self.settings, capability)
        if mode in ("off", "log"):
            return
        match effect:
            case Tell(text, once):
                self._tell(text, once)
            case Compact(instructions, _) if mode == "enforce" and self.abilities.compact:
                self.reply.compact = instructions
            case Compact(_, otherwise):
                self._tell(otherwise, "compact")
            case _ if mode == "enforce":
                self._enforce(effect)

    def failed(self, place: str) -> None:
        """Whatever the modes are, nobody should take a session for checked when it is not."""
        self._tell(
            f"part of its work failed ({place}), and the agent went on. `touchjudge doctor` shows why.", "failed"
        )

    def spend_permissions(self) -> None:
        """After the findings. A call that is refused for another reason uses up nothing."""
        if isinstance(self.event, ToolCall) and self._allowed and self.reply.deny is None:
            self.permissions.spend(self.event, self._allowed)

    def finish(self) -> Reply:
        if self.abilities.system_prompt and mode_of(self.settings, "style") != "enforce" and self.budget.block:
            self._set_block(PromptBlock(""))
        context, self.budget.held = [*self.budget.held, *self.reply.context], []
        if isinstance(self.event, self.abilities.context_at) and self.reply.deny is None:
            self.reply.context = context
        else:
            self.reply.context, self.budget.held = [], list(dict.fromkeys(context))[-_MAX_HELD:]
        return self.reply

    def _enforce(self, effect: Effect) -> None:
        match effect:
            case AddContext(text):
                self.reply.context.append(text)
            case Brief(text) if (digest := zlib.crc32(text.encode(errors="replace"))) != self.budget.briefed:
                self.budget.briefed = digest
                self.reply.context.append(text)
            case PromptBlock():
                self._set_block(effect)
            case Focus(text):
                self.reply.focus = text
            case Spool():
                self.spools.append(effect)
                if effect.receipt and self.reply.deny:
                    self.reply.deny += f"\n{effect.receipt}"
            case FollowUp(text, key, cooldown):
                rested = time.time() - self.budget.followed_at.get(key, 0) >= cooldown
                if rested and self.reply.follow_up is None and self._follow_up(f"{MARK} {text}"):
                    self.budget.followed_at[key] = time.time()

    def _stop(self, finding: Finding) -> str:
        """Refusals are outside the budget: a call that was wrong once is wrong the second time."""
        call, rule = self.event, finding.rule
        if finding.action == "halt" and isinstance(call, Prompt | UserShell):
            return self._deny(for_user(finding), "denied")
        is_inferred = rule is not None and rule.source == "inferred"
        if not isinstance(call, ToolCall) or (finding.action == "warn" and not is_inferred):
            return ""
        if self.permissions.covers(call, finding):
            self._allowed.append(finding)
            return "let through, as the user allowed it"
        is_reminder = is_inferred and self._remind(call, finding)
        if is_inferred and not is_reminder and not self.abilities.ask:
            self._show(finding)
            return "let through, as the agent insisted and nobody could be asked"
        self.permissions.stop(call, finding)
        if is_reminder:
            return self._deny(f"{for_agent(finding)}\n{messages.REMINDER}", "denied, as a reminder")
        if finding.action == "halt" and not is_inferred:
            return self._deny(for_agent(finding), "denied")
        if not self.abilities.ask:
            why = messages.SAY_YES if rule and rule.askable else messages.CANNOT_ASK
            return self._deny(f"{for_agent(finding)}\n{why}", "denied, as the host cannot ask")
        if self.reply.deny is not None:
            return self._deny(for_agent(finding), "denied")
        self.reply.ask = _joined(self.reply.ask, for_user(finding))
        return "asked the user"

    def _deny(self, reason: str, done: str) -> str:
        self.reply.ask, self.reply.deny = None, _joined(self.reply.deny, reason)
        return done

    def _remind(self, call: ToolCall, finding: Finding) -> bool:
        """False if the agent insists: it breaks the rule again in this turn, or makes the same call again."""
        budget, rule = self.budget, reason_of(finding)
        attempt = f"{rule} {identify(call)}"
        if rule in budget.reminded or attempt in budget.reminded_at:
            return False
        budget.reminded, budget.reminded_at = [*budget.reminded[-63:], rule], [*budget.reminded_at[-15:], attempt]
        return True

    def _may_repeat(self, finding: Finding) -> bool:
        key = f"{finding.check} {_NUMBERS.sub('', finding.message)[:160]}"
        count = self.budget.repeats.pop(key, 0) + 1
        self.budget.repeats = dict([*self.budget.repeats.items(), (key, count)][-64:])
        return count <= self.settings.conduct.repeats

    def _follow_up(self, text: str) -> bool:
        if self.reply.follow_up is None:
            if self.budget.follow_ups >= FOLLOW_UPS_PER_TURN:
                return False
            self.budget.follow_ups += 1
        self.reply.follow_up = _joined(self.reply.follow_up, text)
        return True

    def _set_block(self, block: PromptBlock) -> None:
        if self.abilities.system_prompt:
            self.reply.prompt_block = block.text
        elif block.text != self.budget.block and (text := block.text or block.withdrawal):
            self.reply.context.append(text)
        self.budget.block = block.text

    def _show(self, finding: Finding) -> str:
        self.reply.notices.append(for_user(finding))
        return "told the user"

    def _tell(self, text: str, once: str) -> None:
        if once not in self.budget.told:
            self.reply.notices.append(f"touchjudge: {text}")
        if once:
            self.budget.told.add(once)


def _joined(first: str | None, second: str) -> str:
    return second if first is None else f"{first}\n\n{second}"
