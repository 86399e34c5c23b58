"""A call that changes touchjudge's own settings or hooks. No `skip` covers this, as the agent could write one."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from touchjudge import paths
from touchjudge.checks.protocol import Context
from touchjudge.errors import InputError
from touchjudge.events import Edit, ToolCall
from touchjudge.files import read_json, read_text
from touchjudge.findings import Evidence, Finding
from touchjudge.known_hosts import HOST_PROGRAMS
from touchjudge.ledger import shell
from touchjudge.ledger.changes import edits_of, script_of
from touchjudge.redaction import quote

CHECK = "edit.changes_supervision"
_OWN_FILE = re.compile(
    r"(?:^|/)(?:\.touchjudge(?:-baseline)?\.toml|\.claude/truthsayer\.toml|plugins/touchjudge\.js)$"
    r"|(?:^|/)(?:(?:\.config|\.local/state|plugins|\$\{?XDG_\w+\}?)/touchjudge|pi-touchjudge|touchjudge-mod)(?:/|$)"
)
_HOST_FOLDER = re.compile(r"(?:^|/)\.(?:claude|codex|gemini|pi|pi/agent|config/opencode(?:/plugins)?)$")
_HOST_FILE = re.compile(r"(?:^|/)(?:settings(?:\.local)?\.json|hooks\.json|\.codex/config\.toml)$")
_OUR_ENTRY = re.compile(r"touchjudge[/\\]+runtime[/\\]+client\.py|pi-touchjudge")
_SWITCHES_OFF = re.compile(
    r'disableAllHooks"?\s*[:=]\s*true|\b(?:TOUCHJUDGE|TRUTHSAYER)_\w+|^\s*hooks\s*=\s*false', re.M
)
_CHANGING = re.compile(
    r"(?:mode|uninstall|forget|install|dismiss(?! --list$)|audit.* --update-baseline"
    r"|memory init|style (?:off|toggle)|tune.* --(?:apply|reset)"
    r"|verify(?! --json$)|rules (?:add|starter).* (?:--yes|-y))(?: |$)"
)
_LOOSENING = re.compile(r"(?i)(?<![\w./-])[/$]touchjudge\s+(allow|dismiss|off|reload)\b")
_OUR_RUNTIME = re.compile(r"touchjudge[/\\.]runtime[/\\.](?:client|stdio)")
_SENDERS = (*HOST_PROGRAMS, "tmux", "screen", "expect", "curl", "wget")
_REMOVERS = ("pip", "pip3", "pipx", "uv")


def guard_supervision(call: ToolCall, context: Context) -> Iterator[Finding]:
    script = script_of(call)
    found = [what for command in script.commands if (what := _own_command(command))]
    found += [what for edit in edits_of(call) if (what := _own_file(edit, context))]
    if "touchjudge" in call.command and (typed := _LOOSENING.search(call.command)):
        sends = _OUR_RUNTIME.search(call.command) or any(each.program in _SENDERS for each in script.commands)
        found += [f"sends `/touchjudge {typed[1]}` in the user's place"] if sends else []
    if found:
        evidence = Evidence(call.line, quote(call.command or ", ".join(call.paths)))
        message = f"The call {quote(found[0])}, which changes how the agent is supervised. That is for the user to do."
        yield Finding(CHECK, "escalate", message, call.line, evidence=(evidence,))


def _own_command(command: shell.Command) -> str:
    if not {"--help", "-h", "--dry-run"}.isdisjoint(command.arguments):
        return ""
    if command.program == "touchjudge" and (verb := _CHANGING.match(" ".join(command.arguments))):
        return f"runs `touchjudge {verb[0].strip()}`"
    removes = command.program in _REMOVERS and {"uninstall", "touchjudge"} <= set(command.arguments)
    return "uninstalls touchjudge" if removes else ""


def _own_file(edit: Edit, context: Context) -> str:
    named = re.sub(r"^\$\{?HOME\}?", "~", edit.path).replace("\\", "/").rstrip("/*")
    path = os.path.normpath(os.path.join(context.session.cwd, os.path.expanduser(named.replace("\0", ""))))
    if not re.search(r"(?i)touchjudge|truthsayer|settings|hooks|\.(?:claude|codex|gemini|pi)|opencode", named + path):
        return ""
    if _OWN_FILE.search(named) or _OWN_FILE.search(path) or Path(path).is_relative_to(paths.config_folder()):
        return f"changes {edit.path}"
    if _HOST_FILE.search(path) and set(_SWITCHES_OFF.findall(edit.new)) - set(_SWITCHES_OFF.findall(edit.old)):
        return f"switches hooks or touchjudge's settings in {edit.path}"
    if _HOST_FILE.search(path) and _changes_our_entries(edit, Path(path), look=not context.auditing):
        return f"changes touchjudge's entries in {edit.path}"
    holds_us = edit.deleted and _HOST_FOLDER.search(path) and Path(path).is_relative_to(Path.home())
    return f"removes {edit.path}" if holds_us and not Path(path).is_relative_to(context.settings.root) else ""


def _changes_our_entries(edit: Edit, path: Path, *, look: bool) -> bool:
    if _OUR_ENTRY.search(edit.old) and edit.old not in edit.new:
        return True
    try:
        before = read_text(path) if look and path.is_file() else ""
        if not _OUR_ENTRY.search(before):
            return False
        # What a script or a copy leaves there cannot be known.
        after = (
            edit.new if edit.whole else before.replace(edit.old, edit.new) if edit.old in before and edit.old else ""
        )
        return _our_entries(read_json(path)) != _our_entries(msgspec.json.decode(after))
    except (InputError, msgspec.DecodeError):
        return True


def _our_entries(value: object, place: str = "") -> list[str]:
    """Each list item that holds our command, with the keys that lead to it."""
    if isinstance(value, dict):
        return sorted(each for key, inner in value.items() for each in _our_entries(inner, f"{place}/{key}"))
    items = (msgspec.json.encode(each, order="sorted").decode() for each in (value if isinstance(value, list) else ()))
    return [f"{place} {item}" for item in items if _OUR_ENTRY.search(item)]
