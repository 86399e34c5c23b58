"""A finding's story as text: the request, the steps that led there and the evidence."""

import textwrap
from collections.abc import Iterable, Iterator

from touchjudge.ledger.story import Explained

Section = tuple[str, str]


def story(finding: Explained) -> Iterator[Section]:
    def at(line: int) -> str:
        return f"{line:>5}  " if finding.line else ""

    if finding.request:
        yield "Request", textwrap.fill(finding.request, 100)
    if finding.steps:
        steps = (f"{at(each.line)}{each.text}{f' ({each.ended})' * (each.ended != 'ok')}" for each in finding.steps)
        yield "Steps", "\n".join(steps)
    if finding.call:
        yield "Call", f"{at(finding.line)}{finding.call}"
    if finding.evidence:
        yield "Evidence", "\n".join(f"{at(each.line)}> {each.quote}" for each in finding.evidence)


def laid_out(sections: Iterable[Section]) -> str:
    return "\n".join(f"{heading:<10}{textwrap.indent(text, ' ' * 10)[10:]}".rstrip() for heading, text in sections)
