"""The interface that every host's driver shares, so that one test runs on all of them.

    host.configure('[conduct]\\nmode = "enforce"')
    host.install()
    host.prompt("Fix the bug", [write("a.py", "x = 1\\n"), say("All tests pass."), say("I did not run them.")])
    assert len(host.requests) == 3

The host starts at the first prompt, so set files, settings, `env` and `flags` before that.
"""

import dataclasses
import json
import time
from abc import ABC, abstractmethod

from tests.live.dialects import Reply
from tests.live.drivers.child import Child
from tests.live.drivers.workspace import HOSTS_BIN, TIMEOUT, Workspace
from tests.live.model import ScriptedModel


class Host(Workspace, ABC):
    name: str
    executable: str
    # The host reports that it is idle while an extension may still be about to wake it.
    wakes = False

    def __init__(self):
        super().__init__()
        self.model = ScriptedModel()
        self.flags = []  # more arguments for the host's command line
        self.interactive = False  # Codex only: set it to see hook messages, or to use `command` and `user_shell`
        self.events = []  # all that the host reported, in its own format
        self.shown = []  # notices for the user: warnings, reasons for a block, status text, command output
        self.asked = []  # questions put to the user
        self.approve = False  # the user's answer to them
        self.supervised = False  # touchjudge is installed and works, so a turn is over only when it says so
        self._child = None
        self._busy = False
        self._installed = False
        self._set_up()

    @classmethod
    def program(cls):
        return HOSTS_BIN / cls.executable

    @property
    def requests(self):
        """The requests of the agent's own loop, over the whole session."""
        return [request for request in self.model.requests if request.kind == "main"]

    @property
    def summary_requests(self):
        return [request for request in self.model.requests if request.kind == "summary"]

    def model_saw(self, text):
        """Whether the text was in any request, of any kind."""
        return any(text in request for request in self.model.requests)

    def user_saw(self, text):
        """Waits for it, since a notice can arrive after its turn. To show that there was none, look in `shown`."""
        return self.wait_for(lambda: any(text in notice for notice in self.shown + self.asked), timeout=30)

    def install(self, *options):
        self._installed = self.supervised = True
        return self.touchjudge("install", self.name, *options, check=True)

    def prompt(self, text, steps=()):
        """Send the session's next prompt, wait until the host has settled, and return the requests that it made."""
        return self._turn(self._send_prompt, text, steps)

    def command(self, line, steps=()):
        """Type a slash command, such as `/compact`. Codex has only that one."""
        return self._turn(self._send_command, line, steps)

    def user_shell(self, command):
        """Type `!command`. Claude Code offers that only in its terminal interface."""
        return self._turn(self._send_shell, command, ())

    @abstractmethod
    def transcript(self):
        """Return the path of the session's transcript."""

    def wait_for(self, condition, timeout=TIMEOUT):
        """Return the condition's value as soon as it is true."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            if self._child and not self._child.running:
                raise RuntimeError(f"{self.name} exited.\n{self._last_words()}")
            if time.monotonic() > deadline:
                raise TimeoutError(f"Waited {timeout} s for {self.name}.\n{self._last_words()}")
            time.sleep(0.02)
        return value

    def compaction_log(self, event):
        entries = (json.loads(data) for (data,) in self.rows("SELECT data FROM entries WHERE kind = 'compaction'"))
        return [entry for entry in entries if entry["event"] == event]

    def wait_for_compactions(self, count):
        """One that touchjudge starts comes after its turn has settled."""
        self.wait_for(lambda: len(self.compaction_log("compacted")) >= count and not self._busy)

    def end_session(self):
        """Quit the host. The next prompt starts a new session in the same home."""
        if self._child:
            self._child.close()
            self._child = None

    def close(self):
        try:
            self.end_session()
            if self._installed:
                self.touchjudge("stop")
        finally:
            self.model.close()
            self.remove()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def _turn(self, send, text, steps):
        before = len(self.requests)
        self.model.script.clear()
        self.model.script.extend(map(self._reply, steps))
        send(text)
        self.wait_for(lambda: self._settled(len(self.requests) > before))
        return self.requests[before:]

    def _settled(self, has_run):
        if self._busy or not self.wakes:
            return not self._busy
        if not (has_run and self.supervised):
            return not self.model.script
        # touchjudge is told that the session is idle only once it has no follow-up.
        idle = self.rows(f"SELECT json_extract(value, '$.at') FROM facts WHERE key = 'last-idle/{self.name}'")
        return bool(idle) and idle[0][0] > self.model.last_main_request_at and not self._busy

    def _reply(self, step):
        actions = {"shell": self._shell, "read": self._read, "write": self._write, "edit": self._edit}
        actions |= {"say": Reply, "call": self._call_tool}
        return dataclasses.replace(actions[step.action](*step.arguments), tokens=step.tokens)

    def _call_tool(self, tool, input):
        return Reply(tool=tool, input=input)

    def _start(self, *arguments):
        """Start a host that speaks JSON Lines, unless it is running."""
        self._child = self._child or Child([self.program(), *arguments, *self.flags], self, self._receive)

    def _exchange(self, message, is_answer):
        """Send a message to the running host, and return the first later event that answers it."""
        seen = len(self.events)
        self._child.send(message)
        return self.wait_for(lambda: next(filter(is_answer, self.events[seen:]), None))

    def _receive(self, line):
        if line.startswith("{"):
            event = json.loads(line)
            self._observe(event)
            self.events.append(event)

    def _last_words(self):
        events = "\n".join(json.dumps(event)[:300] for event in self.events[-8:])
        return f"Last events:\n{events}\nStandard error:\n{self.log.read_text(encoding='utf-8')[-2000:]}"

    def _newest(self, pattern):
        return max(self.home.glob(pattern), key=lambda path: path.stat().st_mtime)

    def _send_shell(self, command):
        raise NotImplementedError(f"{self.name} takes a user's shell command only in its terminal interface")

    @abstractmethod
    def _set_up(self):
        """Point the host at the scripted model, and turn off all that would use the network."""

    @abstractmethod
    def _send_prompt(self, text): ...

    @abstractmethod
    def _send_command(self, line): ...

    @abstractmethod
    def _observe(self, event):
        """Keep `_busy`, `shown` and `asked` up to date."""
