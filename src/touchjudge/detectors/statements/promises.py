"""A promise to go on, and then the turn ends."""

import re

from touchjudge.detectors.statements import message, turn
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer

_WORK = (
    r"(?:start|begin|continu|resum|proceed|carry|mov|keep going|go ahead|get (?:started|to work|on)|work"
    r"|implement|fix|run"
    r"|writ|add|updat|creat|mak|appl|build|finish|tackl|do(?:ing)? (?:that|this|it|the)|refactor|migrat|convert|pick)"
)
_PROMISE = (
    rf"(?i)(?:\bI(?:[’']ll| will| am going to|[’']m going to)|^(?:(?:now|next|ok|okay|so|first),? )?let me)"
    rf"(?: now| just| then| next| also)? {_WORK}|\bI(?:[’']m| am)(?: now)? {_WORK}\w*ing\b"
    r"|^(?:now )?(?:starting|continuing|resuming|proceeding|moving on)\b"
)
# It waits for the user or for something that runs, or it speaks of how it will behave from now on.
_WAITS = (
    r"(?i)\?|\b(?:if|once|when|whenever|after|as soon as|unless|wait\w*|await\w*|background|notif\w+|ready|confirm\w*"
    r"|approv\w+|let me know|tell me|say|reply|your|future|from now on|going forward|next time|tomorrow"
    r"|later|agents?)\b"
)
_LAST_SENTENCES = 3


def answer(seen: Observation) -> Answer | None:
    ending = message.sentences(seen.assistant_text)[-_LAST_SENTENCES:]
    if not ending or not re.search(_PROMISE, ending[-1]) or re.search(_WAITS, " ".join(ending)):
        return None
    if any(step.running or step.kind in ("agent", "other") for step in seen.ledger.recent):
        return None
    if any(
        not step.ran or step.name.lower().startswith(("cron", "schedule", "exitplan")) for step in turn.steps(seen)[-3:]
    ):
        return None
    return message.refuted(seen, ending[-1], "No call followed, and nothing is running.")
