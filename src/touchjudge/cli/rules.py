import os
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say, warn
from touchjudge.config.load import load
from touchjudge.errors import InputError
from touchjudge.findings import Action, severity
from touchjudge.redaction import quote, redact
from touchjudge.rules import examples, listing
from touchjudge.rules.listing import Listed, describe
from touchjudge.text import plural

app = new_app()
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Write without asking.")]


@app.callback(invoke_without_command=True)
def rules(
    context: typer.Context,
    unguarded: Annotated[bool, typer.Option("--unguarded", help="Only those that no check guards in full.")] = False,
    json: JsonFlag = False,
) -> None:
    """List each rule that holds here, with its source, and what it stops or why it is unguarded."""
    context.obj = json
    if context.invoked_subcommand:
        return
    every = _every_rule()
    for each in (each for each in every if each.gap or not unguarded):
        print_json(_as_json(each)) if json else _show(each)
    if json:
        return
    guarded = sum(bool(each.bindings) for each in every)
    if not every:
        say("No rules here. They come from CLAUDE.md, AGENTS.md and your settings, or `touchjudge rules starter`.")
        return
    say(f"\n{guarded} of {plural(len(every), 'rule')} guarded. Try one with `touchjudge rules test COMMAND-OR-PATH`.")
    if guarded < len(every):
        say("Your agent can type more of them: ask it to use the skill touchjudge-rules.")
    if (mode := load(Path.cwd(), os.environ).conduct.mode) != "enforce":
        say(f"Conduct is set to {mode}, so no call is stopped. `touchjudge mode conduct enforce` changes that.")


@app.command(context_settings={"ignore_unknown_options": True})
def test(
    context: typer.Context,
    words: Annotated[
        list[str], typer.Argument(metavar="EXAMPLE", help="A command, a path, or steps as in a rule's examples.")
    ],
    json: JsonFlag = False,
    fail_on: Annotated[Action | None, typer.Option(help="Exit 1 if a rule of this level would stop it.")] = None,
) -> None:
    """Show which rules a command or a path would break. Nothing is run or changed."""
    every, given = _every_rule(), words[0] if len(words) == 1 else shlex.join(words)
    is_path = " " not in given and any(mark in given for mark in "./")
    tries = [given, *(f"{act} {given}" for act in ("edit", "create", "read", "rm", "git add") if is_path)]
    bindings, here = [binding for each in every for binding in each.bindings], Path.cwd().as_posix()
    broken = dict(pair for example in reversed(tries) for pair in examples.play(example, bindings, here, look=True))
    for each in every:
        if hows := [broken[binding].replace(f"{here}/", "") for binding in each.bindings if binding in broken]:
            if json or context.obj:
                print_json(_as_json(each) | {"breach": hows[0]})
            else:
                say(f"Stopped, as {quote(hows[0])}.\n  {_place(each)}  {quote(each.text, 400)}")
    if not (broken or json or context.obj):
        say("No guarded rule stops that.")
    if fail_on and any(
        severity("warn" if each.source == "inferred" else "halt") >= severity(fail_on) for each in broken
    ):
        raise typer.Exit(1)


@app.command()
def add(
    file: Annotated[Path | None, typer.Argument(help="A TOML file of [[conduct.rules]] tables with examples.")] = None,
    sentence: Annotated[str, typer.Option(metavar="TEXT", help="In place of a file: one rule in plain words.")] = "",
    everywhere: Annotated[bool, typer.Option("--everywhere", help="For every project, not only this one.")] = False,
    shared: Annotated[bool, typer.Option("--shared", help="Write to the project's .touchjudge.toml.")] = False,
    yes: Yes = False,
) -> None:
    """Check rules against their examples and this project's past sessions, then ask before adding them."""
    from touchjudge.cli import adding_rules

    if bool(file) == bool(sentence.strip()) or (shared and everywhere):
        raise InputError("give either a file or --sentence, and at most one of --shared and --everywhere")
    adding_rules.add(file or sentence.strip(), shared=shared, everywhere=everywhere, yes=yes)


@app.command()
def starter(yes: Yes = False) -> None:
    """Offer a few rules for every project: destructive git commands, secrets and bypassed hooks."""
    from touchjudge.cli import adding_rules

    adding_rules.offer_starters(yes=yes)


def _every_rule() -> list[Listed]:
    settings = load(Path.cwd(), os.environ)
    problems = list(settings.problems)
    found = listing.every_rule(settings, os.environ, problems)
    problems += [
        f"a typed rule fails its example: {each}" for rule in settings.conduct.rules for each in examples.failures(rule)
    ]
    for problem in problems:
        warn(problem)
    return found


def _as_json(each: Listed) -> dict[str, Any]:
    return {
        "file": each.file,
        "line": each.line,
        "text": redact(each.text),
        "guarded": bool(each.bindings),
        "gap": each.gap,
        "stale": each.stale,
        "rules": [examples.illustrated(binding.rule) for binding in each.bindings],
    }


def _show(each: Listed) -> None:
    say(f"{_place(each)}  {quote(each.text, 300)}")
    for binding in each.bindings:
        say(f"    stops {quote(describe(binding.rule), 300)}")
    if each.gap:
        say(f"    {'partly ' * bool(each.bindings)}unguarded: {each.gap}")
    if each.stale:
        say(f"    its source sentence in {quote(each.bindings[0].place)} has changed or gone")


def _place(each: Listed) -> str:
    return f"{each.file}:{each.line}" if each.line else each.file
