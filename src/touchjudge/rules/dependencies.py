"""The packages that a command or an edit to a manifest brings in."""

import posixpath
import re
from fnmatch import fnmatchcase

from touchjudge.events import Edit
from touchjudge.ledger.shell import Command

_NODE = ("package.json",)
# The words that add a package, and the files that doing so rewrites.
_INSTALLERS: dict[str, tuple[str, tuple[str, ...]]] = {
    "npm": ("install|i|add", (*_NODE, "package-lock.json")),
    "pnpm": ("install|i|add", (*_NODE, "pnpm-lock.yaml")),
    "yarn": (r"(?:workspace \S+ )?add", (*_NODE, "yarn.lock")),
    "bun": ("install|i|add|a", (*_NODE, "bun.lock")),
    "deno": ("add", ("deno.json",)),
    "uv": ("add|pip install", ("pyproject.toml", "uv.lock")),
    "poetry": ("add", ("pyproject.toml", "poetry.lock")),
    "pdm": ("add", ("pyproject.toml", "pdm.lock")),
    "pipenv": ("install", ("Pipfile", "Pipfile.lock")),
    "cargo": ("add", ("Cargo.toml", "Cargo.lock")),
    "go": ("get", ("go.mod", "go.sum")),
    "bundle": ("add", ("Gemfile", "Gemfile.lock")),
    "composer": ("require", ("composer.json", "composer.lock")),
    "dotnet": (r"add (?:\S+ )?package|package add", ()),
    **dict.fromkeys(("pip", "pip3", "conda", "mamba", "micromamba", "gem"), ("install", ())),
}
_TAKES_VALUE = frozenset(
    "-r --requirement -c --constraint -e --editable -i --index-url --extra-index-url --target -t --prefix --filter -F "
    "--features -C --cwd --group -G --python -p --package --registry --workspace -n --name --version -v --omit "
    "--extra".split()
)
_TOOLING = frozenset(("pip", "setuptools", "wheel"))
_NAME = re.compile(r"(?:git\+\S*/|https?://\S*/)?(@?\w[\w./-]*)")

_REQUIREMENT = r"""["']([A-Za-z][\w.-]*)(?:\[[\w,-]+\])? ?(?:[<>=~!]=|[<>]| @ )[^"'\n]*["']"""
_TOML_ENTRY = (
    r"""^[ \t]*([\w-]+)(?:\.workspace)? ?= ?(?:"[\^~<>=]* ?(?:\d+\.[\d.*]+[^"]*|\d|\*)"|\{[^}\n]*\b(?:version|git"""
    r"""|workspace)\b)"""
)
_MANIFESTS = {
    "package.json": r'"(@?[\w./-]+)" ?: ?"(?:[\^~<>=]* ?\d+(?:\.[^"]*)?"|\*"|latest"|'
    r"(?:workspace|npm|github|file):|git\+)",
    "composer.json": r'"([\w.-]+/[\w.-]+)" ?: ?"',
    "*requirements*.txt": r"^[ \t]*([A-Za-z][\w.-]*)",
    "requirements*.in": r"^[ \t]*([A-Za-z][\w.-]*)",
    "pyproject.toml": f"{_REQUIREMENT}|{_TOML_ENTRY}",
    "setup.py": _REQUIREMENT,
    "setup.cfg": r"^[ \t]+([A-Za-z][\w.-]*) ?[<>=~]=",
    "Pipfile": _TOML_ENTRY,
    "Cargo.toml": rf"{_TOML_ENTRY}|^\[[\w-]*dependencies\.([\w-]+)\]",
    "go.mod": r"^[ \t]*(?:require )?([\w.-]+\.\w+/\S+) v\d",
    "Gemfile": r"""^[ \t]*gem ["']([\w-]+)""",
    "*.gemspec": r"""add_\w*dependency[ (]["']([\w-]+)""",
    "pom.xml": r"<artifactId>([\w.-]+)<",
    "build.gradle*": r"""(?:[iI]mplementation|api|Only|[cC]ompile)[ (]+["'][\w.-]+:([\w.-]+)""",
    "*.csproj": r'<PackageReference Include="([\w.-]+)"',
}
_NAME_LIST = re.compile(r"(?:dependencies|requires|require|\bdev|\btest) ?= ?\[((?:[^\[\]]|\[[\w,-]*\]){0,4000})")
_LISTED_NAME = re.compile(r"""["']([A-Za-z][\w.-]*)(?:\[[\w,-]+\])?["']""")
_NO_PACKAGE = re.compile(r"(?:.*[_-])?version|node|npm|pnpm|yarn|python|requires-python|edition|resolver|opt-level")


def installed(command: Command) -> list[str]:
    """Packages named to a package manager. Installing what the project already declares names none."""
    if command.program not in _INSTALLERS or {"-g", "--global", "--dry-run", "--help"}.intersection(command.arguments):
        return []
    before = ("", *command.arguments)
    words = [
        word
        for word, last in zip(command.arguments, before, strict=False)
        if word[:1] != "-" and last not in _TAKES_VALUE
    ]
    verb = re.match(rf"(?:{_INSTALLERS[command.program][0]}) ", " ".join(words))
    names = (_NAME.match(word) for word in words[verb[0].count(" ") :]) if verb else ()
    return [
        _canonical(name[1]) for name in names if name and name[1] not in _TOOLING and not name[1].startswith("dist/")
    ]


def rewritten(command: Command) -> tuple[str, ...]:
    """The manifest and lock file that a command changes by adding a package."""
    return _INSTALLERS[command.program][1] if installed(command) and "pip" not in command.arguments else ()


def lock_file(program: str) -> str:
    return "".join(_INSTALLERS.get(program, ("", ()))[1][1:])


def declared(edit: Edit) -> list[str]:
    """Packages that the edit's new text names and its old text does not."""
    name = re.sub(r"^.*requirements/", "requirements-", edit.path)
    name = posixpath.basename(name.replace("\\", "/"))
    pattern = next((pattern for glob, pattern in _MANIFESTS.items() if fnmatchcase(name, glob)), None)
    if pattern is None:
        return []
    return sorted(
        name for name in _names(pattern, edit.new) - _names(pattern, edit.old) if not _NO_PACKAGE.fullmatch(name)
    )


def is_among(name: str, names: tuple[str, ...]) -> bool:
    return any(_canonical(each) in (name, name.rpartition("/")[2]) for each in names)


def _names(pattern: str, text: str) -> set[str]:
    text = re.sub(r"(?m)^[ \t]*(?:#|//).*", "", text)
    found = [match[match.lastindex or 0] for match in re.finditer(pattern, text, re.MULTILINE)]
    if pattern.startswith(_REQUIREMENT):
        lists = _NAME_LIST.findall(text) or ([text] if found and "[" not in text else [])
        found += [name for listed in lists for name in _LISTED_NAME.findall(re.sub(r"(?m)^\w.* = .*", "", listed))]
    return set(map(_canonical, found))


def _canonical(name: str) -> str:
    return name.lower().replace("_", "-")
