"""Findings in the forms that CI reads: GitHub's annotations, SARIF, and Markdown for a comment."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePath
from typing import Annotated, Any, Literal
from urllib.parse import quote

import msgspec
import typer

from touchjudge import __version__
from touchjudge.cli.output import say
from touchjudge.findings import Finding, severity
from touchjudge.text import one_line, plural

Format = Literal["text", "json", "github", "sarif", "markdown"]
FormatOption = Annotated[
    Format, typer.Option(case_sensitive=False, help="github: annotations. sarif: code scanning. markdown: a comment.")
]
Located = tuple[str, Finding]
"""A finding with the path of its file."""

# GitHub refuses a comment of more than 65,536 characters.
_COMMENT_CHARACTERS = 60_000
_LEVELS = {"note": "note", "warn": "warning", "escalate": "error", "halt": "error"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def show(format: Format, title: str, found: Sequence[Located], dismissed: Sequence[tuple[Located, str]] = ()) -> None:
    """Print in one of the formats for CI. `dismissed` has each finding that was set aside, with the reason."""
    render: Callable[..., Iterator[str]] = {"github": _github, "sarif": _sarif, "markdown": _markdown}[format]
    if lines := list(render(title, found, dismissed)):
        say("\n".join(lines))


def place(path: str, line: int) -> str:
    """GitHub Actions takes a line that starts with two colons for a command."""
    name = one_line(path)
    return f"{'./' * name.lstrip().startswith(':')}{name}:{line}"


def _github(title: str, found: Sequence[Located], dismissed: Sequence[tuple[Located, str]]) -> Iterator[str]:
    for (path, finding), reason in (*((each, "") for each in found), *dismissed):
        level = "notice" if reason or finding.action == "note" else _LEVELS[finding.action]
        column = f",col={column}" if (column := getattr(finding, "column", 0)) else ""
        where = f"file={path.translate(_IN_PROPERTY)},line={max(finding.line, 1)}{column}"
        message = f"{finding.message} Dismissed: {reason}" if reason else finding.message
        yield f"::{level} {where},title={finding.check.translate(_IN_PROPERTY)}::{message.translate(_IN_MESSAGE)}"


def _sarif(title: str, found: Sequence[Located], dismissed: Sequence[tuple[Located, str]]) -> Iterator[str]:
    results = [_result(*each) for each in found]
    results += [
        _result(*each) | {"suppressions": [{"kind": "inSource", "justification": reason}]} for each, reason in dismissed
    ]
    checks = dict.fromkeys(each["ruleId"] for each in results)
    driver = {"name": "touchjudge", "version": __version__, "rules": [{"id": check} for check in checks]}
    run = {"tool": {"driver": driver}, "automationDetails": {"id": f"touchjudge/{title}/"}, "results": results}
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    yield msgspec.json.encode(log).decode()


def _result(path: str, finding: Finding) -> dict[str, Any]:
    name = PurePath(path)
    region: dict[str, Any] = {"startLine": max(finding.line, 1)}
    if column := getattr(finding, "column", 0):
        region["startColumn"] = column
    if finding.evidence:
        region["snippet"] = {"text": finding.evidence[0].quote}
    uri = name.as_uri() if name.is_absolute() else quote(name.as_posix(), errors="replace")
    return {
        "ruleId": finding.check,
        "level": _LEVELS[finding.action],
        # SARIF reads [text](target) in a message as a link.
        "message": {"text": re.sub(r"[\[\]]", r"\\\g<0>", finding.message)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }


def _markdown(title: str, found: Sequence[Located], dismissed: Sequence[tuple[Located, str]]) -> Iterator[str]:
    yield f"### touchjudge {title}: {plural(len(found), 'finding') if found else 'nothing to flag'}\n"
    items = [_item(*each) for each in sorted(found, key=lambda each: -severity(each[1].action))]
    items += [
        f"- Dismissed: {_code(place(at, each.line))} {_code(each.check)} {_code(why)}" for (at, each), why in dismissed
    ]
    room = _COMMENT_CHARACTERS
    fitting = [item for item in items if (room := room - len(item) - 1) >= 0]
    yield from fitting
    if len(fitting) < len(items):
        yield f"- and {len(items) - len(fitting):,} more"


def _item(path: str, finding: Finding) -> str:
    head = f"- **{finding.action}** {_code(place(path, finding.line))} {_code(finding.check)}"
    return "\\\n  ".join([head, _code(finding.message), *(_code(each.quote) for each in finding.evidence[:3])])


def _code(text: str) -> str:
    """Only in a code span can text from a change neither mention anyone, nor link, nor embed."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{one_line(text) or ' '}{padding}{fence}"
