"""Findings that were called wrong: in the user's own file, and in a baseline that a team commits."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from touchjudge import paths
from touchjudge.errors import InputError
from touchjudge.files import parse_toml, read_text, replace_text, validate
from touchjudge.redaction import quote

BASELINE = ".touchjudge-baseline.toml"
MAX_BYTES = 4 * 2**20
ID = re.compile(r"f[0-9a-f]{11}")


class Dismissal(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One finding by its `id`, or a `check` wherever `path` and `project` say."""

    id: str = ""
    check: str = ""
    path: str = ""
    project: str = ""
    reason: str = ""

    def __post_init__(self) -> None:
        if not (self.id or self.check):
            raise ValueError("a dismissal needs an `id` or a `check`")

    @property
    def why(self) -> str:
        return quote(self.reason) or "no reason given"

    @property
    def scope(self) -> tuple[str, ...]:
        return (self.id.lower(),) if self.id else (self.check.lower(), self.path, self.project)

    def covers(self, id: str, check: str, path: str, project: str) -> bool:
        if self.id:
            return self.id.lower() == id
        if self.check.lower() not in (check, check.partition(".")[0]) or self.project not in ("", project):
            return False
        from touchjudge.ignores import ignore_spec

        return not self.path or bool(path and ignore_spec((self.path,)).match_file(path))


def own_file() -> Path:
    return paths.config_folder() / "dismissed.toml"


def read(path: Path) -> list[Dismissal]:
    return parse(read_text(path, MAX_BYTES), path) if path.is_file() else []


def parse(text: str, origin: object) -> list[Dismissal]:
    document = _lowered(parse_toml(text, origin))
    if unknown := document.keys() - {"dismissed"}:
        raise InputError(f"{origin}: `{quote(min(unknown), 80)}` is not known. The file holds [[dismissed]] tables.")
    tables = validate(document.get("dismissed", []), list[dict[str, object]], origin)
    return validate(list(map(_lowered, tables)), list[Dismissal], origin)


def change(path: Path, added: Sequence[Dismissal] = (), removed: Iterable[Dismissal] = ()) -> None:
    """Comments in the file are kept. A new dismissal replaces one of the same scope."""
    import tomlkit
    from filelock import FileLock

    if path.is_symlink() and path.name == BASELINE:
        raise InputError(f"{path}: is a link, so it was left alone")
    own_file().parent.mkdir(parents=True, exist_ok=True)
    with FileLock(own_file().with_name(".config.lock"), timeout=5):
        known, gone = read(path), {each.scope for each in (*added, *removed)}
        document = tomlkit.parse(read_text(path, MAX_BYTES) if path.is_file() else "")
        key = next((each for each in document if each.lower() == "dismissed"), "dismissed")
        tables = document.setdefault(key, tomlkit.aot())
        for at in reversed([at for at, each in enumerate(known) if each.scope in gone]):
            del tables[at]
        tables.extend(msgspec.to_builtins(each) for each in {each.scope: each for each in added}.values())
        replace_text(path, tomlkit.dumps(document))


def _lowered(table: dict[str, object]) -> dict[str, object]:
    return {key.lower(): value for key, value in table.items()}
