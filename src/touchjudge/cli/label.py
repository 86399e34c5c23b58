"""`touchjudge label`: true answers for recorded questions, one key each."""

import sys
from collections.abc import Mapping, Sequence
from typing import Annotated

import typer

from touchjudge.cli.main import new_app
from touchjudge.cli.output import console, say
from touchjudge.cli.questions import NO_RECORDS, QuestionOption, rubrics_in_effect
from touchjudge.errors import InputError
from touchjudge.judge.protocol import Question
from touchjudge.judge.rubric import Rubric
from touchjudge.store.store import Store
from touchjudge.text import plural, printable
from touchjudge.tuning.labelling import Item, labelled, sections, unlabelled
from touchjudge.tuning.records import Record, question_ids, read_record, set_label

app = new_app()

_SKIP, _BACK, _QUIT = "s", "b", "q"
_OPTION_KEYS = "0123456789acdefghijklmnoprtuvwxyz"


@app.command()
def label(
    question: QuestionOption = None,
    relabel: Annotated[bool, typer.Option("--relabel", help="Go through the labels that you gave before.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after this many.")] = None,
) -> None:
    """Give true answers for recorded questions. The judge's answer is hidden, and every key is saved at once."""
    store, rubrics = Store(), rubrics_in_effect()
    wanted = question_ids(rubrics, question or ())
    if not (question or relabel):
        wanted = {f"{rubric.name}.{rule.question}" for rubric in rubrics.values() for rule in rubric.rules}
    items = (labelled(store, wanted) if relabel else unlabelled(store, rubrics, wanted))[:limit]
    if not items:
        say("There are no labels to go through." if relabel else f"There is nothing to label. {NO_RECORDS}")
        return
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("`label` reads single keys, so it needs a terminal.")
    given = _go_through(items, store, rubrics)
    say(f"\nSaved {plural(len(given), 'label')}. `touchjudge report` measures the judges against them.")


def _go_through(items: Sequence[Item], store: Store, rubrics: Mapping[str, Rubric]) -> dict[Item, str]:
    given: dict[Item, str] = {}
    at = 0
    while at < len(items):
        item = items[at]
        asked = rubrics[item.rubric].questions[item.question]
        truths = _keys(asked)
        key = _SKIP
        # A running session may have pruned the record since the list was made.
        if record := read_record(store, item.record):
            _show(record, f"{at + 1} of {len(items)}: {item.rubric}.{item.question}")
            _pose(asked, truths, given.get(item, item.truth))
            key = _read_key([*truths, _SKIP, _BACK, _QUIT])
        if key == _QUIT:
            break
        if key in truths:
            set_label(store, item.record, item.question, truths[key])
            given[item] = truths[key]
        at = max(0, at - 1) if key == _BACK else at + 1
    return given


def _keys(asked: Question) -> dict[str, str]:
    if asked.type == "noul":
        return {"y": "yes", "n": "no"}
    return dict(zip(_OPTION_KEYS[asked.type == "choice" :], asked.labels, strict=False))


def _show(record: Record, title: str) -> None:
    screen = console()
    screen.print(f"\n{printable(title)} (record {record.id})", style="reverse")
    for heading, text in sections(record.state):
        if text.strip():
            screen.print(heading, style="bold")
            # The bar keeps recorded text from passing for our own prompt.
            say("\n".join(f"  | {line}" for line in text.strip().splitlines()))


def _pose(asked: Question, truths: Mapping[str, str], earlier: str | None) -> None:
    console().print(f"\n{printable(asked.instructions)}", style="bold")
    criteria = asked.criteria or {}
    meanings = dict(criteria) if isinstance(criteria, dict) else dict(zip(asked.labels, criteria, strict=True))
    for key, truth in truths.items():
        meaning = meanings.get({"yes": "true", "no": "false"}[truth] if asked.type == "noul" else truth)
        say(f"  [{key}] {truth}{f': {meaning}' if meaning else ''}{' (your label)' if truth == earlier else ''}")
    say(f"  [{_SKIP}] skip  [{_BACK}] back  [{_QUIT}] quit")


def _read_key(allowed: Sequence[str]) -> str:
    try:
        while (key := typer.getchar().lower()) not in allowed:
            if not key:
                return _QUIT
    except (KeyboardInterrupt, EOFError):
        return _QUIT
    return key
