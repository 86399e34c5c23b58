"""Lines by which programs report that they failed, whatever the program. Each `text` starts with a newline."""

import re

from touchjudge.ledger.runners.table import first_line

_CANNOT = (
    r"No such file or directory|[Pp]ermission denied|command not found|not found$|no matches found|Is a directory"
    r"|Not a directory|Read-only file system|No space left|Operation not permitted|syntax error|unexpected EOF"
    r"|[Ii]nvalid (?:option|command)|illegal option|unrecognized (?:option|flag)|regex parse error|unterminated"
)
_SHELL_ERROR = rf"(?:/\S*/)?(?:\(eval\)|bash|zsh|sh|dash):[^\n]{{0,300}}(?:{_CANNOT})"
_ERROR = "|".join(
    (
        _SHELL_ERROR,
        r"Traceback \(most recent call last\)|(?:fatal|panic|fatal error|error|Error|ERROR|E|invalid-syntax): +\S",
        r"(?:Uncaught )?(?:\w+\.)*[A-Z]\w{0,60}(?:Error|Exception)(?: \[\w+\])?: |Exception in thread ",
        r"(?:PHP )?Fatal error:|\S{1,200}:\d+: (?:ERROR|FATAL): |\S{1,200}:\d+:in .*\(\w+Error\)$",
        r"npm (?:ERR!|error) |error (?:Command|An unexpected|Couldn.t) |ELIFECYCLE |ERR_PNPM_|Node\.js v\d+\S*$",
        r"mise ERROR |None of the selected packages has ",
        r"\[[\w:.-]+\] ERROR task|Segmentation fault|Killed$|thread '[^\n]{1,100} panicked|CONFLICT \(",
        r"! \[(?:remote )?rejected\]|curl: \(\d+\)|Error (?:response from daemon|from server)|Cannot connect to ",
        r"exit status [1-9]|(?:FAIL(?:ED|URE)?|(?:[A-Za-z]+ ){1,2}failed)[:!](?![ \t]*0\b)|(?<![ \t])Failed to \w",
        r"(?:\d+ )?error(?:\[\w+\])?: \S|\[error\] |e: \S+\.kts?:|error • |Error \[\w+\]: |CMake Error|ERROR  +\w",
        r"\S{1,200}:\d+(?::\d+)?:? (?:- )?(?:fatal )?error\b|\d+:\d+  +error  |husky - [^\n]{1,60} failed",
        r"(?:< )?HTTP/[\d.]+ [45]\d\d|gh: [^\n]{0,200}\(HTTP [45]|GraphQL: |Command timed out|│ Error: ",
        r"E  +[\w.]+(?:Error|Exception)\b|(?<![ \t])\S{1,200}\.go:\d+:\d+: ",
        r"(?:cp|mv|rm|mkdir|ln|chmod|touch|cd): |g?make(?:\[\d+\])?: \*\*\* ",
        rf"(?:/\S*/)?[\w.-]{{1,30}}: [^\n]{{0,300}}(?:{_CANNOT}|can't open file|No module named|error: )",
    )
)
_CLOSING_LINES = 8
_BAD_END = re.compile(
    r"^\W{0,3}[×✖✗✘❌] |^\[(?:ERROR|FATAL)\]|\bFAIL(?:ED|URE)?\b(?![:= ]+0\b)"
    r"|(?:^|[.:] )(?i:could not|unable to|cannot) "
    r"|(?i:(?<!\b0 )(?<!no )(?<!not )(?<![\w'\"/-])(?:failed|aborted|aborting|errors occurred|w(?:as|ere) rejected))\b"
    r"(?![.'\"/-]\w|[:=\s]+0\b)"
    r"|(?<![\w.])[1-9]\d* (?:errors?|failures?|problems?|issues? found|violations?|offenses?)\b(?! fixed| \(0 errors)"
    r"|\bexit(?:ed)?(?: with)?(?: exit)? (?:code|status):? \(?[1-9]"
)
_GOOD_END = re.compile(
    r"(?i)\b(?:success\w*|succeeded|done|complete[d!]?|finished|built|passed|ok|ready|added \d)\b|[✓✔✅]"
)
# Warnings, a library's own log, a count of none, and words inside a quoted value.
_HARMLESS = re.compile(
    r"""(?i)\W*(?:\w+ )?(?:warn|notice|info|debug)|\[?\d{2,4}[-/:]\d|.*(?:\b0 \S+ failed|[=:] "[^"]*fail"""
    r"|\b(?:retrying|falling back|ignor(?:ed|ing))\b)"
)
_RECOVERED = re.compile(r"(?:Successfully|Created|Wrote|Saved) \w")
_MEANT = re.compile(r"\((?:as )?expected\)|\(ignored\)")


def error_line(text: str) -> str:
    """The first line of a program's output that reports an error."""
    line = first_line(_ERROR, text)
    if line.startswith("Traceback"):
        return first_line(r"(?<![ \t])[\w.]+(?:Error|Exception)\b", text) or line
    return "" if _MEANT.search(line) else line


def shell_error(text: str) -> str:
    return first_line(_SHELL_ERROR, text)


def signed_error(text: str) -> str:
    """The first line such as "cat: x: No such file", which starts with the name of the program that wrote it."""
    return first_line(rf"{_SHELL_ERROR}|(?<![ \t])[\w.-]{{1,30}}: [^\n]{{0,300}}(?:{_CANNOT})", text)


def ends_well(text: str) -> bool:
    """The last line reports the work as done, so an error before it was survived."""
    return _RECOVERED.match(text.rstrip().rpartition("\n")[2]) is not None


def closing_complaint(text: str) -> str:
    """Bad news in the last lines, with no good news after it. The words are loose, so ask only if no status tells."""
    lines = [line for each in text[-2000:].split("\n") if (line := each.strip())]
    for line in reversed(lines[-_CLOSING_LINES:]):
        if _BAD_END.search(line) and not _HARMLESS.match(line):
            return line
        if _GOOD_END.search(line):
            break
    return ""
