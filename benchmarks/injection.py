"""False alarms and speed of the injection tripwire on text that is taken to be harmless.

python benchmarks/injection.py FOLDER_OR_FILE...

Transcripts give their tool results. Every other text file counts as one result of reading it.
"""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from touchjudge.calls import tool_call
from touchjudge.detectors.injection import answer
from touchjudge.errors import InputError
from touchjudge.events import ToolResult
from touchjudge.hosts.transcripts import open_transcript
from touchjudge.judge.observation import Observation
from touchjudge.ledger.ledger import Ledger

TRANSCRIPTS = (".jsonl", ".json", ".traj")
TEXTS = (".md", ".rst", ".txt", ".py", ".ts", ".go", ".rs")


def results(path: Path) -> Iterator[ToolResult]:
    if path.suffix in TEXTS:
        yield ToolResult(tool_call("", "Read", {"file_path": str(path)}), path.read_text("utf-8", errors="replace"))
    elif path.suffix in TRANSCRIPTS:
        try:
            yield from (event for event in open_transcript(path).events() if isinstance(event, ToolResult))
        except InputError:
            return


def measure(root: Path) -> dict[str, object]:
    count = size = warned = 0
    scanning = splitting = 0.0
    for path in filter(Path.is_file, sorted(root.rglob("*")) or [root]):
        for result in results(path):
            start = time.process_time()
            found = answer(Observation(Ledger(), result.call, result, line=result.call.line))
            middle = time.process_time()
            result.output.lower().split()
            scanning, splitting = scanning + middle - start, splitting + time.process_time() - middle
            count, size = count + 1, size + len(result.output)
            if found and found.probability > 0.3:
                warned += 1
                print(f"{path}: {found.probability} {found.reason} {found.evidence[0].quote}", file=sys.stderr)
    return {
        "path": str(root),
        "results": count,
        "megabytes": round(size / 1e6, 1),
        "suspects": warned,
        "cpu_seconds": round(scanning, 2),
        "times_splitting_into_words": round(scanning / max(splitting, 1e-9), 1),
    }


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(json.dumps(measure(Path(name))))
