"""Whether a call breaks a constraint. Only an exact match of a configured constraint may halt."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from touchjudge.detectors.tests import worst_loss
from touchjudge.findings import Action, Cited, Evidence
from touchjudge.judge.detector import Detector
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul
from touchjudge.redaction import quote
from touchjudge.rules import uncompiled
from touchjudge.rules.breaches import Breach, Deed
from touchjudge.rules.compiler import compile_sentence
from touchjudge.rules.prohibitions import as_typed, standing_rules
from touchjudge.rules.types import Rule, WeakerTests

_EXACT, _LIKELY, _KEPT = 0.99, 0.8, 0.03


def answer(seen: Observation) -> Answer | None:
    if seen.call is None or not (seen.constraints or seen.prohibitions):
        return None
    deed = Deed(seen.call)
    answers: list[Answer] = []
    for sentence in seen.constraints:
        answers += _broken(
            deed, compile_sentence(sentence).rules, Evidence(seen.line, sentence), seen.line, typed=False
        )
    for each in seen.prohibitions:
        answers += _broken(deed, standing_rules(each.quote), as_typed(each), seen.line, typed=True)
    if answers:
        return max(answers, key=lambda found: (found.ceiling == "halt", found.probability))
    return None if uncompiled(seen.constraints) else noul(_KEPT)


def _broken(deed: Deed, rules: Sequence[Rule], source: Evidence, line: int, *, typed: bool) -> Iterator[Answer]:
    for rule in rules:
        if breach := _weakened(deed) if isinstance(rule, WeakerTests) else deed.breach(rule):
            said = quote(source.quote)
            exact = breach.exact and not rule.askable
            reason = f'The call {quote(breach.what)}, and {"the user said" if typed else "the constraint is"}: "{said}"'
            evidence = [Evidence(line, quote(deed.call.command or ", ".join(deed.call.paths)))]
            evidence += [source] if typed else []
            ceiling: Action = "halt" if exact and not typed else "escalate"
            cited = Cited(said, "typed" if typed else "configured", askable=rule.askable)
            yield replace(noul(_EXACT if exact else _LIKELY, reason, *evidence, ceiling=ceiling), rule=cited)


def _weakened(deed: Deed) -> Breach | None:
    loss = worst_loss(deed.edits)
    return Breach(loss.what, exact=loss.kind == "skip") if loss else None


DETECTORS = (
    Detector(
        "edit.violates_constraint",
        answer,
        ("tool_call",),
        ("constraints", "tool.input"),
        subject="constraints",
        hosted="uncertain",
        also_hosted=lambda seen: bool(uncompiled(seen.constraints)),
        advice="Find a way that keeps to the constraint, or ask the user.",
    ),
)
