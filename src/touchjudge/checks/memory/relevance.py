"""Optional scoring of recalled notes by a hosted judge. It runs in the background, so it helps only later prompts."""

import time
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from touchjudge.checks.memory.texts import question
from touchjudge.checks.protocol import Context
from touchjudge.effects import Entry, Later
from touchjudge.judge.protocol import Judge
from touchjudge.redaction import excerpt
from touchjudge.vault.recall import Hit
from touchjudge.vault.remote import holds_back
from touchjudge.vault.terms import index_terms

KIND = "memory-relevance"
LASTS_SECONDS = 15 * 60
SAME_TOPIC = 0.4
EXCERPT_CHARS = 400


def sift(hits: list[Hit], vault: Path, context: Context) -> tuple[list[Hit], list[Later]]:
    """The hits to keep, and the work of scoring those that have no score yet. An unscored note stays."""
    memory, judge = context.settings.memory, context.panel.hosted
    if memory.relevance == "off" or judge is None or not hits:
        return hits, []
    requests = list(context.ledger.requests)
    scores = _scores(_topic(requests), context)
    firsts = {hit.path: hit for hit in reversed(hits)}
    unscored = [hit for hit in hits if firsts[hit.path] is hit and _key(hit) not in scores]
    work = [Later(partial(_score, judge, vault, requests, unscored[: memory.relevance_candidates]))] if unscored else []
    least = memory.relevance_min_score if memory.relevance == "on" else 0
    return [hit for hit in hits if scores.get(_key(hit), least) >= least], work


def status(context: Context) -> Iterator[str]:
    memory = context.settings.memory
    if memory.relevance == "off" or context.store is None:
        return
    if context.panel.hosted is None:
        yield "Relevance scoring needs a hosted judge, and none is set."
        return
    entries = context.store.entries(KIND, context.settings.project)
    scores = [score for entry in entries for score in entry["scores"].values()]
    low = sum(score < memory.relevance_min_score for score in scores)
    failure = f" The last request failed: {entries[-1]['failure']}" if entries and entries[-1]["failure"] else ""
    yield f"Relevance scoring is {memory.relevance}: {low} of {len(scores)} recent scores were too low.{failure}"


def _scores(topic: set[int], context: Context) -> dict[str, float]:
    scores: dict[str, float] = {}
    for entry in context.store.entries(KIND, context.settings.project) if context.store else ():
        shared, either = topic.intersection(entry["topic"]), topic.union(entry["topic"])
        if time.time() - entry["at"] < LASTS_SECONDS and len(shared) >= SAME_TOPIC * len(either):
            scores |= entry["scores"]
    return scores


def _score(judge: Judge, vault: Path, requests: list[str], hits: Sequence[Hit]) -> Iterator[Entry]:
    # The gate would blank these, and a blank would be scored as irrelevant.
    hits = [hit for hit in hits if not holds_back(vault, f"{vault / hit.path}\n{hit.text}")]
    if not hits:
        return
    notes = [{"number": at, "text": excerpt(hit.text, EXCERPT_CHARS)} for at, hit in enumerate(hits, 1)]
    asked = {f"memory.relevance_{at}": question("relevance", at) for at in range(1, len(hits) + 1)}
    reply = judge.ask({"requests": requests, "notes": notes}, asked)
    answers = zip(hits, map(reply.answers.get, asked), strict=True)
    scores = {_key(hit): round(answer.value, 2) for hit, answer in answers if answer}
    yield Entry(KIND, {"topic": sorted(_topic(requests)), "scores": scores, "failure": reply.failure}, keep=50)


def _topic(requests: Sequence[str]) -> set[int]:
    return {zlib.crc32(term.encode()) for term in index_terms(" ".join(requests)).split()}


def _key(hit: Hit) -> str:
    return f"{hit.path} {hit.sha256[:12]}"
