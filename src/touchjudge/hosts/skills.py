"""The skills that ship in the package, as changes to a host's skills folder."""

from pathlib import Path

from touchjudge.hosts.plan import FileChange

SOURCE = Path(__file__).parent.parent / "skills"
# Lists the files that we put in a skill's folder. A folder without it is somebody else's.
RECEIPT = ".touchjudge"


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


def install_skills(folder: Path, more: dict[str, dict[str, str]] | None = None) -> list[FileChange]:
    """A skill of the same name that is not ours is left as it is. Ours that no longer ship are removed."""
    plan = {change.path: change for change in uninstall_skills(folder)}
    for name, files in (shipped() | (more or {})).items():
        if (folder / name / RECEIPT).exists() or not any((folder / name / each).exists() for each in files):
            for relative, text in {RECEIPT: "\n".join(files) + "\n", **files}.items():
                plan[folder / name / relative] = FileChange(folder / name / relative, text)
    return list(plan.values())


def uninstall_skills(folder: Path) -> list[FileChange]:
    return [
        FileChange(receipt.parent / relative, None, within=folder.parent)
        for receipt in sorted(folder.glob(f"*/{RECEIPT}"))
        for relative in (*receipt.read_text("utf-8").splitlines(), RECEIPT)
        if receipt.parent.resolve() in (receipt.parent / relative).resolve().parents
    ]
