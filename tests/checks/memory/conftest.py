import json

import pytest

from tests.vault.vaults import put
from touchjudge.events import Prompt, Session
from touchjudge.runtime.caller import Caller
from touchjudge.runtime.sessions import Sessions


class Agent:
    """A session on the real engine and store, with its state saved between events."""

    def __init__(self, cwd, host, id):
        self.sessions, self.caller = Sessions(), Caller(Session(host, id, cwd=str(cwd)))

    def send(self, *events):
        """The reply to the last event, once all background work is done."""
        for event in events:
            outcome = self.sessions.handle(self.caller, [event])
            outcome.finish()
        assert self.sessions.store.db.execute("SELECT * FROM errors").fetchall() == []
        return outcome.reply

    def context(self, prompt):
        return "\n".join(self.send(Prompt(prompt)).context)

    def tool(self, name, **arguments):
        return json.loads(self.sessions.run_tool(self.caller, name, arguments))

    def command(self, line):
        return self.sessions.command(self.caller, line)


@pytest.fixture
def vault(home):
    put(home / "vault", "notes/webhooks.md", "Webhook retries must reuse the idempotency key.", id="hooks")
    return home / "vault"


@pytest.fixture
def start(vault, project, configure):
    """Start a session. `settings` continues the `[memory]` table."""

    def start(settings="", *, cwd=project, host="claude-code", id="s1"):
        configure(f'[style]\nmode = "off"\n[memory]\nvault = "{vault}"\n{settings}')
        return Agent(cwd, host, id)

    return start
