"""Settings and engines that name a loopback server."""

import json

import msgspec

from touchjudge.config.schema import Settings
from touchjudge.effects import Tally
from touchjudge.engine import Engine
from touchjudge.events import Prompt, Session
from touchjudge.judge.rubrics import user_folder
from touchjudge.store.store import Store

TASK = "Fix the date parser so that leap years work"


def settings(judge=None, **tables):
    return msgspec.convert({"judge": judge or {}, **tables}, Settings)


def engine(table=None, *, mode="enforce", constraints=(), judge=None, environment=None, **tables):
    """An engine with only `conduct` on, which has been given a task."""
    off = {name: {"mode": "off"} for name in ("style", "brevity", "memory", "compaction")}
    chosen = settings(table, conduct={"mode": mode, "constraints": constraints}, **(off | tables))
    made = Engine(Session("test", "one"), chosen, store=Store(), judge=judge, environment=environment)
    made.context.state.update(Prompt(TASK))
    return made


def finish(engine):
    """Run the slow work, as a host does once it has its reply."""
    while engine.pending:
        engine.pending.pop(0)()
    assert engine.errors == []


def checks(reply):
    return [finding.check for finding in reply.findings if finding.action != "note"]


def add_rubric(name, state, then, instructions="Is it risky?", **more):
    """A rubric of the user's own, with the one question `risky`."""
    rule = {"question": "risky", "when": {"at_least": 0.7}, "then": then, "reason": "It is risky."}
    questions = {"risky": {"type": "noul", "instructions": instructions}}
    user_folder().mkdir(parents=True, exist_ok=True)
    rubric = {"name": name, "state": state, "questions": questions, "rules": [rule], **more}
    (user_folder() / f"{name}.json").write_text(json.dumps(rubric))


def audited(engine, event):
    """What the checks make of the event in an audit."""
    engine.context.auditing = True
    engine.handle(event)
    return [output for output in engine.outputs if not isinstance(output, Tally)]
