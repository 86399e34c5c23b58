"""The mod that runs inside Claude Code, beside the settings hooks: its files, its two events and their answers.

It reports the idle moment and `/compact-now`, which can end in a compaction, and commands typed in the terminal.
The hooks have the rest.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from touchjudge.events import MARK, Idle
from touchjudge.hosts import hook_format
from touchjudge.hosts.command_files import descriptions
from touchjudge.hosts.hook_command import client_arguments
from touchjudge.hosts.protocol import Incoming
from touchjudge.replies import Abilities, Reply
from touchjudge.text import printable

# Claude Code loads a plugin that it finds in the skills folder, so no setting and no marketplace is needed.
NAME = "touchjudge-mod"
EVENTS = ("ModTurnComplete", "ModCommand")
_ABILITIES = Abilities(compact=True, context_at=())


class _Payload(hook_format.Payload, frozen=True):
    reason: str = ""
    origin: str = ""
    tokens: int | None = None
    window: int | None = None


def files() -> dict[str, str]:
    manifest = {"name": NAME, "description": "Commands and compaction. Added by `touchjudge install`."}
    constants = {"COMMAND": client_arguments("claude-code"), "SLASH_COMMANDS": list(descriptions())}
    return {
        ".claude-plugin/plugin.json": json.dumps(manifest, indent=2) + "\n",
        "hooks/hooks.json": json.dumps({"modules": ["./mod.js"]}) + "\n",
        "hooks/launch.js": "".join(
            f"export const {name} = {json.dumps(value)};\n" for name, value in constants.items()
        ),
        "hooks/mod.js": (Path(__file__).parent / "shim/mod.js").read_text("utf-8"),
    }


def is_running(session_id: str, environment: Mapping[str, str]) -> bool:
    """The variable names the session, since a Claude Code that the agent starts inherits it too."""
    return environment.get("TOUCHJUDGE_MOD_SESSION") == session_id


def read(payload: Any, environment: Mapping[str, str]) -> Incoming | None:
    given = msgspec.convert(payload, _Payload)
    session = given.session("claude-code", "")
    if given.hook_event_name == "ModCommand":
        compacts = given.prompt.lower().removeprefix("touchjudge").split()[:1] == ["compact-now"]
        # A Claude Code that the session's own agent may have started is left to the hook, which can tell.
        is_typed = given.origin == "composer" and environment.get("CLAUDE_CODE_SESSION_ID") != session.id
        return Incoming(session, command=given.prompt, abilities=_ABILITIES) if compacts or is_typed else None
    # Whoever interrupts a turn is about to type, and should not have to wait for a summary.
    if session.agent or given.reason != "answer":
        return None
    return Incoming(session, (Idle(given.tokens, given.window),), abilities=_ABILITIES)


def write(reply: Reply) -> str:
    answer = {"text": printable("\n".join(reply.notices))}
    if reply.follow_up is not None:
        answer["prompt"] = "\n\n".join([*reply.context, reply.follow_up])
    if reply.compact is not None:
        answer["text"] = answer["text"] or "Compacting the context."
        # By the mark, the PreCompact hook knows the compaction for ours.
        answer["compact"] = f"{MARK} {reply.compact}"
    return msgspec.json.encode(answer).decode()
