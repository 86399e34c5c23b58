"""`touchjudge label`: true answers for recorded questions, one key each."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

import typer

from touchjudge.cli.main import new_app
from touchjudge.cli.output import console, say
from touchjudge.cli.questions import NO_RECORDS, QuestionOption, rubrics_in_effect
from touchjudge.errors import InputError
from touchjudge.judge.protocol import Question
from touchjudge.judge.rubric import Rubric
from touchjudge.store.store import Store
from touchjudge.text import plural
from touchjudge.tuning import screen
from touchjudge.tuning.labelling import Item, labelled, unlabelled
from touchjudge.tuning.records import Record, question_ids, read_record, set_label

app = new_app()

_WHOLE, _SKIP, _BACK, _QUIT = "a", "s", "b", "q"
_NARROWEST, _WIDEST = 40, 140
_OPTION_KEYS = "0123456789cdefghijklmnoprtuvwxyz"


@app.command()
def label(
    question: QuestionOption = None,
    relabel: Annotated[bool, typer.Option("--relabel", help="Go through the labels that you gave before.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after this many.")] = None,
) -> None:
    """Give true answers for recorded questions, starting with what was flagged. Every key is saved at once."""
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
            key = _ask(record, item, _title(items, at), asked, given.get(item, item.truth))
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


def _title(items: Sequence[Item], at: int) -> str:
    item, flagged = items[at], sum(each.flagged for each in items)
    if item.flagged:
        place = f"{at + 1} of {flagged:,} flagged"
    elif item.truth:
        place = f"{at + 1} of {len(items):,} labelled"
    else:
        place = f"Not flagged, sample {at + 1 - flagged} (stop when you like)"
    return f"{place}: {item.rubric}.{item.question}"


def _ask(record: Record, item: Item, title: str, asked: Question, earlier: str | None) -> str:
    terminal, truths = console(), _keys(asked)
    width = max(_NARROWEST, min(terminal.width, _WIDEST))
    quotes = [each.quote for each in record.answers[item.question].evidence] if item.flagged else []
    head, question = screen.wrap(title, width), screen.wrap(asked.instructions, width)
    options = [line for option in _options(asked, earlier) for line in screen.wrap(option, width)]
    options.append(f"[{_WHOLE}] all  [{_SKIP}] skip  [{_BACK}] back  [{_QUIT}] quit")
    # Besides these there are two blank lines and the cursor's line.
    room = terminal.height - len(head) - len(question) - len(options) - 3
    lines = screen.fitted(record.state, quotes, width, room)
    while True:
        terminal.print("\n" + "\n".join(head), style="reverse")
        say("\n".join(lines))
        terminal.print("\n" + "\n".join(question), style="bold")
        say("\n".join(options))
        if (key := _read_key([*truths, _WHOLE, _SKIP, _BACK, _QUIT])) != _WHOLE:
            return key
        lines = screen.whole(record.state, quotes, width)


def _options(asked: Question, earlier: str | None) -> Iterator[str]:
    criteria = asked.criteria or {}
    meanings = dict(criteria) if isinstance(criteria, dict) else dict(zip(asked.labels, criteria, strict=True))
    for key, truth in _keys(asked).items():
        meaning = meanings.get({"yes": "true", "no": "false"}[truth] if asked.type == "noul" else truth)
        yield f"[{key}] {truth}{' (your label)' if truth == earlier else ''}{f': {meaning}' if meaning else ''}"


def _read_key(allowed: Sequence[str]) -> str:
    try:
        while (key := typer.getchar().lower()) not in allowed:
            if not key:
                return _QUIT
    except (KeyboardInterrupt, EOFError):
        return _QUIT
    return key
