"""Slash commands as files of prompts, for the hosts in which a hook answers them."""

import json
from collections.abc import Mapping
from pathlib import Path

from touchjudge.hosts.hook_format import top_level_commands
from touchjudge.hosts.plan import FileChange

SIGNATURE = "# Written by `touchjudge install`, and removed by `touchjudge uninstall`."


def descriptions() -> dict[str, str]:
    own = {"touchjudge": "Show what touchjudge is doing (status), switch it (on, off), or list more (help)."}
    return own | {command.name: command.description for command in top_level_commands()}


def plan_commands(folder: Path, suffix: str, template: str, described: Mapping[str, str]) -> list[FileChange]:
    """A command of the same name that is not ours is left as it is. One of ours with other lines is backed up."""
    ours = [path for path in folder.glob(f"*{suffix}") if path.is_file() and SIGNATURE.encode() in path.read_bytes()]
    altered = [path for path in ours if not path.read_bytes().endswith(template.splitlines(True)[-1].encode())]
    plan = {path: FileChange(path, None, shared=path in altered, within=folder.parent) for path in ours}
    for name, description in described.items():
        if (path := folder / f"{name}{suffix}") in ours or not path.exists():
            text = template.format(signature=SIGNATURE, name=name, description=json.dumps(description))
            plan[path] = FileChange(path, text, shared=path in ours)
    return list(plan.values())
