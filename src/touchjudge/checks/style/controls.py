"""What `/touchjudge style` and `touchjudge style` do."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from touchjudge.checks.protocol import Context
from touchjudge.checks.style import catalog, code, linters, reports, samples
from touchjudge.checks.style.patterns import patterns
from touchjudge.checks.style.prevention import StyleBlock, fresh_block
from touchjudge.checks.style.scanning import Hit
from touchjudge.checks.style.walk import lint_paths
from touchjudge.config.edit import save
from touchjudge.config.load import load
from touchjudge.errors import InputError
from touchjudge.events import MARK
from touchjudge.replies import Reply
from touchjudge.text import plural, printable

USAGE = "Usage: style on | off | toggle | fix PATHS | reset | status | stats"
MAX_FIX_FILES = 20


def run(arguments: str, context: Context) -> Reply:
    try:
        verb, *rest = shlex.split(arguments) or ["status"]
    except ValueError as error:
        raise InputError(f"{error}. {USAGE}") from error
    match verb.lower(), rest:
        case "fix", [_, *_]:
            # Hosts complete a file's name as @path.
            return fix([Path(name.removeprefix("@")).expanduser() for name in rest], context)
        case ("on" | "off") as word, []:
            lines = [switch(word == "on", context)]
        case "toggle", []:
            lines = [switch(not context.settings.style.prevent, context)]
        case "reset", []:
            lines = [reset(context)]
        case "status", []:
            lines = list(status(context))
        case "stats", []:
            lines = list(stats(context))
        case _:
            lines = [USAGE]
    return Reply(notices=[printable("\n".join(lines))])


def switch(prevent: bool, context: Context) -> str:
    """For the user, and for this project as well if it has a choice of its own."""
    for project in (None, context.settings.project):
        save({"style.prevent": prevent}, project)
        context.settings = load(Path(context.settings.root), context.environment)
        source = context.settings.sources.get("style.prevent", "")
        if context.settings.style.prevent == prevent or source in context.environment:
            break
    if context.settings.style.prevent != prevent:
        return f"Saved, but {source} overrides it. {_state(context)}"
    return _state(context)


def reset(context: Context) -> str:
    count = len(samples.load(context.store, context.settings.project))
    if context.store:
        context.store.clear_entries(samples.KIND, context.settings.project)
    return f"Forgot this project's {plural(count, 'style sample')}."


def fix(paths: Sequence[Path], context: Context) -> Reply:
    """The user asked for this, so breaches of the Never rules are handed over with the warnings."""
    never = {f"style.{id}" for id, pattern in patterns().items() if pattern.never}
    hits: dict[str, list[Hit]] = {}
    notices = []
    for report in lint_paths(paths, context.settings.style, Path(context.session.cwd or context.settings.root)):
        if isinstance(report, InputError):
            notices.append(f"Could not check {report}")
            continue
        notices += [f"Could not check {report.path}: {reason}" for reason in report.unchecked]
        if found := [each for each in report.findings if each.action == "warn" or each.check in never]:
            hits[report.path] = [
                Hit(each.line, each.column, each.check.removeprefix("style."), "warn", each.message) for each in found
            ]
        if len(hits) == MAX_FIX_FILES:
            notices.append(f"Stopped at {MAX_FIX_FILES} files with tells. Run it again for any others.")
            break
    notices = [printable(notice) for notice in notices]
    if not hits:
        return Reply(notices=notices or ["No tells to mend."])
    opening = f"{MARK} The user asks you to mend these tells. Make small edits, and keep the meaning and behaviour."
    return Reply(notices=notices, follow_up="\n".join([opening, *reports.by_file(hits, kinds=30, places=100)]))


def status(context: Context) -> Iterator[str]:
    yield _state(context)
    yield from problems(context)


def problems(context: Context) -> Iterator[str]:
    style = context.settings.style
    try:
        if (size := catalog.tokens(catalog.block(style))) > catalog.MAX_BLOCK_TOKENS:
            yield f"The catalog's Never and Code sections take about {size} tokens, which leaves no room to adapt."
    except InputError as error:
        yield f"The style catalog is missing or unusable. {error}"
    yield from (f"The linter {each} was not found." for each in style.linters if not linters.locate(each, context))
    known = {*patterns(), *code.rules(), *(own.id.lower() for own in style.patterns)}
    for id in sorted(style.disabled - known):
        if not id.startswith(("ruff.", "oxlint.")):
            yield f"style.disable names {id}, which is no pattern or rule."


def stats(context: Context) -> Iterator[str]:
    kept = samples.load(context.store, context.settings.project)
    rows: dict[tuple[str, str], dict[bool, str]] = {}
    for arm in samples.arms(kept):
        rows.setdefault((arm.model, arm.source), {})[arm.prevented] = (
            f"{arm.per_thousand} in {plural(arm.words, 'word')}"
        )
    yield f"Tells per 1,000 words, from {plural(len(kept), 'sample')}:" if kept else "No samples in this project yet."
    for (model, source), arms in rows.items():
        on, off = (arms.get(prevented, "no samples") for prevented in (True, False))
        yield f"  {model}, {'replies' if source == 'reply' else 'files'}: prevention on {on}, off {off}"
    if frequent := samples.totals(kept).most_common(5):
        yield f"Most frequent: {', '.join(f'{id} {count}' for id, count in frequent)}"
    yield f"The block takes about {block_tokens(context)} tokens, paid in full whenever the prompt cache is cold."


def block_tokens(context: Context) -> int:
    return catalog.tokens(context.state.memo(StyleBlock).text or fresh_block(context))


def _state(context: Context) -> str:
    style = context.settings.style
    if style.mode == "off":
        return "Style is off: nothing is prevented or measured."
    idle = f", but it reaches the agent only in enforce mode (now {style.mode})" * (style.mode != "enforce")
    measured = "Files and replies are measured." if style.watch_chat else "Files are measured, and replies are not."
    return f"Style prevention is {f'on{idle}' if style.prevent else 'off'}. {measured}"
