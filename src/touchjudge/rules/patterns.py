"""Finding a rule's code, import, regular expression or syntax pattern in the text of an edit."""

import re

from touchjudge.config.tables.rules import Usage
from touchjudge.events import Edit
from touchjudge.ledger.syntax import tokens

MAX_TEXT = 500_000
# A clone may supply the expression, and must not stall the agent with it.
_SECONDS = 0.05
_MARKER = re.compile(r"#|//|@ts-|TODO|FIXME|\w+-(?:disable|ignore)|noqa|nolint|type: ?ignore")
_BUILT_IN = ("eval", "exec", "print", "any", "require", "fetch", "requests", "moment")
_LANGUAGES = {"py": "python", "ts": "typescript", "tsx": "tsx", "js": "javascript", "jsx": "javascript"}
_LANGUAGES |= {"go": "go", "rs": "rust", "java": "java", "rb": "ruby", "php": "php", "cs": "csharp", "kt": "kotlin"}
_LANGUAGES |= {"c": "c", "cpp": "cpp", "swift": "swift", "sh": "bash", "mjs": "javascript", "mts": "typescript"}
_IMPORTED = re.compile(
    r"""(?m)^(?![ \t]*(?://|#|\*))(?:.{0,200}?(?:from |require\(|import[ (])["']([^"'\n]+)["']"""
    r"""|[ \t]*(?:from|import(?: static)?|use) ([\w.:]+)(?![^\n]*["'])|\t(?:\w+ )?"([\w./-]+)"$)"""
)


def count(pattern: str, text: str) -> int:
    """Raises TimeoutError, which the user is told of as of any check that failed."""
    import regex

    return len(regex.findall(pattern, text[:MAX_TEXT], regex.MULTILINE, timeout=_SECONDS))


def is_new(pattern: str, edit: Edit) -> bool:
    """Whether the edit writes a line that matches and was not there."""
    old = set((edit.before or edit.old).split("\n"))
    return bool(count(pattern, "\n".join(line for line in edit.new.split("\n") if line not in old)))


def breaks(rule: Usage, path: str, old: str, new: str) -> bool:
    if rule.removed:
        old, new = new, old
    if not (found := _found(rule, path, new)) or found <= _found(rule, path, old):
        return False
    return not (rule.unless and count(rule.unless, new))


def _found(rule: Usage, path: str, text: str) -> int:
    if not text:
        return 0
    if rule.regex:
        return count(rule.regex, text)
    if rule.module:
        return _imports(rule.module, text)
    return _in_syntax(rule.syntax, path, text) if rule.syntax else _uses(rule.code, path, text)


def _imports(module: str, text: str) -> int:
    """A module of the project's own is imported by a relative path or an alias, so only its last parts are compared."""
    name = re.sub(r"\.[jt]sx?$|/?\*+$|/$", "", module)
    is_own = name.startswith(("src/", "./", "../"))
    name = "/".join(name.lstrip("./").split("/")[-2:]).removeprefix("src/") if is_own else name
    if name not in text:
        return 0
    wanted = re.compile(rf"{'(?:.*/)' if is_own else '(?:node:)?'}{re.escape(name)}(?:$|[/.:])")
    return sum(bool(wanted.match("".join(each))) for each in _IMPORTED.findall(text[:MAX_TEXT]))


def _in_syntax(pattern: str, path: str, text: str) -> int:
    if not (language := _LANGUAGES.get(path.rpartition(".")[2].lower())) or len(text) > MAX_TEXT // 5:
        return 0
    from ast_grep_py import SgRoot

    try:
        return len(SgRoot(text.encode(errors="replace").decode(), language).root().find_all(pattern=pattern))
    except RuntimeError:
        # The pattern is not of this language.
        return 0


def _uses(code: str, path: str, text: str) -> int:
    """How often `text` holds `code` as code. Comments and strings count only for markers and imports."""
    code = code.partition("...")[0] if _MARKER.match(code) else code
    name = re.sub(r"\([\w.…, ]*\)$", "", code).removesuffix("*") if code[-1] in ")*" else code
    if name.strip(".") not in text and " " not in name:
        return 0
    if _MARKER.match(code):
        return "".join(text.split()).count("".join(code.split()))
    suffix = path.rpartition(".")[2].lower()
    # Markup is not read as code, so its attributes are looked for by their form.
    is_markup = suffix in ("tsx", "jsx", "vue", "svelte", "html") and re.fullmatch(r"[a-z][\w-]+", code)
    if is_markup and (attributes := len(re.findall(rf"""[ \t:]{code}=["'{{]""", text))):
        return attributes
    if "${" in text and suffix in ("js", "jsx", "ts", "tsx", "mjs", "mts"):
        text += "\n" + "\n".join(re.findall(r"\$\{([^{}`\n]{1,200})\}", text))
    stream = " " + " ".join(token.replace(" ", "_") for token in tokens(suffix, text)) + " "
    is_prefix = code.endswith("*") and name[-1:] != " "
    wanted = re.escape(" ".join(tokens(suffix, name if is_prefix or code[-1] == ")" else code)))
    # `model.eval()` is not the built-in `eval`, but `unwrap` is only ever a method.
    before = r"(?<! \.)(?<! def)" if name in _BUILT_IN else ""
    after = r" ?\w*" if is_prefix else r" (?:! )?\(" if code[-1] == ")" else r"(?= )(?! = [^=])"
    return _imports(name, text) * (suffix != "py") + len(re.findall(rf"{before} {wanted}{after}", stream))
