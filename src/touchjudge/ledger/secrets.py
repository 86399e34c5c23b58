"""Calls whose content is withheld whole, because they name a file of secrets."""

import re

from touchjudge.events import ToolCall
from touchjudge.redaction import is_secret_file

WITHHELD = "[withheld: the call names a file of secrets]"
_WORDS = re.compile(r"""[^\s"'<>|;&()=`]+""")
_CUES = (".env", ".pem", ".key", ".p12", ".pfx", "id_", ".netrc", ".pgpass", "credentials")


def touches_secret_file(call: ToolCall) -> bool:
    """Any word of a command counts, since withholding too much costs only a little context."""
    command = call.command.lower()
    words = _WORDS.findall(command) if any(cue in command for cue in _CUES) else ()
    return any(map(is_secret_file, (*call.paths, *words)))
