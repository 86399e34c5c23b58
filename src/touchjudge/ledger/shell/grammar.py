"""Walks tree-sitter's Bash syntax tree, to find what runs and whose exit status the line reports."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from touchjudge.events import Edit
from touchjudge.ledger.shell.command import Command, Script
from touchjudge.ledger.shell.folders import chosen_folder, resolve
from touchjudge.ledger.shell.powershell import as_bash, from_powershell
from touchjudge.ledger.shell.wrappers import bare_name, unwrap
from touchjudge.ledger.shell.writes import found_by, printed, written

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# tree-sitter takes quadratic time over text that is not valid shell, and the more so the more operators it has.
MAX_LENGTH = 32_000
MAX_OPERATORS = 1000
MAX_DEPTH = 150
_SHELLS = frozenset(("bash", "sh", "zsh", "dash"))
_EXPANSIONS = frozenset(("simple_expansion", "expansion", "command_substitution", "process_substitution"))
_WORDS = _EXPANSIONS | {"word", "number", "string", "raw_string", "ansi_c_string", "concatenation", "command_name"}
_SEQUENCES = frozenset(("program", "subshell", "compound_statement"))
_PLAIN_WORDS = re.compile(r"(?!(?:export|unset|local|declare)\b)[\w./-]+(?: [\w./:@%+,=*-]+)*")
_HEREDOC = re.compile(r"""(?<!<)<<-? ?["']?(\w+)""")
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
# No Bash user escapes a letter or a digit in the middle of a name.
_WINDOWS_PATH = re.compile(r"(?=.*\\\w)(?:[A-Za-z]:|[\w.~$*/-]++)(?:\\[\w.*/-]++)++\\?")
_WINDOWS_SHELLS = {"pwsh": ("-c", "-command"), "powershell": ("-c", "-command"), "cmd": ("/c", "//c")}
_ESCAPED_IN_QUOTES = re.compile(r'\\(["\\$`])')
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")


def parse(line: str) -> Script:
    """Never raises. Of a line past the limits both ends are read, which keeps what stands around a long heredoc."""
    line = _ends(line, MAX_LENGTH // 2)
    if (rewritten := from_powershell(line)) is not None:
        return _parse(rewritten)
    if len(line) > 2 * MAX_OPERATORS and _count_operators(line) > MAX_OPERATORS:
        line = _ends(line, MAX_OPERATORS)
    return _parse(line)


def _ends(text: str, size: int) -> str:
    return text if len(text) <= 2 * size else f"{text[:size]}\n{text[-size:]}"


def _count_operators(text: str) -> int:
    """Those in a heredoc are text, and do not count once it is closed."""
    count, held, closing = 0, 0, ""
    for line in text.split("\n"):
        found = sum(map(line.count, "|&;<>(){}`"))
        if not closing:
            count += found
            closing = opened[1] if (opened := _HEREDOC.search(line)) else ""
        elif line.strip() == closing:
            held, closing = 0, ""
        else:
            held += found
    return count + held


@lru_cache(maxsize=256)
def _parse(line: str) -> Script:
    walk = _Walk()
    if _PLAIN_WORDS.fullmatch(line):
        walk.run(line.split(), 0)
    else:
        walk.source(line, 0)
    return Script(tuple(walk.commands), tuple(walk.edits()), walk.folder)


def _inline_flag(arguments: list[str]) -> int | None:
    """Where a shell's `-c` or `-lc` stands."""
    return next((at for at, word in enumerate(arguments[:3]) if word[:1] == "-" and word[-1] == "c"), None)


def _inline_source(program: str, arguments: list[str]) -> str | None:
    """The line that a shell is given to run, as Bash."""
    if program == "eval":
        return " ".join(arguments)
    if options := _WINDOWS_SHELLS.get(program):
        at = next((at for at, word in enumerate(arguments) if word.lower() in options), None)
        return None if at is None else as_bash(" ".join(arguments[at + 1 :]))
    flag = _inline_flag(arguments) if program in _SHELLS else None
    return None if flag is None else " ".join(arguments[flag + 1 : flag + 2])


class _Walk:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.redirects: list[tuple[int, str, bool]] = []
        self.variables: dict[str, str] = {}
        self.folder = ""
        self.previous = "$OLDPWD"
        self.pushed: list[str] = []
        self.errexit = self.pipefail = False

    def edits(self) -> list[Edit]:
        found = []
        for at, command in enumerate(self.commands):
            found += written(command, printed(self.commands[at - 1]) if command.filters and at else "")
        for at, target, appends in self.redirects:
            command = self.commands[at]
            found.append(Edit(resolve(command.folder, target), new=printed(command), whole=not appends))
        return [edit for edit in found if not edit.path.startswith("/dev/")]

    def source(self, text: str, depth: int) -> None:
        from ast_grep_py import SgRoot

        self.visit(SgRoot(text.encode(errors="replace").decode(), "bash").root(), depth)

    def visit(self, node: "SgNode", depth: int) -> None:
        if depth > MAX_DEPTH:
            return
        kind = node.kind()
        if kind == "command":
            self._command(node, depth + 1)
        elif kind == "variable_assignment":
            self._assignment(node, depth + 1)
        elif kind in _SEQUENCES or kind in ("list", "pipeline", "redirected_statement"):
            folder = self.folder
            self._chain(node.children(), len(self.commands), depth + 1)
            if kind == "subshell":
                self.folder = folder
        elif not node.is_leaf():
            start = len(self.commands)
            for child in node.children():
                self.visit(child, depth + 1)
            self._hide(start, expected=kind in ("if_statement", "while_statement", "negated_command"))

    def _chain(self, nodes: "list[SgNode]", start: int, depth: int) -> None:
        """Statements and the operators between them. `start` is the first command to the left of an operator."""
        operator, seen = "", False
        for node in nodes:
            kind = node.kind()
            if kind in ("file_redirect", "herestring_redirect"):
                self._redirect(node)
            elif kind == "heredoc_redirect":
                self._heredoc(node, start, depth)
            elif kind in ("||", "&"):
                operator = kind
                self._hide(start, expected=kind == "||")
            elif kind in ("&&", "|", "|&"):
                operator = kind
                if kind != "&&" and self.commands and not self.pipefail:
                    self.commands[-1].decides = False
            elif node.is_named() and kind != "comment":
                if seen and not operator and not self.errexit:
                    self._hide(start)
                first = len(self.commands)
                start = start if operator else first
                self.visit(node, depth)
                if operator in ("|", "|&") and first < len(self.commands):
                    self.commands[first].filters = True
                if operator == "||":
                    self._hide(first)
                operator, seen = "", True

    def _hide(self, start: int, *, expected: bool = False) -> None:
        for command in self.commands[start:]:
            command.decides = False
            command.expected_to_fail |= expected

    def _command(self, node: "SgNode", depth: int) -> None:
        words, redirects = [], []
        for child in node.children():
            kind = child.kind()
            if kind in _WORDS:
                words.append(self._word(child, depth))
            elif kind.endswith("_redirect"):
                redirects.append(child)
        if words:
            self.run(words, depth)
        for redirect in redirects:
            self._redirect(redirect)

    def run(self, words: list[str], depth: int) -> None:
        wrappers, (invoked, *arguments) = unwrap(words)
        program = bare_name(invoked)
        chosen = ""
        for name in dict.fromkeys(wrappers):
            chosen = resolve(chosen, chosen_folder(name, words[1 : len(words) - len(arguments) - 1]))
        if (inline := _inline_source(program, arguments)) is not None:
            first, folder = len(self.commands), self.folder
            self.folder = resolve(folder, chosen)
            self.source(inline, depth + 20)
            for command in self.commands[first:]:
                command.wrappers = (*wrappers, program, *command.wrappers)
            self.folder = folder
            return
        command = Command(program, tuple(arguments), invoked, wrappers, self.folder)
        command.chosen = resolve(chosen, chosen_folder(program, arguments))
        self.commands.append(command)
        if program in ("cd", "pushd", "popd"):
            self._move(command)
        elif program == "set":
            self.pipefail |= "pipefail" in arguments
            self.errexit |= any(word.startswith("-") and "e" in word for word in arguments)
        elif program == "find" and depth < MAX_DEPTH and "-exec" in arguments[:-1]:
            found = found_by(command)
            inner = [found if word == "{}" else word for word in arguments[arguments.index("-exec") + 1 :]]
            self.run([word for word in inner if word not in (";", "+")] or ["true"], depth + 20)

    def _move(self, command: Command) -> None:
        if command.program == "popd":
            target = self.pushed.pop() if self.pushed else "$OLDPWD"
        elif "-" in command.arguments:
            target = self.previous
        else:
            target = resolve(self.folder, command.operands[0] if command.operands else "~")
        if command.program == "pushd":
            self.pushed.append(self.folder)
        self.previous, self.folder = self.folder, target

    def _assignment(self, node: "SgNode", depth: int) -> None:
        name, value = node.field("name"), node.field("value")
        if name and value:
            self.variables[name.text()] = self._word(value, depth)[:1000]

    def _word(self, node: "SgNode", depth: int) -> str:
        text = node.text()
        if text[:1] == "'" and node.kind() == "raw_string":
            return text[1:-1]
        if "$(" in text or "`" in text or "<(" in text:
            start, folder = len(self.commands), self.folder
            self._substitutions(node, depth)
            self._hide(start)
            self.folder = folder
        if '"' in text or "'" in text:
            kind = node.kind()
            if kind in ("concatenation", "command_name"):
                return "".join(self._word(child, MAX_DEPTH + 1) for child in node.children())
            if kind == "ansi_c_string":
                return text[2:-1].replace("\\n", "\n")
            if kind == "string":
                return self._expand(_ESCAPED_IN_QUOTES.sub(r"\1", text[1:-1]) if "\\" in text else text[1:-1])
        if "\\" in text:
            text = text.replace("\\", "/") if _WINDOWS_PATH.fullmatch(text) else _ESCAPED.sub(r"\1", text)
        return self._expand(text)

    def _substitutions(self, node: "SgNode", depth: int) -> None:
        if node.kind() in ("command_substitution", "process_substitution"):
            self._chain(node.children(), len(self.commands), depth + 1)
        elif depth < MAX_DEPTH:
            for child in node.children():
                self._substitutions(child, depth + 1)

    def _expand(self, text: str) -> str:
        if not self.variables or "$" not in text:
            return text
        return _VARIABLE.sub(lambda match: self.variables.get(match[1], match[0]), text, count=20)

    def _redirect(self, node: "SgNode") -> None:
        children = node.children()
        operator = next((child.text() for child in children if not child.is_named()), "")
        words = [self._word(child, MAX_DEPTH + 1) for child in children if child.kind() in _WORDS]
        if not words:
            return
        if not self.commands:
            self.commands.append(Command(":", (), folder=self.folder))
        command = self.commands[-1]
        # The grammar hangs words that follow a redirection's target on the redirection.
        command.arguments += tuple(words[1:])
        if operator == "<<<":
            command.stdin = words[0]
        elif operator in (">", ">>", ">|", "&>", "&>>"):
            self.redirects.append((len(self.commands) - 1, words[0], operator.endswith(">>")))

    def _heredoc(self, node: "SgNode", start: int, depth: int) -> None:
        """The grammar puts the rest of the heredoc's first line inside the heredoc's node."""
        children = node.children()
        body = next((child.text() for child in children if child.kind() == "heredoc_body"), "")
        reader = self.commands[-1] if self.commands else None
        if reader:
            reader.stdin = body
        rest = [child for child in children if not child.kind().startswith("heredoc_")]
        self._chain(rest, start, depth + 1)
        if reader and reader.program in _SHELLS and not reader.operands:
            self.source(body, depth + 20)
