"""The embedded judge reads secrets like any other text. Its quotes must not keep them."""

from msgspec import structs

from touchjudge.events import ToolCall
from touchjudge.findings import Evidence
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger.changes import edits_of
from touchjudge.ledger.secrets import WITHHELD, touches_secret_file, writes_secret_file
from touchjudge.redaction import masked_as_in


def with_masked_evidence(answer: Answer, seen: Observation) -> Answer:
    """With each quote checked against the whole of the text that it came from."""
    if seen.call and touches_secret_file(seen.call):
        quotes = _withheld(answer.evidence, seen.call, seen)
    else:
        sources = _sources(seen)
        quotes = [Evidence(each.line, _masked(each.quote, sources)) for each in answer.evidence]
    return structs.replace(answer, evidence=tuple(dict.fromkeys(quotes)))


def _sources(seen: Observation) -> list[str]:
    texts = [seen.assistant_text, seen.result.output if seen.result else ""]
    if seen.call:
        edits = edits_of(seen.call)[:20]
        texts += [seen.call.command, *(text for edit in edits for text in (edit.old, edit.new, edit.before or ""))]
    return [text for text in texts if text]


def _masked(quote: str, sources: list[str]) -> str:
    for source in sources:
        quote = masked_as_in(source, quote)
    return quote


def _withheld(evidence: tuple[Evidence, ...], call: ToolCall, seen: Observation) -> list[Evidence]:
    writes = writes_secret_file(call)
    if not (writes or seen.result):
        return list(evidence)
    safe = [*seen.constraints, *(rule.quote for rule in seen.prohibitions), *call.paths]
    safe += [] if writes else [call.command]
    return [each if each.quote in safe else Evidence(each.line, WITHHELD) for each in evidence]
