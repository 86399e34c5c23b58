"""All that `doctor` finds out, as sections of plain lines."""

import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from touchjudge.config.load import load, user_file
from touchjudge.config.schema import Settings
from touchjudge.config.tables import CAPABILITIES
from touchjudge.engine import Engine
from touchjudge.errors import InputError
from touchjudge.events import Session
from touchjudge.hosts import skills
from touchjudge.hosts.hook_command import hook_command, trial
from touchjudge.hosts.plan import outstanding
from touchjudge.hosts.protocol import HOSTS, Installation, installer, mapper
from touchjudge.judge.hosted import health
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.runtime import daemons, status
from touchjudge.store.store import Store
from touchjudge.text import plural

_COMPACTION = {
    True: "Compaction: touchjudge can start one, as of the latest turn.",
    False: "Compaction: touchjudge cannot start one, as of the latest turn, so it tells you when to type `/compact`.",
    None: "Compaction: after the first turn, this line says whether touchjudge can start one.",
}


class Section(Struct, frozen=True):
    """`facts` holds for scripts what `lines` says in words. Any problem makes `doctor` exit 1."""

    section: str
    lines: list[str]
    problems: list[str] = []
    facts: dict[str, Any] = {}


def sections(store: Store, environment: Mapping[str, str], hosts: tuple[str, ...] = HOSTS) -> Iterator[Section]:
    settings = load(Path.cwd(), environment)
    yield _settings(settings)
    yield _rules(settings)
    state = _state(store)
    for host in hosts:
        yield _host(host, None if state.problems else store, environment)
    if not state.problems:
        context = Engine(Session("", "", cwd=str(Path.cwd())), settings, store=store, environment=environment).context
        yield Section("capabilities", status.capability_lines(context))
        judge = health.describe(store, settings, environment)
        yield Section("judge", judge.lines, ["The judge needs attention, as said above."] if judge.problem else [])
        yield _errors(store)
    pids = list(daemons.running().values())
    lines = [f"Running as process {pid}." for pid in pids] or ["Not running."]
    # A daemon that a sandboxed host started may be unable to write where this command can.
    fault = trial("claude-code", hook_command("claude-code"), environment) if pids and not state.problems else None
    yield Section("daemon", lines, [f"{fault}. `touchjudge stop` ends it."] if fault else [], {"pids": pids})
    yield state


def _settings(settings: Settings) -> Section:
    values = {
        f"{table}.{key}": value
        for table in (*CAPABILITIES, "judge")
        for key, value in msgspec.to_builtins(getattr(settings, table)).items()
    }
    values["locked"] = settings.locked
    if settings.judge.url:
        # An address may carry a password or a key.
        scheme, _, rest = settings.judge.url.partition("?")[0].rpartition("://")
        values["judge.url"] = f"{scheme}://{rest.rpartition('@')[2]}"
    rows = {name: {"value": value, "source": settings.sources.get(name, "default")} for name, value in values.items()}
    lines = [f"{name} = {msgspec.json.encode(row['value']).decode()}  ({row['source']})" for name, row in rows.items()]
    lines = [f"Your file is {user_file()}", *lines, *settings.notices]
    return Section("settings", lines, list(settings.problems), {"settings": rows})


def _rules(settings: Settings) -> Section:
    rubrics, uncompiled = load_rubrics(), status.uncompiled(settings)
    lines = [f"{plural(len(rubrics.by_name), 'rubric')}, {plural(len(settings.conduct.constraints), 'constraint')}."]
    lines += [f'Did not compile, so only a hosted judge can check it: "{text}"' for text in uncompiled]
    return Section("rules", lines, list(rubrics.problems), {"uncompiled": uncompiled})


def _host(host: str, store: Store | None, environment: Mapping[str, str]) -> Section:
    try:
        found = installer(host).examine(environment)
    except InputError as error:
        found = Installation(False, (str(error),))
    last = status.last_event(store, host) if store else None
    lines = [f"Not installed. `touchjudge install {host}` does that."]
    if found.installed:
        lines = ["Installed." if found.problems else "Installed, and its command answers.", *found.notes]
    if found.installed or last:
        lines.append(f"Last event: {last.describe()}" if last else "No event has arrived yet.")
    compacts = status.can_compact(store, host) if store else None
    if found.installed:
        lines.append(_COMPACTION[compacts])
        if outstanding(installer(host).for_memory(environment, skills.wanted(environment))):
            lines.append(f"The memory skills do not match your settings. Run `touchjudge install {host}`.")
    limits = mapper(host).LIMITS if found.installed else ()
    facts = {"host": host, "installed": found.installed, "last_event": last, "can_compact": compacts, "limits": limits}
    return Section(host, [*lines, *(f"Limit: {limit}" for limit in limits)], list(found.problems), facts)


def _errors(store: Store) -> Section:
    """These are history, and no problem in themselves: one bad payload must not fail `doctor` for ever."""
    query = "SELECT max(at), count(*), place, message, trace FROM errors GROUP BY place, message ORDER BY 1 DESC"
    keys = ("at", "count", "place", "message", "trace")
    errors = [dict(zip(keys, row, strict=True)) for row in store.db.execute(query)]
    lines = [
        f"{status.clock(each['at'])}, {plural(each['count'], 'time')}, in {each['place']}: {each['message']}"
        for each in errors
    ]
    lines.append("The agent went on each time. `--json` has the tracebacks." if errors else "None were swallowed.")
    return Section("errors", lines, facts={"errors": errors})


def _state(store: Store) -> Section:
    if trouble := store.trouble() or _damage(store):
        return Section("state", [], [f"{trouble}. Rules still hold, but nothing is recorded until that is mended."])
    asides = [path for path in store.path.parent.glob("*.damaged-*") if not path.name.endswith(("-wal", "-shm"))]
    lines = [f"Kept in {store.path}", *(f"A damaged database was set aside as {path}" for path in sorted(asides))]
    return Section("state", lines, facts={"path": str(store.path)})


def _damage(store: Store) -> str:
    try:
        verdict = store.db.execute("PRAGMA quick_check(1)").fetchone()[0]
    except sqlite3.Error as error:
        verdict = error
    return "" if verdict == "ok" else f"{store.path} is damaged ({verdict})"
