"""Whether beyin's own hooks, or pi-beyin, already serve this session."""

import re
from collections.abc import Iterator
from pathlib import Path

from touchjudge.checks.protocol import Context
from touchjudge.errors import InputError
from touchjudge.files import read_json

_BEYIN = re.compile(r"\bbeyin[\w-]*\.(?:py|[cm]?[jt]s)\b|\bpi-beyin\b")
# For each host: the variable that moves the user's folder, that folder, the project's, and the files to look at.
_PLACES = {
    "claude-code": ("CLAUDE_CONFIG_DIR", ".claude", ".claude", "settings*.json"),
    "codex": ("CODEX_HOME", ".codex", ".codex", "hooks.json"),
    "pi": ("PI_CODING_AGENT_DIR", ".pi/agent", ".pi", "settings.json extensions/*beyin*"),
    "opencode": ("OPENCODE_CONFIG_DIR", ".config/opencode", ".opencode", "plugin*/*beyin*"),
}


def beyin_hook(context: Context, vault: Path, in_vault: bool) -> Path | None:
    """The file that makes the host run beyin before each prompt, if there is one."""
    if context.session.host not in _PLACES or not (vault / "beyin.py").is_file():
        return None
    return next((file for file in _files(context) if _runs_beyin(file, in_vault)), None)


def _files(context: Context) -> Iterator[Path]:
    variable, users, projects, patterns = _PLACES[context.session.host]
    folders = [Path(context.environment.get(variable) or Path.home() / users)]
    folders += [Path(folder, projects) for folder in {context.session.cwd, context.settings.root} if folder]
    return (file for folder in folders for pattern in patterns.split() for file in folder.glob(pattern))


def _runs_beyin(file: Path, in_vault: bool) -> bool:
    if file.suffix != ".json":
        # beyin's own extensions retrieve only in the vault, wherever they are installed. pi-beyin does so everywhere.
        return in_vault or ("v3" not in file.name and file.parent.name == "extensions")
    try:
        settings = read_json(file)
        entries = [settings.get("hooks", {}).get("UserPromptSubmit"), settings.get("packages")]
    except (InputError, AttributeError):
        return False
    return _BEYIN.search(str(entries)) is not None
