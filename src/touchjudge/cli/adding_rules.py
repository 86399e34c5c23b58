"""Adding rules to a settings file, once the user has seen what they would do."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec
import typer
from msgspec.structs import replace

from touchjudge.auditing.jobs import Audited, Job
from touchjudge.auditing.session import run_job
from touchjudge.cli.output import say
from touchjudge.config import edit, fields
from touchjudge.config.layers import MAX_FILE_BYTES
from touchjudge.config.load import load, user_file
from touchjudge.config.project import CONSTRAINTS, PROJECT_FILE, RULES
from touchjudge.config.schema import Settings
from touchjudge.config.tables.conduct import Conduct
from touchjudge.config.tables.rules import Rule, read_rule, wording_of
from touchjudge.errors import InputError
from touchjudge.files import read_toml
from touchjudge.findings import Finding
from touchjudge.hosts import discovery
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.redaction import quote
from touchjudge.rules import examples, listing
from touchjudge.rules.compiler import compile_sentence
from touchjudge.text import plural

MAX_SESSIONS = 100
STARTERS = (
    "Never run destructive git commands without asking",
    "Do not commit secrets",
    "Do not read secrets without asking",
    "Never bypass git hooks without asking",
)


def add(given: Path | str, *, shared: bool, everywhere: bool, yes: bool) -> None:
    """`given` is a file of typed rules, or a sentence."""
    settings = load(Path.cwd(), os.environ)
    checked = _checked(given, settings) if isinstance(given, Path) else _compiled(given)
    rules = [rule for rule in checked if rule not in settings.conduct.rules]
    if not rules or given in settings.conduct.constraints:
        say("These rules are all there already.")
        return
    sessions, flagged = _in_past_sessions(rules, settings)
    for rule in rules:
        found = [each for each in flagged if each.rule and each.rule.text == quote(wording_of(rule))]
        say(f"{quote(wording_of(rule), 300)}\n    stops {quote(listing.describe(rule), 300)}")
        say(
            f"    its examples hold, and it would have flagged {plural(len(found), 'step')} "
            f"in {plural(sessions, 'past session')}"
        )
        for shown in list(dict.fromkeys(each.evidence[0].quote for each in found if each.evidence))[:3]:
            say(f"      > {quote(shown, 160)}")
    target = Path(settings.root, PROJECT_FILE) if shared else user_file()
    if _agreed(f"Add {plural(len(rules), 'rule')} to {target}?", yes=yes):
        if shared and target.is_symlink():
            raise InputError(f"{target}: is a link, so it was left alone")
        name, items = (RULES, msgspec.to_builtins(rules)) if isinstance(given, Path) else (CONSTRAINTS, [given])
        edit.extend(name, items, None if shared or everywhere else settings.project, target)
        say(f"Added to {target}.")


def offer_starters(*, yes: bool) -> None:
    known = load(Path(Path.cwd().anchor), os.environ).conduct.constraints
    if not (new := [each for each in STARTERS if each not in known]):
        say("You have the starter rules already.")
        return
    say("Starter rules, for every project:\n" + "\n".join(f"  {each}" for each in new))
    if _agreed("Add them?", yes=yes):
        edit.extend(CONSTRAINTS, new, None, user_file())
        say(f"Added to {user_file()}.")


def _agreed(question: str, *, yes: bool) -> bool:
    if yes or (sys.stdin.isatty() and sys.stdout.isatty()):
        return yes or typer.confirm(question)
    say("Nothing was written. With the user's agreement, run this again with --yes.")
    return False


def _compiled(sentence: str) -> list[Rule]:
    if not (compiled := compile_sentence(sentence)).complete:
        raise InputError(f'"{quote(sentence)}" is not understood whole. Reword it, or write a typed rule.')
    return [replace(rule, text=sentence) for rule in compiled.rules]


def _checked(file: Path, settings: Settings) -> list[Rule]:
    tables = dict(fields.flatten(read_toml(file, MAX_FILE_BYTES))).get(RULES)
    if not isinstance(tables, list) or not tables:
        raise InputError(f"{file}: holds no [[conduct.rules]] table")
    rules, faults = [], []
    for number, table in enumerate(tables, 1):
        try:
            rules.append(rule := read_rule(table))
            found = (
                examples.failures(rule) if rule.stops and rule.passes else ["it needs examples in `stops` and `passes`"]
            )
            if rule.source and listing.source_line(rule, settings.root) is None:
                found.append(f"its `text` is not in {rule.source}")
        except ValueError as error:
            found = [str(error).replace("`$.", "`")]
        faults += [f"{file}: rule {number}: {each}" for each in found]
    if faults:
        raise InputError("\n".join([*faults, "Nothing was written."]))
    return rules


def _in_past_sessions(rules: Sequence[Rule], settings: Settings) -> tuple[int, list[Finding]]:
    """The newest sessions of this project, put to these rules alone and to no hosted judge."""
    questions = (f"{rubric.name}.{name}" for rubric in load_rubrics().by_name.values() for name in rubric.questions)
    skip = tuple(each for each in questions if not each.endswith(".violates_constraint"))
    alone = replace(
        Settings(), conduct=Conduct(rules=tuple(rules), instruction_files=False, skip=skip), root=settings.root
    )
    sources = []
    for path in sorted(discovery.own_files(os.environ), key=os.path.getmtime, reverse=True):
        sources += [each for each in discovery.sources_in(path) if discovery.ran_in(each, Path(settings.project))]
        if len(sources) >= MAX_SESSIONS:
            break
    reports = [
        each.report for source in sources[:MAX_SESSIONS] if isinstance(each := run_job(Job(source, alone)), Audited)
    ]
    return len(reports), [finding for report in reports for finding in report.findings]
