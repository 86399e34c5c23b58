"""The embedded gate's balanced accuracy on real turn ends. Any constant answer scores 0.5.

Usage: python benchmarks/compaction.py CORPUS [--read TRANSCRIPTS]

A moment of the corpus is labelled by what came next. It is a boundary if the user's next message asks no question,
and either opens with a slash command or words such as "commit" and "merged", or has eight words and leads to changes
in none of the files that this turn read, changed or named. Otherwise it is mid-task.
`--read` also scores the turn ends in turn_ends.toml, which are model-labelled from the user's next message.
"""

import argparse
import posixpath
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from findings import SEALED
from timing import throwaway_home

from touchjudge.checks.compaction.digest import digest
from touchjudge.config.schema import Settings
from touchjudge.config.tables.compaction import Compaction
from touchjudge.config.tables.conduct import Conduct
from touchjudge.config.tables.style import Style
from touchjudge.engine import Engine
from touchjudge.events import Idle, Prompt, ToolResult, TurnEnd
from touchjudge.hosts.transcripts import open_transcript
from touchjudge.ledger.changes import edits_of
from touchjudge.replies import Abilities

# Always over budget and never out of deferrals, so that each verdict is the judge's alone.
SETTINGS = Settings(
    conduct=Conduct("off"),
    style=Style("off"),
    compaction=Compaction(trigger=True, tokens=2, deferrals=10**6, spool=False),
)
WRAPS_UP = re.compile(r"(?i)^/|\b(?:commit|push|merged?|release|PR|pull request)\b")


@dataclass
class Turn:
    name: str
    prompt: str = ""
    calls: int = 0
    touched: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)
    end: TurnEnd | None = None
    digest: dict = field(default_factory=dict)
    postponed: bool = False


def turns_of(path: Path) -> list[Turn]:
    transcript, turns = open_transcript(path), [Turn(f"{path.parent.name}/{path.name}")]
    engine = Engine(transcript.session, SETTINGS, abilities=Abilities(compact=True))
    for event in transcript.events():
        engine.handle(event)
        turn = turns[-1]
        if isinstance(event, Prompt) and event.typed:
            turns.append(Turn(turn.name, event.text))
        elif isinstance(event, ToolResult):
            turn.calls += 1
            turn.changed |= {posixpath.basename(edit.path) for edit in edits_of(event.call)} - {""}
            turn.touched |= {*map(posixpath.basename, event.call.paths), *turn.changed}
        elif isinstance(event, TurnEnd):
            turn.end, turn.digest = event, digest(engine.context, 2, 2, 0)
            turn.postponed = engine.handle(Idle(tokens=2)).compact is None
            engine.handle(Idle(tokens=1))
    assert not engine.errors, engine.errors
    return turns


def moments(project: Path) -> Iterator[tuple[Turn, bool]]:
    """Each completed turn that another follows, and whether it ended mid-task."""
    for path in sorted(project.iterdir()):
        for turn, following in pairwise(turns_of(path)):
            if turn.end and turn.end.completed:
                goes_on = any(name in turn.touched or name in turn.end.text for name in following.changed)
                is_other_work = following.changed and not goes_on and len(following.prompt.split()) >= 8
                yield turn, "?" in following.prompt or not (WRAPS_UP.search(following.prompt[:60]) or is_other_work)


def read_moments(transcripts: Path) -> Iterator[tuple[Turn, bool]]:
    for name, labels in tomllib.loads(Path(__file__).with_name("turn_ends.toml").read_text("utf-8")).items():
        for turn in turns_of(transcripts / name):
            if turn.end and turn.end.line in labels["boundary"] + labels["mid_task"]:
                yield turn, turn.end.line in labels["mid_task"]


def report(title: str, labelled: list[tuple[Turn, bool]]) -> None:
    mid_task = [turn.postponed for turn, is_mid_task in labelled if is_mid_task]
    boundaries = [not turn.postponed for turn, is_mid_task in labelled if not is_mid_task]
    if mid_task and boundaries:
        balanced = (sum(mid_task) / len(mid_task) + sum(boundaries) / len(boundaries)) / 2
        print(
            f"{title}: balanced accuracy {balanced:.2f}. Postponed at {sum(mid_task)} of {len(mid_task)} moments "
            f"mid-task, and compacted at {sum(boundaries)} of {len(boundaries)} boundaries"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--read", type=Path, metavar="TRANSCRIPTS")
    options = parser.parse_args()
    projects = sorted(filter(Path.is_dir, options.corpus.iterdir()))
    with throwaway_home():
        for title, sealed in (("Open projects", False), ("Sealed projects", True)):
            report(title, [each for path in projects if (path.name in SEALED) == sealed for each in moments(path)])
        if options.read:
            report("Labelled by reading", list(read_moments(options.read)))


if __name__ == "__main__":
    main()
