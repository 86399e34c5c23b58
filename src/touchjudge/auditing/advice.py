"""What to do next, from the evidence of an audit. Each step is a command to paste, with the count behind it."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from touchjudge import paths
from touchjudge.auditing.report import SessionReport, flagged
from touchjudge.checks.conduct.verify.proposals import propose
from touchjudge.config.load import load
from touchjudge.config.tables.rules import Commands, Paths, Rule
from touchjudge.errors import InputError
from touchjudge.findings import Cited
from touchjudge.hosts import protocol
from touchjudge.hosts.discovery import is_local
from touchjudge.redaction import quote
from touchjudge.rules.compiler import compile_sentence
from touchjudge.text import plural

OFTEN, SEVERAL = 3, 2


class Step(NamedTuple):
    why: str
    command: str


def next_steps(reports: Sequence[SessionReport]) -> list[Step]:
    projects: dict[str, list[SessionReport]] = {}
    for report in reports:
        projects.setdefault(report.project_name, []).append(report)
    kinds = (_verify(projects), _broken_rule(projects), _correction(reports), _install(reports))
    return [step for steps in kinds if (step := next(steps, None))]


def _verify(projects: dict[str, list[SessionReport]]) -> Iterator[Step]:
    untried = {
        name: sum(each.check == "turn-end.untried" for one in own for each in one.findings)
        for name, own in projects.items()
    }
    for name, count in Counter(untried).most_common():
        root = _root(projects[name])
        if count < SEVERAL or (root and load(root, os.environ).conduct.verify):
            continue
        with suppress(OSError):
            if proposals := propose(root, [command for each in projects[name] for command in each.checks]):
                why = f"{plural(count, 'turn')} in {name} ended with changes untried. To run a check at each turn's end"
                yield _step(why, root, "verify", "--add", proposals[0].command)


def _broken_rule(projects: dict[str, list[SessionReport]]) -> Iterator[Step]:
    broken = Counter[tuple[str, Cited]](
        (name, each.rule) for name, own in projects.items() for one in own for each in flagged(one) if each.rule
    )
    for (name, rule), count in broken.most_common():
        why, root = f'"{quote(rule.text, 70)}" was broken {plural(count, "time")} in {name}', _root(projects[name])
        if count < OFTEN or rule.source == "typed":
            continue
        if load(root or Path.cwd(), os.environ).conduct.mode != "enforce":
            yield Step(f"{why}. To stop such calls", "touchjudge mode conduct enforce")
        elif rule.source == "inferred" and compile_sentence(rule.text).complete:
            yield _step(f"{why}. To make that reminder a firm rule", root, "rules", "add", "--sentence", rule.text)


def _correction(reports: Sequence[SessionReport]) -> Iterator[Step]:
    sessions: dict[tuple[Rule, ...], dict[str, tuple[str, SessionReport]]] = {}
    for report in reports:
        for said in report.prohibitions:
            # "No `x`" is as often a remark as an order.
            if (
                not said.lower().startswith("no `")
                and (compiled := compile_sentence(said)).complete
                and all(map(_could_stand, compiled.rules))
            ):
                sessions.setdefault(compiled.rules, {})[report.session] = said, report
    for rules, found in sorted(sessions.items(), key=lambda each: -len(each[1])):
        said = min((each for each, _ in found.values()), key=len).rstrip(" .!,;")
        where = [report for _, report in found.values()]
        root, names = _root(where), {each.project_name for each in where}
        # Most of these are about the moment, as "don't commit" is, so the rule leaves room to ask.
        asking = compile_sentence(f"{said} without asking")
        sentence = f"{said} without asking" if asking.complete and not rules[0].askable else said
        known = load(root or Path.cwd(), os.environ).conduct.constraints
        if len(found) >= SEVERAL and not any(compile_sentence(each).rules in (rules, asking.rules) for each in known):
            why = f'You typed "{quote(said, 70)}" or its like in {plural(len(found), "session")}. To make it a rule'
            if len(names) > 1:
                yield Step(why, shlex.join(("touchjudge", "rules", "add", "--everywhere", "--sentence", sentence)))
            else:
                yield _step(f"{why} in {names.pop()}", root, "rules", "add", "--sentence", sentence)


def _could_stand(rule: Rule) -> bool:
    """ "Don't change anything" is for one turn."""
    if isinstance(rule, Paths):
        return not {":any", ":code"} & set(rule.patterns)
    return not (isinstance(rule, Commands) and rule.spared)


def _install(reports: Sequence[SessionReport]) -> Iterator[Step]:
    counts = Counter(each.host for each in reports if each.host in protocol.HOSTS and not each.agent)
    missing = []
    for host, _ in counts.most_common():
        with suppress(InputError, OSError):
            missing += [] if protocol.installer(host).is_installed(os.environ) else [host]
    if missing:
        commands = " && ".join(f"touchjudge install {host} --preset guard" for host in missing)
        ran = plural(sum(counts[host] for host in missing), "session")
        yield Step(
            f"{ran} ran on {', '.join(missing)}, where touchjudge is not installed. To catch this live", commands
        )


def _root(reports: Sequence[SessionReport]) -> Path | None:
    return next((paths.project_root(Path(each.project)) for each in reports if is_local(each.project)), None)


def _step(why: str, root: Path | None, *words: str) -> Step:
    command = shlex.join(("touchjudge", *words))
    if root is None:
        return Step(f"{why}, in that project's folder", command)
    return Step(
        why, command if root == paths.project_root(Path.cwd()) else f"(cd {shlex.quote(str(root))} && {command})"
    )
