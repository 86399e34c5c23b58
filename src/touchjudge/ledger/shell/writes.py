"""The files that a command writes, moves or removes."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from msgspec import structs

from touchjudge.events import Edit
from touchjudge.ledger.shell.command import Command
from touchjudge.patches import read_patch

_SUBSTITUTION = re.compile(r"s([/|#@,!:])((?:\\.|(?!\1)[^\\]){0,2000})\1((?:\\.|(?!\1)[^\\]){0,2000})\1", re.DOTALL)
_DELETION = re.compile(r"/((?:\\.|[^/\\]){1,500})/(?:,[^d]{1,80})?\s?d")
_INSERTION = re.compile(r"(?:^\d*|/|\$)\s?[iac][\\ ]\s*(.+)", re.DOTALL)
_DIFF_TARGET = re.compile(r"^\+\+\+ (?:b/)?(\S+)", re.MULTILINE)
_NAME = r"""(?:['"](?P<path>[^'"\n]{1,300})['"]|(?P<variable>\w+))"""
_INLINE_WRITES = (
    rf"""open\({_NAME},\s*(?:mode=)?['"][wa]""",
    rf"""(?:Path\(|\b){_NAME}\)?\.write_(?:text|bytes)\(""",
    rf"""(?:(?:write|append)File(?:Sync)?|File\.write|Bun\.write|file_put_contents)\({_NAME}""",
)

# Programs that write only the files that they name, or none, or that change only the layout of code.
_PLAIN = frozenset(
    ": true false cd pushd popd set export unset test [ exit sleep wait read mkdir mktemp chmod kill pkill open gh cat "
    "head tail less nl awk grep egrep rg ag find fd ls tree wc sort uniq cut tr jq diff cmp stat file du df echo "
    "printf pwd which type date ps pgrep lsof env printenv basename dirname realpath readlink tee sed rm rmdir mv cp "
    "ln touch gofmt goimports gofumpt black isort prettier ruff biome rustfmt clang-format eslint pre-commit".split()
)
_TIDYING = re.compile(r"(?:fmt|format|prettier|lint|fix)\b")


def may_write_unnamed(command: Command) -> bool:
    """Whether it is a script or a generator, whose command line does not tell what it changes."""
    if command.program == "git":
        return not {"apply", "am"}.isdisjoint(command.operands[:2])
    if "xargs" in command.wrappers and command.program in _WRITERS:
        return True
    return not (command.program in _PLAIN or any(map(_TIDYING.match, command.operands[:2])))


def printed(command: Command) -> str:
    """The text that a command is known to print."""
    if command.program in ("echo", "printf"):
        return " ".join(word for word in command.arguments if word not in ("-e", "-n")).replace("\\n", "\n")
    return command.stdin if command.program == "cat" else ""


def found_by(find: Command) -> str:
    """A glob that stands for what a `find` selects."""
    root = "." if find.arguments[0].startswith("-") else find.arguments[0]
    names = (name for option, name in pairwise(find.arguments) if option in ("-name", "-iname"))
    return posixpath.join(root, next(names, "*"))


def written(command: Command, piped: str) -> list[Edit]:
    writer = _WRITERS.get(command.program)
    if writer is None:
        return []
    if piped and not command.stdin:
        command = structs.replace(command, stdin=piped)
    return [structs.replace(edit, path=command.resolve(edit.path)) for edit in writer(command) if edit.path]


def _tee(command: Command) -> Iterator[Edit]:
    whole = "-a" not in command.arguments and "--append" not in command.arguments
    return (Edit(path, new=command.stdin, whole=whole) for path in command.operands)


def _in_place(command: Command) -> Iterator[Edit]:
    """`sed -i` and `perl -pi`, with the pattern as the old text and the replacement as the new."""
    if not any(re.match(r"-[0-9nprEszl]*i|--in-place", word) for word in command.arguments):
        return
    scripts, paths, is_script = [], [], False
    for word in command.arguments:
        if is_script:
            scripts.append(word)
        elif word and not word.startswith("-"):
            paths.append(word)
        is_script = not is_script and bool(re.fullmatch(r"-\w*e|--expression", word))
    if not scripts:
        scripts, paths = paths[:1], paths[1:]
    changes = [change for script in scripts for change in _sed_changes(script)] or [("", "")]
    yield from (Edit(path, old, new) for path in paths[:200] for old, new in changes[:20])


def _sed_changes(script: str) -> list[tuple[str, str]]:
    changes = [(match[2], match[3]) for match in _SUBSTITUTION.finditer(script[:5000])]
    changes = changes or [(match[1], "") for match in _DELETION.finditer(script[:5000])]
    changes = changes or [("", match[1]) for match in _INSERTION.finditer(script[:5000])]
    return [(_literal(old), _literal(new)) for old, new in changes]


def _literal(pattern: str) -> str:
    return re.sub(r"\\(\W)", r"\1", pattern.removeprefix("^").replace("\\n", "\n"))


def _remove(command: Command) -> Iterator[Edit]:
    return (Edit(path, deleted=True) for path in command.operands)


def _touch(command: Command) -> Iterator[Edit]:
    return (Edit(path) for path in command.operands if not path.isdigit())


def _copy(command: Command) -> Iterator[Edit]:
    if len(command.operands) < 2:
        return
    *sources, target = command.operands
    into_folder = len(sources) > 1 or target.endswith("/") or target in (".", "..")
    for source in sources:
        if command.program == "mv":
            yield Edit(source, deleted=True)
        yield Edit(posixpath.join(target, posixpath.basename(source)) if into_folder else target)


def _patch(command: Command) -> Iterator[Edit]:
    text = command.stdin or " ".join(command.arguments)
    yield from read_patch(text)
    yield from map(Edit, _DIFF_TARGET.findall(text))
    if command.program == "patch" and not command.stdin:
        yield from map(Edit, command.operands[:1])


def _git(command: Command) -> Iterable[Edit]:
    words = command.arguments
    while words and words[0].startswith("-"):
        words = words[2 if words[0] in ("-C", "-c") else 1 :]
    verb, rest = (words[0], words[1:]) if words else ("", ())
    inner = structs.replace(command, program=verb, arguments=rest)
    if verb in ("rm", "mv", "apply") and "--cached" not in rest:
        return {"rm": _remove, "mv": _copy, "apply": _patch}[verb](inner)
    if verb in ("checkout", "restore") and "--staged" not in rest and "--" in rest:
        return map(Edit, rest[rest.index("--") + 1 :])
    return _touch(inner) if verb == "restore" and "--staged" not in rest else ()


def _find(command: Command) -> Iterable[Edit]:
    return [Edit(found_by(command), deleted=True)] if "-delete" in command.arguments else []


def _inline_program(command: Command) -> Iterator[Edit]:
    """A one-off program that writes a file named by a literal, or by a variable that holds one."""
    code = command.stdin or " ".join(command.arguments)
    if "write" not in code and "open(" not in code and "file_put" not in code:
        return
    names = {(match["path"], match["variable"]) for pattern in _INLINE_WRITES for match in re.finditer(pattern, code)}
    for path, variable in sorted(names, key=str)[:20]:
        assigned = rf"""\b{variable}\s*=\s*(?:[\w.]*Path\()?['"]([^'"\n]{{1,300}})['"]"""
        yield from map(Edit, [path] if path else dict.fromkeys(re.findall(assigned, code)))


_WRITERS: dict[str, Callable[[Command], Iterable[Edit]]] = {
    "tee": _tee,
    "git": _git,
    "find": _find,
    "dd": lambda command: (Edit(word[3:]) for word in command.arguments if word.startswith("of=")),
    **dict.fromkeys(("sed", "gsed", "perl"), _in_place),
    **dict.fromkeys(("rm", "rmdir", "unlink", "shred", "trash"), _remove),
    **dict.fromkeys(("touch", "truncate"), _touch),
    **dict.fromkeys(("mv", "cp", "ln", "rsync"), _copy),
    **dict.fromkeys(("apply_patch", "patch"), _patch),
    **dict.fromkeys(("python", "node", "bun", "ruby", "php"), _inline_program),
}
