"""`touchjudge rubrics`: the rubrics in effect, and which judge can answer each question."""

import os
from pathlib import Path
from typing import Any

import msgspec

from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say, warn
from touchjudge.config.load import load
from touchjudge.detectors import declared
from touchjudge.judge.panel import Panel
from touchjudge.judge.rubric import Rubric, Rule, as_label
from touchjudge.judge.rubrics import load_rubrics, user_folder

app = new_app()


@app.command()
def rubrics(json: JsonFlag = False) -> None:
    """List the rubrics, their rules, and which judge can answer each question."""
    settings, loaded = load(Path.cwd(), os.environ), load_rubrics()
    panel = Panel(settings, os.environ, None, detectors=declared())
    for name, rubric in loaded.by_name.items():
        source = str(loaded.files[name]) if loaded.files[name].parent == user_folder() else "built-in"
        if json:
            print_json(_fields(rubric, source, panel))
        else:
            _describe(rubric, source, panel)
    if not json:
        say(f"A JSON file in {user_folder()} adds a rubric, or replaces the one of the same name.")
    for problem in (*settings.problems, *loaded.problems):
        warn(problem)


def _judges(rubric: Rubric, question: str, panel: Panel) -> list[str]:
    own = ["embedded"] if panel.embedded(rubric, question) else []
    return [*own, panel.settings.judge.backend] if panel.hosted else own


def _events(rubric: Rubric, panel: Panel) -> list[str]:
    return list(dict.fromkeys(moment for name in rubric.questions for moment in panel.moments(rubric, name)))


def _fields(rubric: Rubric, source: str, panel: Panel) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(rubric)
    for name, question in fields["questions"].items():
        question.update(judges=_judges(rubric, name, panel), skipped=panel.settings.skips(rubric.name, name))
    return fields | {"source": source, "events": _events(rubric, panel)}


def _describe(rubric: Rubric, source: str, panel: Panel) -> None:
    say(f"{rubric.name} ({source}; asked at {', '.join(_events(rubric, panel))})")
    for name, question in rubric.questions.items():
        judges = ", ".join(_judges(rubric, name, panel)) or "nobody: it needs a hosted judge"
        say(f"  {name} ({question.type}): {question.instructions}")
        say("    skipped by the settings" if panel.settings.skips(rubric.name, name) else f"    answered by {judges}")
        for rule in rubric.rules:
            if rule.question == name:
                say(f"    {rule.then} when {_condition(rule)}")
    say()


def _condition(rule: Rule) -> str:
    ((name, value),) = msgspec.to_builtins(rule.when).items()
    if name == "uncertain":
        return "uncertain" if value else "not uncertain"
    return f"the answer is {as_label(value)}" if name == "is" else f"{name.replace('_', ' ')} {value:g}"
