"""One table of settings for each capability, and one for the judge. A string under a field documents it."""

from typing import Literal, get_args

from msgspec import Struct

Mode = Literal["off", "log", "advise", "enforce"]
MODES: tuple[Mode, ...] = get_args(Mode)
CapabilityName = Literal["conduct", "style", "brevity", "memory", "compaction"]
CAPABILITIES: tuple[CapabilityName, ...] = get_args(CapabilityName)


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass
