"""The rules as the agent reads them: two sections in its prompt, and the rest on request."""

import math
import os
import re
from collections.abc import Sequence
from pathlib import Path

from touchjudge.config.tables.style import Style
from touchjudge.errors import InputError
from touchjudge.events import MARK
from touchjudge.files import read_text

INJECTED = ("never", "code")
MAX_BLOCK_TOKENS = 329
# On the low side for English, so that the estimate errs upward.
_CHARACTERS_PER_TOKEN = 3.6
_MAX_BYTES = 100_000
_HEADING = re.compile(r"^## +(.+)$", re.MULTILINE)


def location(style: Style) -> Path:
    return Path(os.path.expanduser(style.catalog)) if style.catalog else Path(__file__).with_name("catalog.md")


def sections(style: Style) -> dict[str, str]:
    """Each section with its heading, by its name in lower case."""
    parts = _HEADING.split(read_text(location(style), _MAX_BYTES))[1:]
    found = {
        name.strip().lower(): f"## {name.strip()}\n{body.strip()}"
        for name, body in zip(parts[::2], parts[1::2], strict=True)
    }
    if missing := [name for name in INJECTED if name not in found]:
        raise InputError(f"{location(style)}: has no section headed `## {missing[0].title()}`")
    return found


def block(style: Style, stressed: Sequence[str] = ()) -> str:
    """With as many of the stressed tells as fit."""
    found = sections(style)
    rules = "\n".join(
        [f"{MARK} Style rules. The user's own instructions come first.", *map(found.__getitem__, INJECTED)]
    )
    for count in range(len(stressed), 0, -1):
        text = f"{rules}\nMost frequent in this project, so take care to avoid: {', '.join(stressed[:count])}."
        if tokens(text) <= MAX_BLOCK_TOKENS:
            return text
    return rules


def guide(style: Style, section: str = "") -> str:
    found = {name: text for name, text in sections(style).items() if name not in INJECTED}
    wanted = section.strip().lower()
    if wanted in ("", "all"):
        return "\n\n".join(found.values())
    if wanted not in found:
        raise InputError(f"There is no section {section!r}. Choose from {', '.join(found)}, or leave it out for all.")
    return found[wanted]


def tokens(text: str) -> int:
    return math.ceil(len(text) / _CHARACTERS_PER_TOKEN)
