"""From the bytes that a command hook was given to the bytes that it prints."""

import json
import time
from collections.abc import Callable, Mapping
from typing import Any, cast

import msgspec

from touchjudge import __version__
from touchjudge.errors import InputError
from touchjudge.hosts.hook_command import PROBE
from touchjudge.hosts.protocol import HookMapper, mapper
from touchjudge.replies import Reply
from touchjudge.runtime import client
from touchjudge.runtime.caller import Caller, Outcome, Pulse
from touchjudge.runtime.sessions import Sessions

# The rest of a hook's deadline is kept for starting up and for saving the state.
SHARE_FOR_WAITING = 0.5


def serve(
    sessions: Sessions,
    host: str,
    data: bytes,
    environment: Mapping[str, str],
    send: Callable[[bytes], None],
    pulse: Pulse = lambda: True,
) -> Outcome:
    """Never raises. `send` is called at most once, and raises OSError if the hook has stopped waiting."""
    outcome = Outcome(Reply())
    with sessions.guard(f"{host} hook"):
        deadline = client.deadline(environment.get("TOUCHJUDGE_DEADLINE_MS", ""))
        answer_by = time.monotonic() + deadline * SHARE_FOR_WAITING
        if data == PROBE:
            send(f"{__version__}\n{sessions.store.trouble()}".strip().encode(errors="replace"))
            return outcome
        hooks, payload = cast(HookMapper, mapper(host)), _decode(data)
        if (incoming := hooks.read(payload, environment)) is None:
            return outcome
        caller = Caller(incoming.session, incoming.abilities or hooks.ABILITIES, environment, answer_by)
        if incoming.command is None:
            outcome = sessions.handle(caller, incoming.events, incoming.unhooked)
            if outcome.resume:
                outcome = outcome.resume(pulse)
                if not pulse():
                    return outcome
        else:
            outcome = Outcome(sessions.command(caller, incoming.command))
        try:
            send(hooks.write(payload, incoming, outcome.reply).encode(errors="replace"))
        except OSError as error:
            sessions.hold(caller, outcome.reply.context)
            raise TimeoutError("the reply came after the hook's deadline, so the agent went on without it") from error
    return outcome


def _decode(data: bytes) -> Any:
    if len(data) >= client.MAX_PAYLOAD:
        raise InputError(f"the payload is larger than the limit of {client.MAX_PAYLOAD >> 20} MiB")
    try:
        return msgspec.json.decode(data)
    except msgspec.DecodeError:
        # A JavaScript host that cuts output inside an emoji sends half a surrogate pair, which msgspec refuses.
        return msgspec.json.decode(json.dumps(json.loads(data), ensure_ascii=False).encode(errors="replace"))
