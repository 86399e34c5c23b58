"""The block in the agent's prompt, and the guide that it can ask for."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct

from touchjudge.checks.protocol import Context, Output, Tool
from touchjudge.checks.style import catalog, samples
from touchjudge.effects import PromptBlock, Tell
from touchjudge.errors import InputError
from touchjudge.events import MARK, Prompt, SessionStart

WITHDRAWAL = f"{MARK} The user has turned off the style rules given earlier. They no longer apply."


class StyleBlock(Struct):
    """Written once a session, because one changed word voids the prompt cache."""

    text: str = ""


class GuideRequest(Struct):
    section: Annotated[str, Meta(description="actor, claims, voice, register or structure. Omit it for all.")] = ""


def set_block(event: SessionStart | Prompt, context: Context) -> Iterator[Output]:
    if not context.settings.style.prevent:
        yield PromptBlock("", WITHDRAWAL)
        return
    frozen = context.state.memo(StyleBlock)
    try:
        frozen.text = frozen.text or fresh_block(context)
    except InputError as error:
        yield Tell(f"Style prevention is not working. {error}", once="style-catalog")
    else:
        yield PromptBlock(frozen.text)


def fresh_block(context: Context) -> str:
    style = context.settings.style
    return catalog.block(style, samples.stressed(samples.load(context.store, context.settings.project), style.disabled))


def _review_guide(request: GuideRequest, context: Context) -> str:
    return catalog.guide(context.settings.style, request.section)


REVIEW_GUIDE = Tool(
    "review_guide",
    "Get the writing guide on actor, claims, voice, register and structure. Use it to review or revise prose.",
    GuideRequest,
    _review_guide,
)
