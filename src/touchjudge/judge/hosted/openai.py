"""The translator for OpenAI's decisions API."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from touchjudge.judge.protocol import Question


def request(model: str, state: Mapping[str, Any], questions: Mapping[str, Question]) -> dict[str, Any]:
    text = msgspec.json.encode(dict(state)).decode()
    return {"model": model, "input": text, "questions": [_question(id, each) for id, each in questions.items()]}


def answers(listed: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """By name, as System One would have put them. A refusal is no answer."""
    return {str(each.get("name")): _answer(each) for each in listed if each.get("type") != "refusal"}


def _question(name: str, question: Question) -> dict[str, Any]:
    asked = {"name": name, "type": question.type, "instructions": question.instructions}
    criteria = question.criteria
    if question.type == "score":
        levels = [{"label": str(level), "description": text} for level, text in enumerate(criteria or ())]
        return {**asked, "levels": levels}
    described = criteria if isinstance(criteria, dict) else {}
    if question.type == "choice":
        return {**asked, "choices": [{"value": each, "description": text or each} for each, text in described.items()]}
    # A predicate has no field for criteria.
    lines = [question.instructions, *(f"{truth.capitalize()} if: {text}" for truth, text in described.items() if text)]
    return {**asked, "type": "predicate", "instructions": "\n".join(lines)}


def _answer(given: Mapping[str, Any]) -> dict[str, Any]:
    if given.get("type") == "predicate":
        return {"type": "noul", "noul": given.get("probability")}
    shares = given.get("probabilities")
    if isinstance(shares, list) and all(isinstance(each, dict) for each in shares):
        shares = {str(each.get("label", each.get("value"))): each.get("probability") for each in shares}
    return {**given, "probabilities": shares}
