"""`touchjudge why ID`"""

import json as jsonlib
import textwrap
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
import typer
from msgspec import Struct

from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say
from touchjudge.dismissals import ID
from touchjudge.errors import InputError
from touchjudge.findings import severity
from touchjudge.judge.calibration import calibration_in_effect
from touchjudge.judge.protocol import Answer
from touchjudge.judge.rubric import Rule, as_label
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.ledger.telling import laid_out, story
from touchjudge.store.store import Store
from touchjudge.text import one_line
from touchjudge.tuning.access import rows, using
from touchjudge.tuning.recorded import Recorded, named

app = new_app()


class Grounds(Struct, frozen=True):
    """All None for a mechanical check. `rule` is the one that fires on the answer in today's rubric."""

    question: str | None = None
    state: dict[str, Any] | None = None
    answer: Answer | None = None
    rule: Rule | None = None


@app.command()
def why(
    id: Annotated[str, typer.Argument(help="An id from an audit, or a number from `touchjudge log`.")],
    json: JsonFlag = False,
) -> None:
    """Explain one finding: the request, the steps that led there, the evidence, and what was done."""
    store, id = Store(), id.strip().lower()
    if ID.fullmatch(id) and _explain_audited(id, json):
        return
    if not (found := named(store, id)):
        raise InputError(f"there is no finding {id}. `touchjudge audit` and `touchjudge log` list them.")
    with using(store):
        grounds = _grounds(store, found)
    if json:
        print_json(found.fields() | msgspec.structs.asdict(grounds))
    else:
        say(laid_out(_sections(found, grounds)))


def _explain_audited(id: str, json: bool) -> bool:
    from touchjudge.auditing.lookup import find
    from touchjudge.auditing.report import title

    if not (found := find(id)):
        return False
    report, finding = found.report, found.finding
    if json:
        about = {"path": found.path, "host": report.host, "session": report.session, "project": report.project}
        print_json(about | msgspec.structs.asdict(finding))
        return True
    head = ("Finding", f"{finding.check}, {finding.action}\n{textwrap.fill(finding.message, 100)}")
    where = ("Where", f"{title(report)}\n{one_line(found.path)}:{finding.line}")
    say(laid_out([head, where, *story(finding), ("Wrong?", f"touchjudge dismiss {id}")]))
    return True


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
    yield from story(finding)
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
