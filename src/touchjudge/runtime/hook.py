"""From the bytes that a command hook was given to the bytes that it prints."""

import json
from collections.abc import Callable, Mapping
from typing import Any, cast

import msgspec

from touchjudge import __version__
from touchjudge.hosts.hook_command import PROBE
from touchjudge.hosts.protocol import HookMapper, mapper
from touchjudge.replies import Reply
from touchjudge.runtime.caller import Caller, Outcome
from touchjudge.runtime.sessions import Sessions


def serve(
    sessions: Sessions, host: str, data: bytes, environment: Mapping[str, str], send: Callable[[bytes], None]
) -> Outcome:
    """Never raises. `send` is called at most once, and raises OSError if the hook has stopped waiting."""
    outcome = Outcome(Reply())
    with sessions.guard(f"{host} hook"):
        if data == PROBE:
            send(__version__.encode())
            return outcome
        hooks, payload = cast(HookMapper, mapper(host)), _decode(data)
        if (incoming := hooks.read(payload)) is None:
            return outcome
        caller = Caller(incoming.session, hooks.ABILITIES, environment)
        if incoming.command is None:
            outcome = sessions.handle(caller, incoming.events, incoming.unhooked)
        else:
            outcome = Outcome(sessions.command(caller, incoming.command))
        try:
            send(hooks.write(payload, incoming, outcome.reply).encode(errors="replace"))
        except OSError as error:
            sessions.hold(caller, outcome.reply.context)
            raise TimeoutError("the reply came after the hook's deadline, so the agent went on without it") from error
    return outcome


def _decode(data: bytes) -> Any:
    try:
        return msgspec.json.decode(data)
    except msgspec.DecodeError:
        # A JavaScript host that cuts output inside an emoji sends half a surrogate pair, which msgspec refuses.
        return msgspec.json.decode(json.dumps(json.loads(data), ensure_ascii=False).encode(errors="replace"))
