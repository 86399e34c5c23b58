"""What a path says about a file."""

import re
from functools import lru_cache
from typing import Literal

FileClass = Literal["code", "test", "config", "docs", "scratch"]

_TEMPORARY = re.compile(r"(?:/private)?/(?:tmp|var/tmp|var/folders)/")
_SCRATCH = re.compile(
    r"^(?:/private)?/(?:tmp|var/tmp)/[^/]*$|^/dev/|(?:^|/)(?:\.claude/(?:plans|projects|todos)|\.git)/|^(?:\./)?tmp/"
    r"|\.(?:log|out|err|pid|bak|orig|rej|patch|diff|tmp|pyc|bin|tsbuildinfo|(?:sqlite3?|db)(?:-wal|-shm|-journal|\*))$|^\$"
    r"|(?:^|/)(?:node_modules|__pycache__|\.\w+_cache|\.(?:cache|next|nuxt|turbo|vite|venv|tox|coverage|ds_store))(?:/|$)"
    r"|^(?:dist|build|target|coverage)/?\*?$"
)
_DOCS = re.compile(
    r"\.(?:mdx?|mdc|markdown|rst|adoc|org|rd|pod|txt|pdf|docx|pptx|mmd|puml|drawio|excalidraw"
    r"|png|jpe?g|gif|svg|webp|avif|ico|icns|mp[34]|mov|webm|wav|woff2?|[ot]tf)$"
    r"|(?:^|/)(?:(?:licen[cs]e|copying)(?:-\w+)?|notice|authors|changelog|readme|codeowners|todo)$"
)
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__(?:tests|mocks|fixtures|snapshots)__|specs?|e2e|testdata|\w+[._]tests?)/"
    r"|(?:^|/)(?:test_[^/]*|conftest\.py|tests?\.\w+)$|[._-](?:test|spec)s?\.\w+$"
)
_TEST_CLASS = re.compile(r"[a-z](?:Tests?|IT|Spec)\.(?:java|kt|cs|php|swift|scala)$")
_CONFIG = re.compile(
    r"\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|lock|mod|sum|xml|plist|properties|csproj|env|[ct]sv)$"
    r"|(?:^|/)(?:\.[^/]+(?<!\.md)|dockerfile(?:\.\w+)?|makefile|justfile|gemfile|jenkinsfile"
    r"|(?:requirements|constraints|cmakelists)[^/]*\.txt)$"
)
# A hidden folder holds some tool's settings or notes: an agent's, an editor's, a CI service's. These few hold more.
_HIDDEN_FOLDER = re.compile(r"(?:^|/)\.(?!(?:cargo|mvn|config|storybook|vitepress|server|client|well-known)/)\w[^/]*/")
_UNREAD = re.compile(
    r"^(?:docs?|plans?|notes|thoughts|[\w-]*[_-](?:output|artifacts|reports?))/.*\.(?:ya?ml|json|html|csv)$"
    r"|(?:^|/)(?:\.(?:git\w+|\w+ignore|editorconfig|mailmap|keep|\w+rules|mcp\.json)|opencode\.jsonc?|jenkinsfile"
    r"|\.?(?:gitlab-ci|travis|azure-pipelines|bitbucket-pipelines|goreleaser|codecov|coderabbit|renovate|dependabot"
    r"|readthedocs|mkdocs|touchjudge|[\w-]*status)\.(?:ya?ml|json5?|toml))$|\.(?:example|sample)$"
)
_IN_WORKTREE = re.compile(r".*(?:^|/)\.?worktrees/[^/]+/")
_LINTER_SETTINGS = re.compile(
    r"(?:^|/)\.?(?:golangci|eslint|prettier|stylelint|markdownlint|biome|ruff|flake8|pylint|rubocop|clippy|rustfmt"
    r"|knip|oxlint|pre-commit-config)(?:rc(?:\.\w+)?|\.config\.\w+|\.(?:ya?ml|jsonc?|toml))?$"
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


@lru_cache(maxsize=1024)
def no_check_reads(path: str, folder: str = "") -> bool:
    """Prose, assets, plans, scratch, and the settings of agents, editors and CI."""
    if classify(path, folder) in ("docs", "scratch"):
        return True
    inner = _IN_WORKTREE.sub("", path.removeprefix(f"{folder}/" if folder else "")[-400:].lower(), 1)
    is_test = classify(inner) == "test" and not inner.startswith(("/", "~"))
    return not is_test and bool(_HIDDEN_FOLDER.search(inner) or _UNREAD.search(inner))


def only_linters_read(path: str) -> bool:
    return _LINTER_SETTINGS.search(path[-200:]) is not None
