"""Requests and replies in System One's format. OpenAI's are translated to and from it."""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from touchjudge.judge.hosted import openai
from touchjudge.judge.hosted.endpoint import Endpoint
from touchjudge.judge.protocol import Answer, JudgeError, Judgement, Question, noul
from touchjudge.redaction import quote

Questions = Mapping[str, Question]
_Share = Annotated[float, Meta(ge=0, le=1)]
_Count = Annotated[int, Meta(ge=0, le=10**9)]
_BYTES_PER_TOKEN = 4


class _Usage(Struct):
    input_tokens: _Count | None = None
    output_tokens: _Count | None = None
    cost: Annotated[float, Meta(ge=0)] | None = None


class _Reply(Struct):
    answers: dict[str, Any] | list[dict[str, Any]]
    model: str | None = None
    usage: _Usage | None = None


class _Answer(Struct):
    type: str
    noul: _Share | None = None
    choice: str | None = None
    score: float | None = None
    confidence: _Share | None = None
    probabilities: dict[str, _Share] | None = None


def batches(endpoint: Endpoint, questions: Questions) -> list[Questions]:
    """One question that a provider refuses would cost the answers to all the others."""
    pairs = [(id, each.two_sided()) for id, each in questions.items() if not each.two_sided().flaw]
    size = endpoint.max_questions
    return [dict(pairs[start : start + size]) for start in range(0, len(pairs), size)]


def request(endpoint: Endpoint, state: Mapping[str, Any], questions: Questions) -> dict[str, Any]:
    if endpoint.dialect == "openai":
        return openai.request(endpoint.model, state, questions)
    return {"model": endpoint.model, "state": dict(state), "questions": msgspec.to_builtins(dict(questions))}


def estimate_tokens(body: bytes) -> int:
    return -(-len(body) // _BYTES_PER_TOKEN)


def read_reply(endpoint: Endpoint, questions: Questions, sent: bytes, received: bytes) -> Judgement:
    """The answers that fit their questions. The others are named in `failure`."""
    try:
        reply = msgspec.json.decode(received, type=_Reply)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise JudgeError(f"the reply is not a decision: {quote(str(error))}") from error
    given = reply.answers if isinstance(reply.answers, dict) else openai.answers(reply.answers)
    answers, faults = {}, []
    for id, question in questions.items():
        try:
            answers[id] = _read_answer(question, given.get(id))
        except (ValueError, msgspec.ValidationError) as error:
            faults.append(f"{id}: {error}")
    usage = reply.usage or _Usage()
    tokens = estimate_tokens(sent) if usage.input_tokens is None else usage.input_tokens
    cost = endpoint.price(tokens) if usage.cost is None else usage.cost
    model = quote(reply.model or endpoint.model, 80)
    return Judgement(answers, model, tokens, usage.output_tokens or 0, cost, failure=quote("; ".join(faults)))


def _read_answer(question: Question, data: object) -> Answer:
    if data is None:
        raise ValueError("no answer came")
    given = msgspec.convert(data, _Answer)
    if given.type != question.type:
        raise ValueError(f"a {question.type} was asked and the answer is a {given.type}")
    if question.type == "noul" and given.noul is not None:
        return noul(given.noul)
    answer = Answer(
        question.type, dict.fromkeys(question.labels, 0.0) | (given.probabilities or _implied(question, given))
    )
    if not question.admits(answer):
        raise ValueError("the probabilities do not fit the question")
    return answer


def _implied(question: Question, given: _Answer) -> dict[str, float]:
    """OpenRouter may leave the probabilities out. These give the same choice and confidence, or the same score."""
    count = len(question.labels)
    if question.type == "choice" and given.choice is not None:
        confidence = 1.0 if given.confidence is None else given.confidence
        rest = (1 - confidence) / count
        return dict.fromkeys(question.labels, rest) | {given.choice: min(1.0, rest + confidence)}
    if question.type == "score" and given.score is not None and 0 <= given.score <= count - 1:
        return {str(level): max(0.0, 1 - abs(level - given.score)) for level in range(count)}
    raise ValueError("the answer has no value in range")
