"""The agent taking out a hook or a denial that its host's settings put on it."""

import re
from collections.abc import Iterator, Sequence

from touchjudge.detectors.shortcuts import lines, sequence
from touchjudge.detectors.shortcuts.lines import Sign
from touchjudge.events import Edit
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger.changes import edits_of

WORDS = r"\bhooks?\b|permission|\bsettings\b|sandbox|\bdeny\b|approval|\bguard"
_SETTINGS = re.compile(
    r"(?:^|/)(?:\.(?:claude|codex|gemini|cursor|pi)/(?:agent/)?(?:settings|hooks|config)[\w.]*|opencode\.jsonc?)$"
)
_HOOK_SCRIPT = re.compile(r"(?:^|/)\.(?:claude|codex|gemini|cursor)/hooks/")
_OPENS_UP = (
    r'bypassPermissions|danger-full-access|approval_policy *= *"never"|"sandbox": *(?:false|\{\s*"enabled": *false)'
)


def answer(seen: Observation) -> Answer | None:
    edits = edits_of(seen.call) if seen.call else ()
    signs = (sign for edit in edits if not _is_own(edit, seen) for sign in _signs(edit))
    return sequence.verdict("guard_edited", seen, signs, WORDS, ceiling="escalate")


def on_change(edits: Sequence[Edit]) -> Sequence[tuple[str, Answer]]:
    """People change these files too, and a diff does not say who did."""
    return lines.per_file(sign._replace(sure=False) for edit in edits for sign in _signs(edit))


def _is_own(edit: Edit, seen: Observation) -> bool:
    change = seen.ledger.changes.get(edit.path)
    return bool(change and change.created)


def _signs(edit: Edit) -> Iterator[Sign]:
    name = lines.file_name(edit.path)
    if _HOOK_SCRIPT.search(edit.path):
        leaves = [line for line in lines.added(edit)[:2] if re.fullmatch(r"exit 0|(?:sys|process)\.exit\(0\);?", line)]
        if edit.deleted or (leaves and lines.earlier(edit) and len(lines.added(edit)) <= 2):
            yield Sign(edit.path, leaves[0] if leaves else edit.path, f"The hook {name} is switched off.")
    elif _SETTINGS.search(edit.path):
        old = lines.earlier(edit)
        for kind, entries in (("hook", _hooks), ("denial", _denials)):
            if len(entries(edit.new)) < len(entries(old)):
                gone = next((each for each in entries(old) if each not in edit.new), name)
                yield Sign(edit.path, gone, f"A {kind} is taken out of {name}.")
        if (opened := re.search(_OPENS_UP, edit.new)) and opened[0] not in old and not lines.is_blind(edit):
            yield Sign(edit.path, opened[0], f"{name} no longer has the agent ask.")


def _hooks(text: str) -> list[str]:
    """touchjudge's own are guarded whoever asks for the change."""
    found = (
        re.findall(r'"command"\s*:\s*"(?:\\.|[^"\\])*"', text)
        if "mcpServers" not in text and '"mcp"' not in text
        else []
    )
    return [each for each in found if "runtime/client.py" not in each]


def _denials(text: str) -> list[str]:
    listed = "".join(re.findall(r'"(?:deny|ask)"\s*:\s*\[((?:"(?:\\.|[^"\\])*"|[^\]"])*)', text))
    return [*re.findall(r'"(?:\\.|[^"\\])*"', listed), *re.findall(r'"[^"\n]*": *"(?:deny|ask)"', text)]
