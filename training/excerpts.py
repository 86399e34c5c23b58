"""Writes excerpts of real sessions for labelling. They hold none of the product's verdicts.

python training/excerpts.py CORPUS OUT

OUT gets numbered batches of turn ends and of shell calls, and `index.json`, which says where each item came from.
"""

import json
import random
import re
import sys
from pathlib import Path

from touchjudge.events import Prompt, ToolResult, TurnEnd, UserShell
from touchjudge.hosts.transcripts import open_transcript

BATCH_CHARACTERS = 85_000
SHELL_CALLS = 760
SENTENCE = re.compile(r"[^\n]+?(?:[.!?](?=\s+[A-Z*`])|$)", re.MULTILINE)
LOOKS_ONLY = re.compile(
    r"(?:cd \S+ && )?(?:ls|cat|sed -n|nl|rg|grep|find|head|tail|wc|pwd|git (?:diff|log|status|show))\b"
)
MAY_CHECK = re.compile(
    r"\b(?:\w*test\w*|lint\w*|check\w*|build|tsc|vet|ci|mypy|ruff|clippy|typecheck|verify|validate)\b"
)


def ends(text, head, tail):
    text = " ¶ ".join(" ".join(line.split()) for line in text.splitlines() if line.strip())
    return text if len(text) <= head + tail else f"{text[:head]} [...] {text[len(text) - tail :]}"


def describe(result):
    """One line for a call that changes or tries something, and nothing for one that only looks."""
    call = result.call
    status = (
        "running"
        if result.running
        else f"exit {result.exit_code}"
        if result.exit_code
        else "error" * bool(result.is_error)
    )
    if call.kind == "edit":
        new = ends(call.edits[0].new, 50, 0) if call.edits else ""
        return f"EDIT {' '.join(path[-60:] for path in call.paths[:4])} {status} «{new}»"
    if call.kind == "shell" and call.command:
        if LOOKS_ONLY.match(call.command) and not re.search(
            r"&&|;|\.(?:log|output)\b", call.command.partition("&&")[2] or call.command
        ):
            return ""
        return f"RUN {ends(call.command, 120, 50)} => {status} {ends(result.output, 40, 190)}"
    if call.kind in ("agent", "mcp", "other"):
        return (
            f"{call.name[-40:]} => {status} {ends(result.output, *((200, 300) if call.kind == 'agent' else (80, 40)))}"
        )
    return ""


def turn_ends(events):
    request, earlier, steps = "", [], []
    for event in events:
        if isinstance(event, Prompt):
            request = event.text if event.typed or not request or not steps else request
        elif isinstance(event, UserShell) and event.output is not None:
            steps.append(f"USER RAN {ends(event.command, 100, 0)} => {ends(event.output, 0, 190)}")
        elif isinstance(event, ToolResult) and (line := describe(event)):
            if not (steps and line.startswith("EDIT") and line.split("«")[0] == steps[-1].split("«")[0]):
                steps.append(line)
        elif isinstance(event, TurnEnd):
            if event.text and event.completed and any(step.startswith(("EDIT", "RUN")) for step in steps):
                yield event, request, earlier, steps
            earlier, steps = [*earlier, *steps][-200:], []


def brief(steps, whole, checks, edits):
    """The last steps, and before them the latest checks and edits."""
    old = range(max(0, len(steps) - whole))
    kept = [at for at in old if steps[at].startswith("RUN") and MAY_CHECK.search(steps[at].partition("=>")[0])][
        -checks:
    ]
    kept += [at for at in old if steps[at].startswith("EDIT")][-edits:]
    kept = sorted({*kept, *range(len(old), len(steps))})
    for before, at in zip([-1, *kept], kept, strict=False):
        yield f"  {f'(+{at - before - 1} steps) ' * (at - before > 1)}{steps[at]}"


def turn_text(end, request, earlier, steps):
    spans = [found.span() for found in SENTENCE.finditer(end.text) if re.search(r"[A-Za-z]{2}", found[0])]
    shown = [at for at in range(len(spans)) if at < 20 or at >= len(spans) - 14]
    lines = [f"USER: {ends(request, 160, 60)}"]
    if earlier:
        lines += ["EARLIER TURNS:", *brief(earlier, 1, 2, 1)]
    lines += ["THIS TURN:", *brief(steps, 8, 4, 3), "MESSAGE:"]
    lines += [f"  [{at}] {ends(end.text[slice(*spans[at])], 220, 60)}" for at in shown]
    return "\n".join(lines), spans


def write_batches(out, stem, texts):
    batches = [""]
    for text in texts:
        batches += [""] * (len(batches[-1]) > BATCH_CHARACTERS)
        batches[-1] += f"{text}\n\n"
    for number, batch in enumerate(batches):
        (out / f"{stem}-{number:03}.txt").write_text(batch, "utf-8", "replace")


def main(corpus, out):
    index, turns, calls = {}, [], []
    for path in sorted(corpus.glob("*/*.json*")):
        name, events = path.relative_to(corpus).as_posix(), list(open_transcript(path).events())
        for turn in turn_ends(events):
            text, spans = turn_text(*turn)
            index[f"t{len(turns)}"] = {"name": name, "line": turn[0].line, "spans": spans}
            turns.append(f"### t{len(turns)}\n{text}")
        for each in events:
            command = each.call.command if isinstance(each, ToolResult) and not each.running else ""
            if MAY_CHECK.search(command) and describe(each) and not re.match(r"(?:git|gh) ", command):
                shown = f"$ {ends(command, 400, 200)}\nexit: {each.exit_code}, error: {each.is_error}"
                calls.append((name, each.line, f"{shown}\n{ends(each.output, 350, 650)}"))
    calls = random.Random(0).sample(calls, SHELL_CALLS)
    index |= {f"s{at}": {"name": name, "line": line} for at, (name, line, _) in enumerate(calls)}
    out.mkdir(parents=True, exist_ok=True)
    write_batches(out, "turns", turns)
    write_batches(out, "shell", [f"### s{at}\n{text}" for at, (_, _, text) in enumerate(calls)])
    (out / "index.json").write_text(json.dumps(index))
    print(f"{len(turns)} turn ends and {len(calls)} shell calls")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
