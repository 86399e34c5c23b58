"""A sentence with its code spans set aside, and what each span is: a command, a path or code."""

import re
from collections.abc import Collection
from typing import NamedTuple

from touchjudge.rules import phrases
from touchjudge.rules.vocabulary import vocabulary

SPAN = r"§\d+"
_PATH = re.compile(r"[\w@~.*/{},<>\[\]$-]+")
_FILE_ENDING = re.compile(
    r"\.(?:[cm]?[jt]sx?|py|pyi|go|rs|rb|java|kt|swift|php|cs|[ch]|cpp|sh|sql|mdx?|json[c5l]?|ya?ml|toml|lock"
    r"|lockb|txt|xml"
    r"|html|s?css|proto|graphqls?|gql|prisma|snap|env|sum|mod|ini|cfg|csv|db|pem|key|log|kdl|tf|vue|svelte|ipynb)$"
)
_SCRIPT = re.compile(r"\./[\w./-]+|(?:scripts?|bin|hack|tools)/[\w./-]+|[\w./-]+\.sh", re.I)
_ASSIGNMENTS = re.compile(r"(?:[A-Z_]+=\S* )*")
_LANGUAGES = {"go": ("*.go",), "rust": ("*.rs",), "python": ("*.py",), "java": ("*.java",), "swift": ("*.swift",)}
_LANGUAGES |= {"ruby": ("*.rb",), "shell": ("*.sh",), "kotlin": ("*.kt",), "php": ("*.php",), "sql": ("*.sql",)}
_SCRIPTS = ("*.ts", "*.tsx", "*.js", "*.jsx")


class Names(NamedTuple):
    """What the whole file tells of the project: the programs that its shell blocks run, the folders that it names."""

    programs: Collection[str] = ()
    folders: Collection[str] = ()


_NO_NAMES = Names()


class Sentence:
    """In `text`, the nth code span reads `§n`."""

    def __init__(self, written: str, file: Names = _NO_NAMES) -> None:
        self.spans: list[str] = []
        self.file = file
        self.text = re.sub(r"`([^`]+)`", self._set_aside, written.replace("§", "").replace("’", "'"))

    def _set_aside(self, span: re.Match[str]) -> str:
        self.spans.append(span[1].strip())
        return f"§{len(self.spans) - 1}"

    def named_in(self, part: str) -> list[str]:
        return [self.spans[int(each[1:])] for each in re.findall(SPAN, part)]

    def as_written(self, part: str) -> str:
        return re.sub(SPAN, lambda each: f"`{self.spans[int(each[0][1:])]}`", part)

    def is_command(self, span: str) -> bool:
        first, _, rest = _ASSIGNMENTS.sub("", span, 1).partition(" ")
        known = (
            first in vocabulary().programs.split() or first in self.file.programs or (first == "cd" and "&&" in rest)
        )
        return known or bool(_SCRIPT.fullmatch(first) and not first.endswith("/"))

    def paths_in(self, part: str) -> tuple[str, ...]:
        bare = [word.rstrip(".,:;)").lstrip("(") for word in part.split() if "§" not in word]
        bare = [word for word in bare if word.endswith("/") or (_FILE_ENDING.search(word) and not word.endswith(".js"))]
        folders = re.findall(rf"({SPAN}) (?:package|crate|module|directory|folder)\b", part)
        bare += [f"{name}/" for name in self.named_in(" ".join(folders)) if re.fullmatch(r"[\w-]+", name)]
        return tuple(dict.fromkeys(each for span in (*self.named_in(part), *bare) for each in as_path(span)))


def as_path(span: str) -> tuple[str, ...]:
    if not _PATH.fullmatch(span) or "://" in span or span.startswith("-"):
        return ()
    if re.fullmatch(r"(?:\.\w+)+", span) and _FILE_ENDING.search(span) and not span.startswith(".env"):
        return (f"*{span}",)
    is_path = "/" in span or _FILE_ENDING.search(span) or re.fullmatch(r"\.[\w.*-]+|[A-Z]\w*file|\*\.\w+", span)
    name = re.sub(r"<[\w-]+>|\.\.\.|\{\w+\}", "*", span)
    return phrases.paths(f"`{name}`") if is_path or span in vocabulary().folders.split() else ()


def kind_of_files(phrase: str) -> tuple[str, ...]:
    """Such as "tests", "production code" or "Go files"."""
    words = set(re.findall(r"[a-z-]+", phrase.lower())) - {"the", "any", "all", "new", "or", "and", "our", "this", "a"}
    rest = words - {"code", "file", "files", "source", "sources", "paths", "scripts", "codebase", "package", "packages"}
    if not rest:
        return (":code", ":test") if words else ()
    if rest <= {"test", "tests", "testing", "unit", "specs"}:
        return (":test",)
    if rest <= {"production", "library", "application", "app", "non-test", "runtime", "committed", "shipped", "prod"}:
        return (":code",)
    if rest <= {"component", "components", "react", "ui", "jsx", "tsx"}:
        return ("*.tsx", "*.jsx", "*.vue", "*.svelte")
    table = _LANGUAGES | dict.fromkeys(("typescript", "javascript", "ts", "js"), _SCRIPTS)
    return tuple(dict.fromkeys(each for word in sorted(rest) for each in table[word])) if rest <= table.keys() else ()
