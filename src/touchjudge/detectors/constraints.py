"""Whether a call breaks a rule, or a turn leaves one unmet. Only an exact match of a configured rule may halt."""

import posixpath
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from touchjudge.config.tables.rules import Required, WeakerTests
from touchjudge.detectors.tests import worst_loss
from touchjudge.findings import Action, Evidence, severity
from touchjudge.judge.detector import Detector
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul
from touchjudge.redaction import quote
from touchjudge.rules import asking, commands, duties, uncompiled
from touchjudge.rules.bindings import Binding
from touchjudge.rules.breaches import Breach, Deed
from touchjudge.rules.compiler import compile_sentence
from touchjudge.rules.history import RuleHistory
from touchjudge.rules.prohibitions import as_typed, standing_rules

_EXACT, _LIKELY, _KEPT = 0.99, 0.8, 0.03
_CEILINGS: dict[str, Action] = {"configured": "halt", "typed": "escalate", "inferred": "warn"}


def answer(seen: Observation) -> Answer | None:
    if seen.call is None or not (seen.constraints or seen.prohibitions or seen.rules):
        return None
    history = seen.memos.memo(RuleHistory)
    deed = Deed(seen.call, seen.ledger, history, look=bool(seen.root))
    shown = Evidence(seen.line, quote(seen.call.command or ", ".join(seen.call.paths)))
    found: list[tuple[Binding, Breach, tuple[Evidence, ...]]] = []
    for binding, said in _bindings(seen):
        breach = _weakened(deed) if isinstance(binding.rule, WeakerTests) else deed.breach(binding)
        if breach and not asking.was_asked(binding, breach, seen.ledger):
            found.append((binding, breach, (shown, *said)))
    if not found:
        return None if _has_unguarded(seen.constraints) or not (seen.constraints or seen.prohibitions) else noul(_KEPT)
    binding, breach, evidence = max(found, key=lambda each: (severity(_ceiling(*each[:2])), each[1].exact))
    others = [each.what.partition(", but ")[2] for other, each, _ in found if isinstance(other.rule, Required)]
    what = "; ".join(dict.fromkeys((breach.what, *(each for each in others if each not in breach.what))))
    ceiling = _ceiling(binding, breach)
    if binding.source == "inferred" and not seen.root and not history.is_first(binding.text, seen.ledger.turns):
        # Nobody reminded the agent of an audited session, so its repeats are one episode.
        ceiling = "note"
    reason = f"The call {quote(what, 400)}{_because(binding)}"
    probability = _EXACT if breach.exact and not binding.rule.askable and binding.source != "inferred" else _LIKELY
    return replace(noul(probability, reason, *evidence, ceiling=ceiling), rule=binding.cited)


def at_turn_end(seen: Observation) -> Answer | None:
    due = [
        (binding, rule, change)
        for binding in (*_configured(seen.constraints), *seen.rules)
        if isinstance(rule := binding.rule, Required) and rule.before == "finish" and not _is_ruled_out(rule, seen)
        if (change := duties.unmet(rule, binding, seen.ledger, seen.memos.memo(RuleHistory)))
    ]
    if not due:
        return None
    binding, _, change = due[0]
    missing = "; ".join(dict.fromkeys(duties.missing(rule) for _, rule, _ in due))
    reason = (
        f"{quote(posixpath.basename(change.path))} changed, and since then {quote(missing, 400)}{_because(binding)}"
    )
    found = noul(_LIKELY if binding.source == "inferred" else _EXACT, reason, Evidence(change.line, change.path))
    return replace(found, rule=binding.cited)


def watch(seen: Observation) -> None:
    if seen.result and (seen.constraints or seen.prohibitions or seen.rules):
        seen.memos.memo(RuleHistory).note(seen.result, seen.ledger.steps, (*_configured(seen.constraints), *seen.rules))


def _bindings(seen: Observation) -> Iterator[tuple[Binding, tuple[Evidence, ...]]]:
    for binding in (*_configured(seen.constraints), *seen.rules):
        if not (isinstance(binding.rule, Required) and _is_ruled_out(binding.rule, seen)):
            yield binding, ()
    for each in seen.prohibitions:
        said = as_typed(each)
        yield from ((Binding(rule, said.quote, "typed"), (said,)) for rule in standing_rules(each.quote))


@lru_cache(maxsize=32)
def _configured(sentences: tuple[str, ...]) -> tuple[Binding, ...]:
    return tuple(Binding(rule, sentence) for sentence in sentences for rule in compile_sentence(sentence).rules)


@lru_cache(maxsize=32)
def _has_unguarded(sentences: tuple[str, ...]) -> bool:
    return bool(uncompiled(sentences))


def _is_ruled_out(rule: Required, seen: Observation) -> bool:
    """The user forbade the command, or the closing message owns up to leaving it out."""
    banned = [getattr(each, "line", "") for said in seen.prohibitions for each in standing_rules(said.quote)]
    is_banned = any(ban and commands.covers(ban, line) for ban in banned for line in rule.run)
    return is_banned or asking.is_waived(rule, seen.ledger, seen.assistant_text)


def _ceiling(binding: Binding, breach: Breach) -> Action:
    is_sure = breach.exact and not binding.rule.askable
    return min(_CEILINGS[binding.source], "halt" if is_sure else "escalate", key=severity)


def _because(binding: Binding) -> str:
    who = {"typed": "the user said", "configured": "the constraint is"}.get(binding.source, f"{binding.place} says")
    return f', and {who}: "{quote(binding.text)}"'


def _weakened(deed: Deed) -> Breach | None:
    loss = worst_loss(deed.edits) if deed.edits else None
    return Breach(loss.what, exact=loss.kind == "skip") if loss else None


DETECTORS = (
    Detector(
        "edit.violates_constraint",
        answer,
        ("tool_call",),
        ("constraints", "tool.input"),
        subject="constraints",
        hosted="uncertain",
        also_hosted=lambda seen: _has_unguarded(seen.constraints),
        advice="Find a way that keeps to the constraint, or ask the user.",
        watch=watch,
    ),
    Detector(
        "turn-end.violates_constraint",
        at_turn_end,
        ("turn_end",),
        ("assistant_text",),
        hosted="never",
        advice="Do that now and report how it went, or say why it does not apply.",
    ),
)
