"""Reading the settings for a folder."""

from collections.abc import Mapping
from pathlib import Path

from touchjudge import paths
from touchjudge.config.schema import Settings
from touchjudge.files import read_toml, validate


def user_file() -> Path:
    return paths.config_folder() / "config.toml"


def load(cwd: Path, environment: Mapping[str, str]) -> Settings:
    root = paths.project_root(cwd)
    given = read_toml(user_file()) if user_file().exists() else {}
    return validate({**given, "root": str(root), "project": str(paths.project_identity(root))}, Settings, user_file())
