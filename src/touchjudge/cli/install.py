import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from touchjudge.cli.changes import DryRun, Host, as_json, preview, refresh_skills, report, report_kept
from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say, warn
from touchjudge.config import edit
from touchjudge.config.load import load, user_file
from touchjudge.config.schema import Settings
from touchjudge.config.tables import CAPABILITIES, Mode
from touchjudge.files import read_toml
from touchjudge.hosts import plan, skills
from touchjudge.hosts.protocol import installer
from touchjudge.runtime.status import modes
from touchjudge.text import plural

app = new_app()


class Preset(StrEnum):
    watch = "watch"
    guard = "guard"
    strict = "strict"


_OFFER = """\
  watch   Everything is recorded, and nothing reaches the agent.
  guard   Conduct is enforced: broken rules are denied and false claims sent back. Suggested.
  strict  As guard, with the length limits and compaction at the budget."""
_MEANINGS = {"off": "does nothing", "log": "records only", "advise": "tells you, not the agent", "enforce": "acts"}


@app.command()
def install(
    host: Host,
    preset: Annotated[Preset | None, typer.Option(help="Set the modes of all capabilities.")] = None,
    dry_run: DryRun = False,
    json: JsonFlag = False,
) -> None:
    """Supervise a host from now on. Other hooks and settings are kept, and changed files are backed up."""
    target = installer(host)
    changes = plan.outstanding(target.install(os.environ))
    if preset is None and changes and not (dry_run or json or user_file().exists()):
        preset = _offer()
    if preset and user_file().exists():
        read_toml(user_file())  # If it does not parse, stop before anything is changed.
    memory_mode: Mode | None = ("log" if preset is Preset.watch else "enforce") if preset else None
    changes += plan.outstanding(target.for_memory(os.environ, skills.wanted(os.environ, memory_mode)))
    for_rules = skills.rules_wanted(os.environ, memory_mode)
    changes += plan.outstanding(skills.plan_rules_skill(target.skills_folder(os.environ), for_rules))
    backups = [] if dry_run else plan.apply(changes)
    if preset and not dry_run:
        edit.save(_values(preset))
        refresh_skills()
    settings = load(Path.cwd(), os.environ)
    for problem in settings.problems:
        warn(problem)
    if json:
        more = {"preset": preset, "modes": modes(settings), "next": target.AFTERWARDS}
        print_json(as_json(host, changes, backups, dry_run) | more)
    elif dry_run:
        if preset:
            say(f"Would save the {preset} preset in {user_file()}")
        preview(changes)
    else:
        say(f"Installed touchjudge in {host}." if changes else f"touchjudge is already installed in {host}.")
        report(changes, backups)
        report_kept(target.skills_folder(os.environ))
        if changes and settings.conduct.mode in ("advise", "enforce"):
            _tell_of_rules(settings)
        say(f"\n{_what_is_on(settings)}\n\n{target.AFTERWARDS}".rstrip())


def _tell_of_rules(settings: Settings) -> None:
    from touchjudge.cli.adding_rules import offer_starters
    from touchjudge.rules.listing import every_rule

    if every := every_rule(settings, os.environ, []):
        guarded = sum(bool(each.bindings) for each in every)
        say(f"\nHere {guarded} of {plural(len(every), 'rule')} can be guarded. `touchjudge rules` lists them.")
    if sys.stdin.isatty() and sys.stdout.isatty():
        offer_starters(yes=False)
    else:
        say("`touchjudge rules starter` offers rules on destructive git commands, secrets and bypassed hooks.")


def _offer() -> Preset | None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return None
    say(_OFFER)
    while (answer := typer.prompt("Which preset?", default="guard").strip().lower()) not in list(Preset):
        say("Type watch, guard or strict.")
    return Preset(answer)


def _values(preset: Preset) -> dict[str, object]:
    """Every preset sets the same keys, so that a later one undoes an earlier one."""
    chosen = (
        dict.fromkeys(CAPABILITIES, "log") if preset is Preset.watch else {**modes(Settings()), "conduct": "enforce"}
    )
    values: dict[str, object] = {f"{name}.mode": mode for name, mode in chosen.items()}
    strict = preset is Preset.strict
    return values | {"compaction.trigger": strict} | ({"brevity.mode": "enforce"} if strict else {})


def _what_is_on(settings: Settings) -> str:
    remarks = {
        "memory": "" if settings.memory.vault else ", once `touchjudge memory init` has given it a vault",
        "compaction": "" if settings.compaction.trigger else ", but starts no compaction itself",
    }
    rows = [
        f"  {name:<12}{mode:<9}{_MEANINGS[mode]}{remarks.get(name, '') if mode == 'enforce' else ''}"
        for name, mode in modes(settings).items()
    ]
    how = f"Change one with `touchjudge mode CAPABILITY MODE`, or in {user_file()}."
    return "\n".join(
        ["Now on:", *rows, how, "`touchjudge log` lists findings, and `touchjudge doctor` checks the setup."]
    )
