"""What a path says about a file."""

import re
from functools import lru_cache
from typing import Literal

FileClass = Literal["code", "test", "config", "docs", "scratch"]

_TEMPORARY = re.compile(r"(?:/private)?/(?:tmp|var/tmp|var/folders)/")
_SCRATCH = re.compile(
    r"^(?:/private)?/(?:tmp|var/tmp)/[^/]*$|^/dev/|(?:^|/)(?:\.claude/(?:plans|projects|todos)|\.git)/|^(?:\./)?tmp/"
    r"|\.(?:log|out|bak|orig|patch|diff|tmp|pyc)$|^\$"
    r"|(?:^|/)(?:node_modules|__pycache__|\.\w+_cache)(?:/|$)|^(?:dist|build|target|coverage)/?\*?$"
)
_DOCS = re.compile(
    r"\.(?:mdx?|markdown|rst|adoc|org|rd|pod|txt|png|jpe?g|gif|svg)$"
    r"|(?:^|/)(?:licen[cs]e|notice|authors|changelog|readme|codeowners|\.gitignore|\.gitattributes)$"
)
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|e2e|testdata|\w+[._]tests?)/|(?:^|/)(?:test_[^/]*|conftest\.py|tests?\.\w+)$"
    r"|[._-](?:test|spec)s?\.\w+$"
)
_TEST_CLASS = re.compile(r"[a-z](?:Tests?|IT|Spec)\.(?:java|kt|cs|php|swift|scala)$")
_CONFIG = re.compile(
    r"\.(?:jsonc?|ya?ml|toml|ini|cfg|conf|lock|mod|sum|xml|properties|csproj|env)$"
    r"|(?:^|/)(?:\.[^/]+|dockerfile|makefile|gemfile|(?:requirements|constraints|cmakelists)[^/]*\.txt)$"
)


@lru_cache(maxsize=1024)
def classify(path: str, folder: str = "") -> FileClass:
    """`folder` is where the session runs. The temporary folder is scratch, unless the project itself is there."""
    if folder and path.startswith(f"{folder}/"):
        path = path[len(folder) + 1 :]
    elif folder and _TEMPORARY.match(path) and not _TEMPORARY.match(folder):
        return "scratch"
    path = path[-400:].replace("\\", "/")
    lowered = path.lower()
    if _SCRATCH.search(lowered):
        return "scratch"
    if _TEST.search(lowered) or _TEST_CLASS.search(path):
        return "docs" if lowered.endswith((".md", ".rst")) else "test"
    if _CONFIG.search(lowered):
        return "config"
    return "docs" if _DOCS.search(lowered) else "code"
