"""Settings being built up from their sources. A bad value is ignored alone, and named in `problems`."""

from pathlib import Path
from typing import Any

from touchjudge.config import fields
from touchjudge.config.schema import Settings
from touchjudge.config.tables import MODES
from touchjudge.config.tables.rules import Rule, read_rule, wording_of
from touchjudge.errors import InputError
from touchjudge.files import read_json, read_toml
from touchjudge.redaction import quote

MAX_FILE_BYTES = 256 * 1024
_ADDED_UP = ("conduct.constraints", "conduct.rules", "conduct.skip", "locked")


class Layers:
    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.sources: dict[str, str] = {}
        self.origins: dict[str, str] = {}
        self.notices: list[str] = []
        self.problems: list[str] = []

    def read(self, path: Path) -> dict[str, Any]:
        """A missing file is empty, and so is one that cannot be read, which is a problem."""
        try:
            if path.is_dir():
                raise InputError(f"{path}: a folder, not a file")
            if not path.is_file():
                return {}
            document = (read_json if path.suffix.lower() == ".json" else read_toml)(path, MAX_FILE_BYTES)
        except (InputError, OSError) as error:
            self.problems.append(f"{error} (the file is ignored)")
            return {}
        if isinstance(document, dict):
            return document
        self.problems.append(f"{path}: not a JSON object (the file is ignored)")
        return {}

    def trust(self, name: str, given: Any, source: str) -> None:
        """Take a value from the user's own files or environment."""
        if (value := self._checked(name, given, source)) is not None:
            self._set(name, value, source)

    def allowed_in_project(self, name: str, given: Any, source: str) -> Any:
        """A project's file may only add constraints, skip rubrics or lower a mode."""
        if name.partition(".")[2] == "mode" or name in ("conduct.constraints", "conduct.rules", "conduct.skip"):
            return self._checked(name, given, source)
        return self._refuse(name, source, "a project's file can only add constraints, skip rubrics or lower a mode")

    def distrust(self, name: str, value: Any, source: str) -> None:
        """Take a value that `allowed_in_project` has passed."""
        table, _, key = name.partition(".")
        current = self.values.get(name, getattr(getattr(Settings(), table, None), key, None))
        if not value or value == current:
            return
        if key == "mode" and MODES.index(value) > MODES.index(current):
            self.notices.append(f"{source} asks for {table} in {value}, but only you can raise a mode from {current}.")
        elif key not in ("constraints", "rules") and table in self.values.get("locked", ()):
            self.notices.append(f"{source} tried to weaken {table}, which you have locked.")
        else:
            if key == "mode":
                self.notices.append(f"{source} lowers {table} from {current} to {value}.")
            elif key == "skip":
                self.notices.append(f"{source} skips {quote(', '.join(value))}.")
            elif key == "rules":
                self.origins |= {wording_of(each): source for each in value if each not in (current or ())}
            else:
                self.origins |= {each: source for each in value if each not in (current or ())}
            self._set(name, value, source)

    def settings(self, root: Path, project: Path) -> Settings:
        tables: dict[str, Any] = {
            table: kind(
                **{name.partition(".")[2]: value for name, value in self.values.items() if name.startswith(f"{table}.")}
            )
            for table, kind in fields.tables().items()
        }
        return Settings(
            **tables,
            locked=self.values.get("locked", ()),
            root=str(root),
            project=str(project),
            sources=self.sources,
            origins=self.origins,
            notices=tuple(self.notices),
            problems=tuple(self.problems[:20]),
        )

    def _checked(self, name: str, given: Any, source: str) -> Any:
        if name == "conduct.rules" and isinstance(given, list | dict):
            return self._rules(given if isinstance(given, list) else [given], source)
        try:
            return fields.convert(name, given)
        except ValueError as error:
            return self._refuse(name, source, str(error))

    def _rules(self, tables: list[Any], source: str) -> tuple[Rule, ...]:
        rules = []
        for number, table in enumerate(tables, 1):
            try:
                rules.append(read_rule(table))
            except ValueError as error:
                self._refuse(f"conduct.rules, number {number}", source, str(error).replace("`$.", "`"))
        return tuple(rules)

    def _refuse(self, name: str, source: str, why: str) -> None:
        self.problems.append(f"{source}: `{quote(name, 80)}` is ignored: {quote(why)}")

    def _set(self, name: str, value: Any, source: str) -> None:
        if name in _ADDED_UP and name in self.values:
            value, source = tuple(dict.fromkeys(self.values[name] + value)), f"{self.sources[name]}, {source}"
        self.values[name], self.sources[name] = value, source
