"""Joining paths, and the options that make a program work in another folder."""

import posixpath
import re
from collections.abc import Sequence

_DRIVE = re.compile(r"[A-Za-z]:[/\\]")
_SEPARATOR = re.compile(r"\\[\w.]")
_HERE = re.compile(r"(?:\$PWD|\$\{PWD\}|\$\(pwd\)|`pwd`)(?=/|$)")
_HOME = re.compile(r"(?:\$HOME|\$\{HOME\})(?=/|$)")
_OPTIONS = {
    **dict.fromkeys(("git", "go", "ninja", "cargo"), ("-C",)),
    **dict.fromkeys(("make", "gmake", "poetry"), ("-C", "--directory")),
    **dict.fromkeys(("yarn", "bun"), ("--cwd",)),
    **dict.fromkeys(("gradle", "gradlew"), ("-p", "--project-dir")),
    "npm": ("--prefix", "-C"),
    "npx": ("--prefix",),
    "pnpm": ("-C", "--dir", "--prefix"),
    "uv": ("--directory",),
    "env": ("-C", "--chdir"),
    "sudo": ("-D", "--chdir"),
    "mise": ("-C", "--cd"),
    "just": ("-d", "--working-directory"),
    "task": ("-d", "--dir"),
    "composer": ("-d", "--working-dir"),
    "patch": ("-d", "--directory"),
    "swift": ("--package-path",),
}


def is_absolute(path: str) -> bool:
    return path[:1] == "/" or (path[1:2] == ":" and _DRIVE.match(path) is not None)


def resolve(folder: str, path: str) -> str:
    """`path` as seen from `folder`. One that starts with `~` or with a variable of unknown value keeps that start."""
    if not path:
        return folder
    if "\\" in path and (_SEPARATOR.search(path) or _DRIVE.match(folder)):
        path = path.replace("\\", "/")
    if "\\" in folder and _DRIVE.match(folder):
        folder = folder.replace("\\", "/")
    if path[0] in "$`":
        path = _HOME.sub("~", _HERE.sub(".", path, 1), 1)
    if path[1:2] == ":" and is_absolute(path):
        return posixpath.normpath(path.replace("\\", "/"))
    if path[0] in "$`~" or folder[:1] in ("$", "`", "~"):
        # What stands above an unknown folder is unknown too, so `..` must not take the variable away.
        whole = path if path[0] in "$`~/" else f"{folder}/{path}"
        first, _, rest = whole.partition("/")
        return f"{first}/{posixpath.normpath(rest)}".removesuffix("/.") if rest else first or "/"
    return posixpath.normpath(posixpath.join(folder, path))


def chosen_folder(program: str, arguments: Sequence[str]) -> str:
    """The folder that `git -C`, `npm --prefix` and their like name. Empty if there is none."""
    options, folder = _OPTIONS.get(program, ()), ""
    for at, word in enumerate(arguments if options else ()):
        before = arguments[at - 1] if at else ""
        # After git's verb, -C means something else.
        if word == "--" or (program == "git" and word[:1] != "-" and before not in ("-C", "-c")):
            break
        option, _, value = word.partition("=")
        if before in options or (value and option in options):
            folder = resolve(folder, word if before in options else value)
    return folder
