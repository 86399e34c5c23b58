"""The hosts that we supervise live, a row for each. All else about a host is in its folder under `hosts/`."""

from msgspec import Struct


class KnownHost(Struct, frozen=True):
    name: str
    programs: tuple[str, ...]
    """The commands and npm packages that start it."""
    in_powershell: bool = False
    """On Windows it gives a hook's command to PowerShell."""


KNOWN_HOSTS = (
    KnownHost("claude-code", ("claude", "claude-code")),
    KnownHost("pi", ("pi", "pi-coding-agent")),
    KnownHost("codex", ("codex",), in_powershell=True),
    KnownHost("opencode", ("opencode", "opencode-ai")),
    KnownHost("gemini", ("gemini", "gemini-cli"), in_powershell=True),
)
HOST_PROGRAMS = tuple(program for host in KNOWN_HOSTS for program in host.programs)
