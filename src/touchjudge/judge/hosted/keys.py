"""Finding the hosted judge's key."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from touchjudge.config.tables.judge import JudgeSettings
from touchjudge.errors import InputError
from touchjudge.files import read_text
from touchjudge.judge.hosted.endpoint import endpoint_of

# pi's extension passes on the key of pi's own `command-code` provider under this name.
FROM_PI = "TOUCHJUDGE_PI_COMMANDCODE_KEY"
_BEYIN_FILE = ".config/beyin/jev-commandcode.env"


class Key(Struct, frozen=True):
    """`source` is the variable or file that held it."""

    source: str
    value: str

    def __repr__(self) -> str:
        return f"Key(from {self.source})"


def find_key(settings: JudgeSettings, environment: Mapping[str, str]) -> Key | None:
    return next((key for key in _candidates(settings, environment) if key.value), None)


def missing(settings: JudgeSettings, key: Key | None) -> str:
    """Why no request can be made at all, if that is so."""
    endpoint = endpoint_of(settings)
    if not endpoint.url.lower().startswith(("http://", "https://")):
        return "judge.url must be the whole endpoint, starting with http:// or https://"
    if key is None:
        return f"no key is set in {' or '.join(endpoint.key_names)}" if endpoint.key_names else ""
    # An HTTP library would quote such a key in its error.
    fit = key.value.isascii() and key.value.isprintable()
    return "" if fit else f"the key in {key.source} has characters that a header cannot carry"


def _candidates(settings: JudgeSettings, environment: Mapping[str, str]) -> Iterator[Key]:
    names = endpoint_of(settings).key_names
    as_beyin_does = settings.backend == "commandcode" and not settings.api_key_env
    for name in (FROM_PI, *names) if as_beyin_does else names:
        yield Key(name, environment.get(name, "").strip())
    if as_beyin_does:
        path = Path.home() / _BEYIN_FILE
        assigned = _read_assignments(path)
        yield from (Key(str(path), assigned.get(name, "")) for name in names)


def _read_assignments(path: Path) -> dict[str, str]:
    try:
        lines = read_text(path).splitlines()
    except InputError:
        return {}
    pairs = (line.strip().removeprefix("export ").partition("=") for line in lines)
    return {name.strip().upper(): value.partition(" #")[0].strip().strip("'\"") for name, _, value in pairs}
