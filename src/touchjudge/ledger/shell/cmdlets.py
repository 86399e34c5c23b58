"""PowerShell's commands for files, as the POSIX programs that do the same."""

import posixpath
import re

from msgspec import Struct

_NAMES = {
    "write": "set-content out-file tee-object tee",
    "append": "add-content ac",
    "clear": "clear-content clc",
    "new": "new-item ni",
    "rename": "rename-item ren rni",
    "rm": "remove-item rm ri del erase rd rmdir",
    "mv": "move-item mv mi move",
    "cp": "copy-item cp cpi copy",
    "cd": "set-location cd sl chdir",
    "pushd": "push-location pushd",
    "popd": "pop-location",
    "cat": "get-content gc type out-string",
    "ls": "get-childitem gci dir get-item",
    "pwd": "get-location",
    "test": "test-path",
    "realpath": "resolve-path join-path split-path",
    "grep": "select-string sls where-object",
    "head": "select-object select out-null",
    "sort": "sort-object",
    "wc": "measure-object",
    "echo": "write-output write-host echo",
}
_PROGRAMS = {name: program for program, names in _NAMES.items() for name in names.split()}
_OWN_ALIASES = frozenset(("del", "erase", "ren", "move", "copy", "ri", "ni", "rd"))
# A parameter may be cut short. Of those that it could be, the first is taken.
_PARAMETERS = (
    "path literalpath filepath value inputobject destination newname name itemtype type recurse force append whatif "
    "encoding erroraction ea filter include exclude width variable pattern totalcount first last tail head skip "
    "context depth foregroundcolor"
).split()
_SWITCHES = ("recurse", "force", "append", "whatif", "")
_CMD_SWITCHES = {"/s": "recurse", "/q": "force", "/f": "force", "/y": "force", "/d": ""}
_NO_FILE = re.compile(r"(?i)(?:env|variable|alias|function|hklm|hkcu|cert):")


class Word(Struct):
    """`items` are the parts between commas."""

    items: list[str]
    quoted: bool = False

    @property
    def text(self) -> str:
        return ",".join(self.items)

    @property
    def is_option(self) -> bool:
        return not self.quoted and self.items[0][:1] == "-"


def is_cmdlet(name: str) -> bool:
    """Whether no POSIX shell would know it."""
    return name in _OWN_ALIASES or ("-" in name and name.lower() in _PROGRAMS)


def as_posix(words: list[Word], piped: str | None) -> tuple[list[str], str | None]:
    """A program's words, and the text that it writes or prints if that is known."""
    program = _PROGRAMS.get(words[0].text.lower())
    if program is None:
        return [word.text for word in words], piped
    named, loose = _bind(words[1:])

    def given(*names: str) -> list[str]:
        return next((named[name] for name in names if name in named), None) or (loose.pop(0) if loose else [])

    if program == "echo":
        return ["echo"], _known([item for items in (given("inputobject"), *loose) for item in items])
    pattern = given("pattern") if program == "grep" else []
    paths = [path for path in given("path", "literalpath", "filepath") if not _NO_FILE.match(path)]
    if "whatif" in named:
        return [":"], None
    if program == "new":
        if "name" in named:
            paths = [posixpath.join(folder, name) for folder in paths or ["."] for name in named["name"][:1]]
        if "".join(named.get("itemtype") or named.get("type", ())).lower().startswith("d"):
            return ["mkdir", *paths], None
        text = _known(named.get("value", []))
        return ["tee" if text else "touch", *paths], text
    if program in ("write", "append"):
        value = given("value", "inputobject")
        text = _known(value) if value else piped
        # A write of unknown text must not pass for one that empties the file.
        return ["tee", *["-a"] * (program == "append" or "append" in named or text is None), *paths], text
    if program == "clear":
        return ["tee", *paths], None
    if program == "rename":
        names = [posixpath.join(posixpath.dirname(path), name) for path in paths[:1] for name in given("newname")]
        return ["mv", *paths, *names], None
    if program in ("mv", "cp"):
        return [program, *paths, *(given("destination") or ["."])], None
    flags = "r" * ("recurse" in named) + "f" * ("force" in named) if program == "rm" else ""
    return [program, *[f"-{flags}"] * bool(flags), *pattern, *paths, *(each for items in loose for each in items)], None


def _known(items: list[str]) -> str | None:
    return "\n".join(items) if items and not any(re.fullmatch(r"\$[\w:.]+", item) for item in items) else None


def _bind(words: list[Word]) -> tuple[dict[str, list[str]], list[list[str]]]:
    """The arguments by parameter, and those that go by position."""
    named: dict[str, list[str]] = {}
    loose: list[list[str]] = []
    awaited = ""
    for word in words:
        if word.is_option:
            short, colon, value = word.text[1:].partition(":")
            short = short.lower()
            name = next((each for each in _PARAMETERS if short and each.startswith(short)), "")
            if short in ("rf", "fr"):
                named |= {"recurse": [], "force": []}
            elif value.lower() != "$false":
                named[name] = value.split(",") if value else []
            awaited = "" if name in _SWITCHES or (colon and value) else name
        elif awaited:
            named[awaited], awaited = word.items, ""
        elif word.text.lower() in _CMD_SWITCHES:
            named[_CMD_SWITCHES[word.text.lower()]] = []
        else:
            loose.append(word.items)
    return named, loose
