import os
import subprocess

import pytest

from tests import steps
from touchjudge.checks.style.capability import CAPABILITY
from touchjudge.config.load import load
from touchjudge.engine import Engine
from touchjudge.events import AssistantMessage, Prompt, Session, SessionStart, ToolCall, ToolResult, TurnEnd
from touchjudge.replies import Abilities
from touchjudge.state import SessionState
from touchjudge.store.store import Store


class Agent:
    """A session whose state is saved and read again around every event, as across restarts of the daemon."""

    def __init__(self, project, system_prompt=True):
        self.project, self.state, self.store = project, SessionState().encode(), Store()
        self.abilities = Abilities(
            system_prompt=system_prompt, context_at=(SessionStart, Prompt, ToolCall, ToolResult, TurnEnd)
        )

    def engine(self):
        session, settings = Session("pi", "1", cwd=str(self.project)), load(self.project, os.environ)
        state = SessionState.decode(self.state)
        return Engine(
            session, settings, state=state, store=self.store, abilities=self.abilities, environment=os.environ
        )

    def send(self, event):
        engine = self.engine()
        reply = engine.handle(event)
        assert [error for error in engine.errors if error.startswith(("style", "record"))] == []
        assert (reply.deny, reply.ask, reply.follow_up) == (None, None, None)
        self.state = engine.context.state.encode()
        return reply

    def act(self, result, action):
        self.send(result.call)
        action()
        return self.send(result)

    def write(self, name, text):
        return self.act(steps.write(name, text), lambda: (self.project / name).write_text(text))

    def edit(self, name, old, new):
        path = self.project / name
        return self.act(steps.edit(name, old, new), lambda: path.write_text(path.read_text().replace(old, new)))

    def shell(self, command):
        return self.act(steps.shell(command), lambda: subprocess.run(command, shell=True, check=True))

    def say(self, text="Done.", model="model-a"):
        self.send(AssistantMessage(text, model))
        return self.send(TurnEnd(text))

    def command(self, arguments):
        return CAPABILITY.commands[0].run(arguments, self.engine().context)


@pytest.fixture
def start_agent(project):
    return lambda **options: Agent(project, **options)


@pytest.fixture
def agent(start_agent):
    return start_agent()
