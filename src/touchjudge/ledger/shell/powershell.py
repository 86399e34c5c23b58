"""Rewrites a PowerShell command line as the Bash line that runs and writes the same."""

import re
import shlex
from functools import lru_cache

from touchjudge.ledger.shell.cmdlets import Word, as_posix, is_cmdlet

MAX_COMMANDS = 1000
MAX_EXPANDED = 32_000
_STARTS = "(?:& |(?:del|erase|ren|move|copy|ri|ni|rd) )"
# Each branch starts with a literal, which makes the search fast.
_HINT = re.compile(
    r"-(?<=[a-z]-)(?:content|item|file|location|childitem|string|object|output|host|path|null)\b"
    r"|\$(?:env:|null\b|lastexitcode|\w+ = )|::(?:write|append)all"
    rf"|; ?{_STARTS}|&& ?{_STARTS}|\n{_STARTS}"
)
_TOKEN = re.compile(
    r"""(?P<blank>(?:[ \t\r]|`\r?\n)++|<\#.*?(?:\#>|\Z))
    |@(?P<mark>['"])[ \t]*+\r?\n(?P<here>.*?)(?:\r?\n(?P=mark)@|\Z)
    |'(?P<single>(?:[^']|'')*+)'?
    |"(?P<double>(?:[^"`]|`.|"")*+)"?
    |(?P<redirect>[\d*]?>>?(?:&\d)?)
    |(?P<end>&&|\|\||[|;\n])
    |(?P<open>[$@]?\(|@?\{)
    |(?P<close>[)}])
    |(?P<comma>,)
    |(?P<call>&)
    |(?P<bare>(?:\$\{\w+\}|`[^\r\n]|(?![$@]\()[^ \t\r\n'"|;(){}&,>`])++|.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r'`(.)|""', re.DOTALL)
_VARIABLE = re.compile(r"\$\{?((?:env:)?\w+)\}?", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"\$((?:env:)?\w+)(?:=(.*))?", re.IGNORECASE | re.DOTALL)
_STATIC_WRITE = re.compile(r"\[(?:system\.)?io\.file\]::(write|append)all\w+", re.IGNORECASE)
_KEYWORDS = frozenset("if elseif else foreach for while do switch try catch finally function param return".split())
_KNOWN = {"env:temp": "/tmp", "env:tmp": "/tmp", "env:userprofile": "~", "home": "~", "pwd": ".", "null": "/dev/null"}
_UNKNOWN = "$UNKNOWN"


@lru_cache(maxsize=256)
def from_powershell(line: str) -> str | None:
    """None unless something in the line can only be PowerShell. A host does not say which shell it ran."""
    if not _HINT.search(f"\n{line.lower()}"):
        return None
    rewriter = _Rewriter()
    rewritten = rewriter.rewrite(line)
    return rewritten if rewriter.is_powershell and not rewriter.is_bash else None


def as_bash(line: str) -> str:
    return _Rewriter().rewrite(line)


class _Level:
    """The line itself, or what one pair of brackets holds."""

    def __init__(self) -> None:
        self.words: list[Word] = []
        self.last: list[Word] = []
        self.chain = self.redirects = self.redirect = ""
        self.piped: str | None = None
        self.glued = self.listing = self.invoked = False


class _Rewriter:
    def __init__(self) -> None:
        self.statements: list[str] = []
        self.levels = [_Level()]
        self.variables = dict(_KNOWN)
        self.commands, self.room = 0, MAX_EXPANDED
        self.is_powershell = self.is_bash = False

    def rewrite(self, line: str) -> str:
        position = 0
        while self.commands < MAX_COMMANDS and (token := _TOKEN.match(line, position)):
            position = token.end()
            if token[0][0] == "#" and not self.levels[-1].glued:
                position = end if (end := line.find("\n", position)) >= 0 else len(line)
                continue
            self.is_bash |= token.lastgroup == "bare" and "<<" in token[0]
            self._take(token.lastgroup or "", token)
        while len(self.levels) > 1:
            self._close()
        self._end(";")
        return "\n".join(self.statements)

    def _take(self, kind: str, token: re.Match[str]) -> None:
        level, text = self.levels[-1], token[kind]
        if kind == "bare":
            self.is_powershell |= text.lower() in ("$null", "$lastexitcode")
            is_target = not level.words and _ASSIGNMENT.fullmatch(text)
            self._add((text if is_target else self._expand(text)).replace("\\", "/"), quoted=False)
        elif kind == "single" or (kind == "here" and token["mark"] == "'"):
            self._add(text.replace("''", "'") if kind == "single" else text, quoted=True)
        elif kind in ("double", "here"):
            self._add(self._expand(text), quoted=True)
        elif kind == "open":
            self.levels.append(_Level())
        elif kind == "close" and len(self.levels) > 1:
            self._close()
        else:
            level.glued = False
            if kind == "comma":
                level.listing = True
            elif kind == "call" and not level.words:
                level.invoked = True
                self.is_powershell |= token.string[token.end() : token.end() + 2] in (" '", ' "', " .", " $")
            elif kind == "redirect" and "&" not in text:
                level.redirect = text.lstrip("*")
            elif kind in ("end", "call") and (level.words or text != "\n"):
                self._end(text if text in ("|", "&&", "||") else ";")

    def _expand(self, text: str) -> str:
        def value(variable: re.Match[str]) -> str:
            known = self.variables.get(variable[1].lower())
            self.room -= len(known or "")
            return known if known is not None and self.room > 0 else variable[0]

        escapes = {"n": "\n", "t": "\t", "r": "", None: '"'}
        return _VARIABLE.sub(value, _ESCAPE.sub(lambda each: escapes.get(each[1], each[1]), text))

    def _add(self, text: str, *, quoted: bool) -> None:
        level = self.levels[-1]
        if level.redirect:
            level.redirects += f" {level.redirect} {shlex.quote(text)}"
            level.redirect = ""
        elif level.words and level.listing:
            level.words[-1].items.append(text)
        elif level.words and level.glued:
            level.words[-1].items[-1] += text
        else:
            level.words.append(Word([text], quoted))
        level.glued, level.listing = True, False

    def _close(self) -> None:
        """What the brackets run comes before the statement around them, in which they leave one word."""
        self._end(";")
        inner, level = self.levels.pop().last, self.levels[-1]
        if level.words and (static := _STATIC_WRITE.fullmatch(level.words[-1].text)) and inner:
            path, *content = inner[0].items
            name = "Set-Content" if static[1].lower() == "write" else "Add-Content"
            level.words = [Word([name]), *(Word([each], True) for each in (path, *content[:1]))]
        elif len(inner) > 2 and inner[0].text.lower() == "join-path":
            self._add("/".join(word.text for word in inner[1:] if not word.is_option), quoted=True)
        elif len(inner) == 1 and inner[0].quoted:
            for item in inner[0].items[:-1]:
                self._add(item, quoted=True)
                level.listing = True
            self._add(inner[0].items[-1], quoted=True)
        else:
            self._add(_UNKNOWN, quoted=False)

    def _end(self, operator: str) -> None:
        level = self.levels[-1]
        words, level.last = self._assigned(level.words, whole=operator != "|"), level.words
        command, value = self._command(words, level) if words else ("", None)
        if command and self.commands <= MAX_COMMANDS:
            self.commands += 1
            level.chain += f"{command}{level.redirects} {operator} "
        if operator == ";" and level.chain:
            self.statements.append(level.chain.rstrip(" ;|&"))
            level.chain = ""
        level.words, level.piped = [], value if operator == "|" else None
        level.redirects = level.redirect = ""
        level.invoked = level.listing = False

    def _assigned(self, words: list[Word], *, whole: bool) -> list[Word]:
        """The command in the statement, without the variable that it is assigned to."""
        target = _ASSIGNMENT.fullmatch(words[0].text) if words and not words[0].quoted else None
        if target is None:
            return words
        if target[2] is None and (len(words) < 2 or words[1].text != "="):
            return [Word([self._expand(words[0].text)], True), *words[1:]]
        name = target[1].lower()
        value = words[2:] if target[2] is None else [Word([target[2]], len(words) == 1)] * bool(target[2]) + words[1:]
        self.is_powershell |= name.startswith("env:") or target[2] is None
        self.variables.pop(name, None)
        if len(value) == 1 and value[0].quoted and whole:
            self.variables[name] = value[0].text
            return []
        return value

    def _command(self, words: list[Word], level: _Level) -> tuple[str, str | None]:
        """Its Bash form, and the text that it is known to print."""
        first = words[0]
        if not level.invoked and (first.quoted or first.text[:1] in ("$", "[") or first.text.isdigit()):
            known = first.quoted and len(words) == 1 and not _VARIABLE.fullmatch(first.text)
            return _printing("\n".join(first.items)) if known else (":", None)
        if first.text.lower().removesuffix(_UNKNOWN.lower()) in _KEYWORDS:
            return ":", None
        self.is_powershell |= is_cmdlet(first.text)
        posix, text = as_posix(words, level.piped)
        if posix[0] == "echo" and text is not None:
            return _printing(text)
        return shlex.join(posix) + (f" <<< {shlex.quote(text)}" if text else ""), None


def _printing(text: str) -> tuple[str, str]:
    return f"cat <<< {shlex.quote(text)}", text
