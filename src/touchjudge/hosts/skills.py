"""The skills that ship in the package, as changes to a host's skills folder."""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path

from touchjudge.config.load import load
from touchjudge.config.tables import Mode
from touchjudge.files import read_text
from touchjudge.hosts.plan import FileChange

SOURCE = Path(__file__).parent.parent / "skills"
# Lists the files that we put in a skill's folder. A folder without it is somebody else's.
RECEIPT = ".touchjudge"
RULES = "touchjudge-rules"


def shipped() -> dict[str, dict[str, str]]:
    """The text of each skill's files, by skill and by relative path."""
    return {
        entry.parent.name: {
            path.relative_to(entry.parent).as_posix(): path.read_text("utf-8")
            for path in sorted(entry.parent.rglob("*"))
            if path.is_file() and "__pycache__" not in path.parts
        }
        for entry in sorted(SOURCE.glob("*/SKILL.md"))
    }


def wanted(environment: Mapping[str, str], mode: Mode | None = None) -> bool:
    """A memory skill needs a vault, and is listed in every request. `mode` is one that is about to be saved."""
    memories = (load(folder, environment).memory for folder in (Path(Path.cwd().anchor), Path.cwd()))
    return any(memory.vault and (mode or memory.mode) not in ("off", "log") for memory in memories)


def plan_skills(folder: Path, install: bool) -> list[FileChange]:
    """The memory skills."""
    return _plan(folder, install, lambda name: name != RULES)


def plan_rules_skill(folder: Path, install: bool) -> list[FileChange]:
    return _plan(folder, install, lambda name: name == RULES)


def rules_wanted(environment: Mapping[str, str], mode: Mode | None = None) -> bool:
    """OpenCode lists even a skill that only the user starts, and `watch` must add nothing to a request."""
    return (mode or load(Path(Path.cwd().anchor), environment).conduct.mode) in ("advise", "enforce")


def _plan(folder: Path, install: bool, is_meant: Callable[[str], bool]) -> list[FileChange]:
    """A skill of the same name that is not ours is left as it is, and so is one of ours that the user has edited."""
    kept, plan = edited_skills(folder), dict[Path, FileChange]()
    for skill, files in _receipts(folder).items():
        if skill.name not in kept and is_meant(skill.name):
            plan |= {skill / name: FileChange(skill / name, None, within=folder.parent) for name in (*files, RECEIPT)}
    for name, texts in [each for each in shipped().items() if is_meant(each[0])] if install else ():
        if folder / name / RECEIPT in plan or not any((folder / name / each).exists() for each in texts):
            receipt = "".join(f"{_digest(text.encode())}  {relative}\n" for relative, text in texts.items())
            for relative, text in {RECEIPT: receipt, **texts}.items():
                plan[folder / name / relative] = FileChange(folder / name / relative, text)
    return list(plan.values())


def edited_skills(folder: Path) -> list[str]:
    return [
        skill.name
        for skill, files in _receipts(folder).items()
        if any((skill / name).is_file() and _digest((skill / name).read_bytes()) != files[name] for name in files)
    ]


def _receipts(folder: Path) -> dict[Path, dict[str, str]]:
    """For each skill of ours, the digest that each file had when we wrote it. Version 1 listed only the names."""
    first = _digests(SOURCE / "version-1.sha256")
    found = {
        receipt.parent: {
            name: digest or first.get(f"{receipt.parent.name}/{name}", "")
            for name, digest in _digests(receipt).items()
            if receipt.parent.resolve() in (receipt.parent / name).resolve().parents
        }
        for receipt in sorted(folder.glob(f"*/{RECEIPT}"))
    }
    return {skill: files for skill, files in found.items() if "SKILL.md" in files}


def _digests(path: Path) -> dict[str, str]:
    return {name: digest for digest, _, name in (line.rpartition("  ") for line in read_text(path).splitlines())}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()
