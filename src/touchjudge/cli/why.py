"""`touchjudge why ID`: what the judge saw and answered, the rule that fired, and what was done."""

import json as jsonlib
import textwrap
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
import typer
from msgspec import Struct

from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say
from touchjudge.cli.recorded import Recorded, findings
from touchjudge.errors import InputError
from touchjudge.findings import severity
from touchjudge.judge.calibration import calibration_in_effect
from touchjudge.judge.protocol import Answer
from touchjudge.judge.rubric import Rule, as_label
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.store.store import Store
from touchjudge.tuning.access import rows, using

app = new_app()


class Grounds(Struct, frozen=True):
    """All None for a mechanical check. `rule` is the one that fires on the answer in today's rubric."""

    question: str | None = None
    state: dict[str, Any] | None = None
    answer: Answer | None = None
    rule: Rule | None = None


@app.command()
def why(
    id: Annotated[int, typer.Argument(min=1, max=2**62, help="A number from `touchjudge log`.", show_default=False)],
    json: JsonFlag = False,
) -> None:
    """Explain one finding: the state, the answer, the rule, and what was done."""
    store = Store()
    found = findings(store, "WHERE id = ?", id)
    if not found:
        raise InputError(f"there is no finding {id}. `touchjudge log` lists the recent ones.")
    with using(store):
        grounds = _grounds(store, found[0])
    if json:
        print_json(found[0].fields() | msgspec.structs.asdict(grounds))
        return
    for heading, text in _sections(found[0], grounds):
        first, _, rest = text.partition("\n")
        say(f"{heading:<10}{first}\n{textwrap.indent(rest, ' ' * 10)}".rstrip())


def _grounds(store: Store, recorded: Recorded) -> Grounds:
    found = list(rows(store, "SELECT rubric, state, answers FROM records WHERE id = ?", recorded.record))
    if not found:
        return Grounds()
    name, state, answers = found[0]
    asked = recorded.finding.check.removeprefix(f"{name}.")
    answer = msgspec.json.decode(answers, type=dict[str, Answer]).get(asked)
    rubric = load_rubrics().by_name.get(name)
    if rubric is None or answer is None or asked not in rubric.questions:
        return Grounds(state=jsonlib.loads(state), answer=answer)
    rule = calibration_in_effect().rubric(rubric, {asked: answer}).fired(asked, answer)
    return Grounds(rubric.questions[asked].instructions, jsonlib.loads(state), answer, rule)


def _sections(recorded: Recorded, grounds: Grounds) -> Iterator[tuple[str, str]]:
    finding, fields = recorded.finding, recorded.fields()
    yield "Finding", f"{finding.check}, {finding.action}\n{finding.message}"
    yield "Where", f"{fields['time']}, {fields['host']} session {fields['session']}\n{recorded.project}"
    for evidence in finding.evidence:
        yield "Evidence", textwrap.indent(evidence.quote, "> ")
    if grounds.state is not None:
        yield "State", jsonlib.dumps(grounds.state, indent=2, ensure_ascii=False)
    if grounds.question:
        yield "Question", textwrap.fill(grounds.question, 100)
    if answer := grounds.answer:
        shares = ", ".join(f"{label} {share:.2f}" for label, share in answer.probabilities.items())
        yield "Answer", f"{answer.label} ({shares}), from the {answer.judge} judge\n{answer.reason}"
    yield "Rule", _rule(recorded, grounds)
    yield "Done", recorded.done


def _rule(recorded: Recorded, grounds: Grounds) -> str:
    if recorded.record is None:
        return "A mechanical check, which asks no judge."
    if grounds.answer is None:
        return "The judge's record is no longer kept."
    if grounds.rule is None:
        return "The rubric has changed, and no rule fires on this answer now."
    rule, ceiling = grounds.rule, grounds.answer.ceiling
    ((test, value),) = msgspec.to_builtins(rule.when).items()
    capped = f", which this answer limits to {ceiling}" if severity(ceiling) < severity(rule.then) else ""
    return f"when {rule.question} {test} {as_label(value)}, then {rule.then}{capped}"
