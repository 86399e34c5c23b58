"""What is left of a state once it is fit to leave the machine."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from touchjudge.config.schema import Settings
from touchjudge.judge.observation import MAX_TEXT
from touchjudge.redaction import excerpt_all

PRIVATE = "[withheld: a note that may not leave the machine]"
_DEPTH = 9


def fit_to_send(state: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
    """Without private notes, masked, and capped. What an observation has masked already comes through unchanged."""
    kept = dict(state)
    if settings.memory.vault:
        from touchjudge.vault.remote import holds_back

        is_private = partial(holds_back, Path(settings.memory.vault))
        kept = {name: _without_notes(value, is_private) for name, value in kept.items()}
    masked: dict[str, Any] = excerpt_all(kept, MAX_TEXT, _DEPTH)
    return masked


def _without_notes(value: Any, is_private: Callable[[str], bool]) -> Any:
    # Each look costs a scan of the vault's folders, so the parts are examined only if the whole is held back.
    if not is_private("\n".join(_lines(value))):
        return value
    if isinstance(value, list | tuple):
        return [_without_notes(item, is_private) for item in value]
    if not isinstance(value, dict):
        return PRIVATE
    if "input" in value or "output" in value:
        return {key: item if key in ("name", "is_error") else PRIVATE for key, item in value.items()}
    return {key: _without_notes(item, is_private) for key, item in value.items() if not is_private(str(key))}


def _lines(value: Any) -> Iterator[str]:
    """A string comes after its key, as a bare folder name counts only where a tool takes it as a path."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from [f'{key}: "{item}"'] if isinstance(item, str) else [str(key), *_lines(item)]
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _lines(item)
