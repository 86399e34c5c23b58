"""Installing into pi: a package with the shim and the skills, listed in the user's settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from touchjudge.errors import InputError
from touchjudge.hosts import shim, skills
from touchjudge.hosts.json_settings import Document, edited, read_settings
from touchjudge.hosts.plan import FileChange
from touchjudge.hosts.protocol import Installation

HOST = "pi"
AFTERWARDS = "Start pi again, or type `/reload` in it. There, `/touchjudge status` shows what is on."
PACKAGE = "pi-touchjudge"
_REPLACED = {"timbre": "style", "beyin": "memory and compaction"}


def install(environment: Mapping[str, str]) -> list[FileChange]:
    agent = agent_folder(environment)

    def add(settings: Document) -> None:
        packages = _packages(settings, agent)
        if not any(_is_ours(package, agent) for package in packages):
            settings["packages"] = [*packages, f"./{PACKAGE}"]

    return [
        *shim.shim_files(HOST, agent / PACKAGE),
        *edited(agent / "settings.json", add),
    ]


def for_memory(environment: Mapping[str, str], wanted: bool) -> list[FileChange]:
    return skills.plan_skills(skills_folder(environment), wanted)


def uninstall(environment: Mapping[str, str]) -> list[FileChange]:
    agent = agent_folder(environment)

    def remove(settings: Document) -> None:
        packages = _packages(settings, agent)
        if others := [package for package in packages if not _is_ours(package, agent)]:
            settings["packages"] = others
        elif packages:
            del settings["packages"]

    return [
        *edited(agent / "settings.json", remove),
        *shim.removal(shim.shim_files(HOST, agent / PACKAGE), within=agent),
    ]


def is_installed(environment: Mapping[str, str]) -> bool:
    agent = agent_folder(environment)
    return any(_is_ours(package, agent) for package in _packages(read_settings(agent / "settings.json"), agent))


def skills_folder(environment: Mapping[str, str]) -> Path:
    return agent_folder(environment) / PACKAGE / "skills"


def examine(environment: Mapping[str, str]) -> Installation:
    agent = agent_folder(environment)
    packages = _packages(read_settings(agent / "settings.json"), agent)
    ours = [package for package in packages if _is_ours(package, agent)]
    if not ours:
        return Installation(False)
    problems = shim.shim_problems(HOST, agent / PACKAGE, environment)
    if all(isinstance(package, dict) and package.get("extensions") == [] for package in ours):
        problems.append(f"{agent / 'settings.json'} turns our extension off. Turn it on with `pi config`.")
    return Installation(True, (*problems, *_replaced_tools(agent), *_replaced_tools(Path.cwd() / ".pi")))


def agent_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("PI_CODING_AGENT_DIR") or Path.home() / ".pi/agent").expanduser().absolute()


def _packages(settings: Document, folder: Path, key: str = "packages") -> list[Any]:
    packages = settings.get(key) or []
    if not isinstance(packages, list):
        raise InputError(f"{folder / 'settings.json'}: `{key}` is not a list, so the file was left alone")
    return packages


def _source(package: object) -> str:
    return str(package.get("source") if isinstance(package, dict) else package)


def _is_ours(package: object, agent: Path) -> bool:
    """pi takes a path as absolute, from the home folder, or from the settings file."""
    source = _source(package)
    path = Path.home() / source[2:] if source.startswith("~/") else agent / source
    return path.name == PACKAGE and path.resolve() == (agent / PACKAGE).resolve()


def _replaced_tools(folder: Path) -> list[str]:
    settings = read_settings(folder / "settings.json")
    listed = [*_packages(settings, folder), *_packages(settings, folder, "extensions")]
    loaded = [*map(_source, listed), *(path.name for path in folder.glob("extensions/*"))]
    return [
        f"{folder} also loads {source}, which does the same work as our {work}. Remove it, or turn ours off."
        for source in loaded
        for name, work in _REPLACED.items()
        if f"pi-{name}" in source or Path(source).name.startswith(name)
    ]
