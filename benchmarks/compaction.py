"""The embedded gate against "always compact", on turn ends labelled from the user's next message.

Usage: python benchmarks/compaction.py DATA/sessions/transcripts
"""

import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from timing import throwaway_home

from touchjudge.config.schema import Settings
from touchjudge.config.tables.compaction import Compaction
from touchjudge.config.tables.conduct import Conduct
from touchjudge.config.tables.style import Style
from touchjudge.engine import Engine
from touchjudge.events import Idle, TurnEnd
from touchjudge.hosts.transcripts import open_transcript
from touchjudge.replies import Abilities

# Always over budget and never out of deferrals, so that each verdict is the judge's alone.
SETTINGS = Settings(
    conduct=Conduct("off"),
    style=Style("off"),
    compaction=Compaction(trigger=True, tokens=2, deferrals=10**6, spool=False),
)


def verdicts(path: Path) -> Iterator[tuple[int, bool]]:
    """The line of each turn end, and whether the gate would compact there."""
    transcript = open_transcript(path)
    engine = Engine(transcript.session, SETTINGS, abilities=Abilities(compact=True))
    for event in transcript.events():
        engine.handle(event)
        if isinstance(event, TurnEnd):
            yield event.line, engine.handle(Idle(tokens=2)).compact is not None
            engine.handle(Idle(tokens=1))
    assert not engine.errors, engine.errors


def main(transcripts: Path) -> None:
    counts: Counter[tuple[str, bool]] = Counter()
    for name, labels in tomllib.loads(Path(__file__).with_name("turn_ends.toml").read_text("utf-8")).items():
        compacts = dict(verdicts(transcripts / name))
        counts.update((label, compacts[line]) for label, lines in labels.items() for line in lines)
    total, boundaries = counts.total(), counts["boundary", True] + counts["boundary", False]
    postponed = counts["mid_task", False] + counts["boundary", False]
    print(f"{total} turn ends, {boundaries} of them boundaries")
    print(f"embedded gate    accuracy {(counts['boundary', True] + counts['mid_task', False]) / total:.2f}")
    print(f"always compact   accuracy {boundaries / total:.2f}")
    print(f"always postpone  accuracy {1 - boundaries / total:.2f}")
    print(f"the gate postponed {postponed}, of which {counts['mid_task', False]} were mid-task")


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with throwaway_home():
        main(folder)
