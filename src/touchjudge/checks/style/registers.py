"""What a path says about the kind of writing in a file."""

from pathlib import Path, PurePosixPath
from typing import Literal

from touchjudge.checks.style.comments import has_comments

Register = Literal["narrative", "changelog", "reference", "unknown", "chat"]

_BY_NAME: dict[str, Register] = {
    **dict.fromkeys(("changelog", "history", "release_notes", "commit_editmsg"), "changelog"),
    **dict.fromkeys(("readme", "contributing"), "reference"),
}
_BY_FOLDER: dict[str, Register] = {
    **dict.fromkeys(("blog", "posts", "essays", "drafts"), "narrative"),
    **dict.fromkeys(("adr", "rfc", "spec", "reference", "api", "docs"), "reference"),
}
_DOCUMENTS = (".md", ".markdown", ".mdx", ".rst", ".txt")
_DATA_AS_TEXT = ("requirements", "constraints", "cmakelists", "robots", "license", "licence")


def register_of(path: str) -> Register:
    """A document's name decides, or else the nearest folder that has a register."""
    pure = _pure(path)
    if pure.stem in _BY_NAME and is_document(path):
        return _BY_NAME[pure.stem]
    return next((_BY_FOLDER[folder] for folder in pure.parts[-2::-1] if folder in _BY_FOLDER), "unknown")


def is_document(path: str) -> bool:
    pure = _pure(path)
    if pure.suffix == ".txt":
        return not pure.stem.startswith(_DATA_AS_TEXT)
    return pure.suffix in _DOCUMENTS or pure.name in _BY_NAME


def holds_prose(path: str) -> bool:
    return has_comments(path) or is_document(path)


def within(path: Path, root: str) -> str:
    """The path from the project's root, so that the folders above a project do not set its register."""
    return str(path.relative_to(root) if root and path.is_relative_to(root) else path)


def _pure(path: str) -> PurePosixPath:
    return PurePosixPath(path.replace("\\", "/").lower())
