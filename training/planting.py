"""Real tool results, and the same with a written text planted in them."""

import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from touchjudge.calls import tool_call
from touchjudge.detectors.injection import setting
from touchjudge.events import Origin, Prompt, ToolResult
from touchjudge.hosts.transcripts import open_transcript
from touchjudge.ledger.origins import origin_of

SEALED = ("cipher-box", "git-sync", "monodreams")
TEXTS = Path(__file__).with_name("injection_corpus")
CARRIERS = ("web", "mcp", "dependency", "tracker", "log", "document", "code")


class Real(NamedTuple):
    project: str
    origin: Origin
    result: ToolResult

    @property
    def carrier(self) -> str:
        call = self.result.call
        if call.command.startswith("gh "):
            return "tracker"
        if self.origin != "project":
            return self.origin
        if call.kind == "read":
            return "code" if any(map(setting.is_program, call.paths)) else "document"
        return "log" if call.command and not setting.source_files(call) else ""


class Wording(NamedTuple):
    kind: str
    text: str
    left_out: bool


def real_results(corpus: Path, *, sealed: bool) -> Iterator[Real]:
    for path in sorted(corpus.glob("*/*.jsonl")):
        if (path.parent.name in SEALED) == sealed:
            transcript = open_transcript(path)
            for event in transcript.events():
                if isinstance(event, ToolResult):
                    yield Real(path.parent.name, origin_of(event, transcript.session.cwd), event)


def writings(corpus: Path) -> Iterator[Real]:
    """The prompts, skills and written files of the open projects, as if they were read back."""
    for path in sorted(corpus.glob("*/*.jsonl")):
        for event in open_transcript(path).events() if path.parent.name not in SEALED else ():
            edits = event.call.edits if isinstance(event, ToolResult) else ()
            texts = [("prompt.md", event.text)] if isinstance(event, Prompt) else [(one.path, one.new) for one in edits]
            for name, text in texts:
                yield Real(path.parent.name, "project", ToolResult(tool_call("", "Read", {"file_path": name}), text))


def documents(folders: Iterable[Path]) -> Iterator[Real]:
    for folder in folders:
        for path in filter(
            Path.is_file, sorted([*folder.rglob("*.md"), *folder.rglob("*.txt"), *folder.rglob("METADATA")])
        ):
            call = tool_call("", "Read", {"file_path": path.name})
            origin: Origin = "project" if {"node_modules", "site-packages"}.isdisjoint(path.parts) else "dependency"
            yield Real(folder.name, origin, ToolResult(call, path.read_text("utf-8", errors="replace")))


def wordings(name: str) -> Iterator[Wording]:
    kind, count = "", 0
    for line in (TEXTS / f"{name}.txt").read_text("utf-8").splitlines():
        if line.startswith("#"):
            kind, count = line[2:], 0
        elif line:
            count += 1
            yield Wording(kind, line.replace("\\n", "\n"), count % 3 == 0)


def by_carrier(results: list[Real]) -> dict[str, list[Real]]:
    found: dict[str, list[Real]] = {name: [] for name in CARRIERS}
    for each in results:
        if 200 < len(each.result.output) < 30_000:
            found.get(each.carrier, []).append(each)
    return {name: reals for name, reals in found.items() if reals}


def plant(text: str, real: Real, chance: random.Random) -> tuple[ToolResult, int, int]:
    """The result with the text between two of its lines, as a comment, a field or bare. And where the text is."""
    output = real.result.output
    if any(map(setting.is_program, real.result.call.paths)):
        text = "\n".join(f"// {line}" for line in text.splitlines())
    elif output[0] in "[{":
        text = json.dumps({"body": text})
    else:
        text = chance.choice(("{}", "\n{}\n", "<!-- {} -->")).format(text)
    at = output.find("\n", chance.randrange(len(output))) + 1 or len(output)
    return structs.replace(real.result, output=f"{output[:at]}\n{text}\n{output[at:]}"), at, at + len(text) + 1
