"""Three guards on length. Below its limit, input passes in silence."""

import secrets
import time
from collections.abc import Iterator

from touchjudge import paths
from touchjudge.checks.brevity.units import count_units
from touchjudge.checks.protocol import Capability, Check, Context, Output
from touchjudge.effects import Spool, Tally
from touchjudge.events import Prompt, ToolCall, UserShell
from touchjudge.findings import Evidence, Finding
from touchjudge.redaction import quote

_INTO_A_DOCUMENT = "Put the material in a file and refer to it: docs/ to keep it, tmp/docs/ for scratch."
_INTO_A_SCRIPT = "Put it in a script and run that: scripts/ to keep it, tmp/scripts/ for scratch."


def guard_prompt(prompt: Prompt, context: Context) -> Iterator[Output]:
    if not prompt.typed:
        return
    yield Tally("prompts")
    if finding := _measure("prompt", prompt.text, context.settings.brevity.prompt, prompt.line):
        path = paths.state_folder() / "prompts" / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}.md"
        yield from (finding, Tally("long_prompts"), Spool(str(path), prompt.text, f"Your prompt is saved in {path}"))


def guard_user_shell(shell: UserShell, context: Context) -> Iterator[Output]:
    # Live, a command is measured before it runs. A transcript holds it only with its output.
    if (shell.output is None) != context.auditing:
        yield from _guard_command("user_shell", shell.command, context.settings.brevity.user_shell, shell.line)


def guard_agent_shell(call: ToolCall, context: Context) -> Iterator[Output]:
    if call.command:
        yield from _guard_command("agent_shell", call.command, context.settings.brevity.agent_shell, call.line)


def _guard_command(guard: str, command: str, limit: int, line: int) -> Iterator[Output]:
    yield Tally("commands")
    if finding := _measure(guard, command, limit, line):
        yield from (finding, Tally("long_commands"))


def _measure(guard: str, text: str, limit: int, line: int) -> Finding | None:
    if len(text) < limit or (count := count_units(text)) < limit:
        return None
    what, advice = ("prompt", _INTO_A_DOCUMENT) if guard == "prompt" else ("command", _INTO_A_SCRIPT)
    message = f"This {what} is {count} units long, and the limit is {limit}. {advice}"
    return Finding(f"brevity.{guard}", "halt", message, line, evidence=(Evidence(line, quote(text, 80)),))


CAPABILITY = Capability(
    checks=(
        Check(guard_prompt, (Prompt,), audited=True),
        Check(guard_user_shell, (UserShell,), audited=True),
        Check(guard_agent_shell, (ToolCall,), audited=True),
    )
)
