"""What a live host provides. Each has a folder, whose `hooks.py` is a Mapper and whose `install.py` is an Installer."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

from msgspec import Struct

from touchjudge.errors import InputError
from touchjudge.events import Event, Session
from touchjudge.hosts.plan import FileChange
from touchjudge.known_hosts import KNOWN_HOSTS
from touchjudge.replies import Abilities, Reply

HOSTS = tuple(host.name for host in KNOWN_HOSTS)


class Incoming(Struct, frozen=True):
    """What one payload means."""

    session: Session
    events: tuple[Event, ...] = ()
    command: str | None = None
    """A slash command that the user typed, without its slash."""
    unhooked: tuple[Event, ...] = ()
    """Recent events that only the transcript shows, each with its time. They may have come before."""
    abilities: Abilities | None = None
    """Those of the sender, if they are not the host's usual ones."""


class Mapper(Protocol):
    ABILITIES: Abilities
    LIMITS: tuple[str, ...]
    """What this host cannot do and what happens instead, a sentence each, for `doctor`."""

    def read(self, payload: Any) -> Incoming | None:
        """None for an event that we do not use. A payload of the wrong shape may raise."""


class HookMapper(Mapper, Protocol):
    """A host that runs a command for each event."""

    def read(self, payload: Any, environment: Mapping[str, str] = ...) -> Incoming | None:
        """`environment` is that of the hook's process."""

    def write(self, payload: Any, incoming: Incoming, reply: Reply) -> str:
        """What the command prints."""


class Installation(Struct, frozen=True):
    """What `doctor` found in one host."""

    installed: bool
    problems: tuple[str, ...] = ()
    """Each says what is wrong and how to put it right, and makes `doctor` exit 1."""
    notes: tuple[str, ...] = ()


class Installer(Protocol):
    """Plans change nothing themselves. A settings file that does not parse raises InputError."""

    AFTERWARDS: str
    """What the user has to do after an install, if anything."""

    def install(self, environment: Mapping[str, str]) -> Sequence[FileChange]:
        """Every file as it should be, whether or not it already is, but for those of `for_memory`."""

    def for_memory(self, environment: Mapping[str, str], wanted: bool) -> Sequence[FileChange]:
        """What costs tokens in every request, and so is there only with a vault in use."""

    def uninstall(self, environment: Mapping[str, str]) -> Sequence[FileChange]: ...

    def is_installed(self, environment: Mapping[str, str]) -> bool: ...

    def skills_folder(self, environment: Mapping[str, str]) -> Path: ...

    def examine(self, environment: Mapping[str, str]) -> Installation:
        """Run the installed command for real, and look for the tools that we replace."""


def mapper(host: str) -> Mapper:
    return cast(Mapper, _module(host, "hooks"))


def installer(host: str) -> Installer:
    return cast(Installer, _module(host, "install"))


def _module(host: str, name: str) -> object:
    if host not in HOSTS:
        raise InputError(f"unknown host {host!r}. The hosts are {', '.join(HOSTS)}.")
    return import_module(f"touchjudge.hosts.{host.replace('-', '_')}.{name}")
