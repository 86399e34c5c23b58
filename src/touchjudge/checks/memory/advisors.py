"""Three advisors. Each checks its citations locally, then asks the judge. None approves or writes anything."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from touchjudge.checks.memory.place import selection_of
from touchjudge.checks.memory.texts import question, texts
from touchjudge.checks.protocol import Context
from touchjudge.errors import InputError
from touchjudge.judge.hosted.threads import together
from touchjudge.judge.protocol import Answer, Question
from touchjudge.vault.evidence import Citation, Sources
from touchjudge.vault.notes import Note
from touchjudge.vault.passages import passages
from touchjudge.vault.remote import holds_back

SURE = 0.8
MAX_STATE_BYTES = 32_000
MAX_PASSAGES = 40
EARLIER_PASSAGES = 4
AT_ONCE = 5

Text = Annotated[str, Meta(min_length=1, max_length=3000)]
Citations = Annotated[list[Citation], Meta(min_length=1, max_length=8)]
Report = dict[str, Any]


class Review(Struct, frozen=True, forbid_unknown_fields=True):
    claim: Text
    evidence: Citations
    project: str = ""


class Candidate(Review, frozen=True):
    prior_record_ids: Annotated[list[str], Meta(max_length=4)] = []


class Claim(Struct, frozen=True, forbid_unknown_fields=True):
    text: Text
    citations: Annotated[list[Citation], Meta(max_length=8)]


class Draft(Struct, frozen=True, forbid_unknown_fields=True):
    claims: Annotated[list[Claim], Meta(min_length=1, max_length=20)]
    project: str = ""


def review_claim(given: Review, vault: Path, context: Context) -> Report:
    state = {"claim": given.claim, "sources": _quotes(Sources(selection_of(context), given.project), given.evidence)}
    answers, report = _ask(state, {"support": question("support")}, vault, context)
    return _advice(report | _support(answers))


def judge_candidate(given: Candidate, vault: Path, context: Context) -> Report:
    sources = Sources(selection_of(context), given.project)
    quotes, priors = _quotes(sources, given.evidence), list(map(sources.note, given.prior_record_ids))
    if rejected := list(sources.rejections(given.claim)):
        return _advice({"checked": "local", "route": "previously_rejected", "rejected_in": rejected})
    earlier = [{"number": at, **_whole(note, EARLIER_PASSAGES)} for at, note in enumerate(priors, 1)]
    asked = {name: question(name) for name in ("support", "certainty", "kind")}
    asked |= {f"relation_{at}": question("relation", at) for at in range(1, len(priors) + 1)}
    answers, report = _ask({"claim": given.claim, "sources": quotes, "earlier": earlier}, asked, vault, context)
    if not answers:
        return _advice(report | {"route": "inspect_sources"})
    labels = {name: _label(answer) for name, answer in answers.items()}
    relations = {note.path: labels[f"relation_{at}"] for at, note in enumerate(priors, 1)}
    is_firm = (labels["support"], labels["certainty"]) == ("2", "established")
    is_clear = is_firm and not {"contradiction", "uncertain"}.intersection(relations.values())
    report |= _support(answers) | {"certainty": labels["certainty"], "kind": labels["kind"], "relations": relations}
    return _advice(report | {"route": "candidate_for_agent_review" if is_clear else "inspect_sources"})


def check_answer(given: Draft, vault: Path, context: Context) -> Report:
    sources = Sources(selection_of(context), given.project)
    jobs = [partial(_check_claim, claim, sources, context) for claim in given.claims]
    reports = [report for at in range(0, len(jobs), AT_ONCE) for report in together(jobs[at : at + AT_ONCE])]
    return _advice({"claims": [{"claim": at, **report} for at, report in enumerate(reports, 1)]})


def _check_claim(claim: Claim, sources: Sources, context: Context) -> Report:
    try:
        notes = [(sources.verified(each), each.quote) for each in claim.citations]
    except InputError as error:
        return {"checked": "local", "verdict": "invalid_citation", "note": str(error)}
    if not notes:
        return {"checked": "local", "verdict": "insufficient"}
    # One more than the limit, so that `_ask` sees a note that is too long.
    cited = {note.path: {**_whole(note, MAX_PASSAGES + 1), "quotes": []} for note, _ in notes}
    for note, words in notes:
        cited[note.path]["quotes"].append(words)
    state = {"claim": claim.text, "sources": list(cited.values())}
    answers, report = _ask(state, {"citation": question("citation")}, sources.root, context)
    if answer := answers.get("citation"):
        return report | {"verdict": _label(answer), "confidence": round(answer.confidence, 2)}
    return report | {"verdict": "degraded"}


def _ask(
    state: Report, asked: Mapping[str, Question], vault: Path, context: Context
) -> tuple[dict[str, Answer], Report]:
    """Every answer, or none and the reason. The gate would blank a private note, and a verdict on a blank misleads."""
    words, judge, encoded = texts(context.settings.memory.language), context.panel.hosted, msgspec.json.encode(state)
    if judge is None:
        why = words.no_judge
    elif holds_back(vault, encoded.decode()):
        why = words.held_back
    elif len(encoded) > MAX_STATE_BYTES or any(len(each.get("text", ())) > MAX_PASSAGES for each in state["sources"]):
        why = words.too_long
    else:
        reply = judge.ask(state, {f"memory.{name}": each for name, each in asked.items()})
        if len(reply.answers) == len(asked):
            answers = {name: reply.answers[f"memory.{name}"] for name in asked}
            return answers, {"checked": "local and judge", "judge": reply.model}
        why = words.judge_failed.format(failure=reply.failure or "abstained")
    return {}, {"checked": "local", "note": words.only_local.format(why=why)}


def _quotes(sources: Sources, evidence: Sequence[Citation]) -> list[Report]:
    return [{"path": sources.verified(each).path, "quote": each.quote} for each in evidence]


def _whole(note: Note, most: int) -> Report:
    """In passages, since the gate cuts any one long string."""
    return {"path": note.path, "text": passages(note)[:most]}


def _support(answers: Mapping[str, Answer]) -> Report:
    if (answer := answers.get("support")) is None:
        return {}
    names = {"0": "unsupported", "1": "partly_supported", "2": "supported"}
    return {"verdict": names.get(_label(answer), "uncertain"), "support": round(answer.value, 2)}


def _label(answer: Answer) -> str:
    return answer.label if round(answer.confidence, 6) >= SURE else "uncertain"


def _advice(report: Report) -> Report:
    return report | {"approved": False, "memory_written": False}
