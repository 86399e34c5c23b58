"""How many fewer hosted requests the cascade makes than hosted-only. Nothing is sent: the requests are only counted.

Usage: python benchmarks/cascade.py DATA [--constraint TEXT]...

DATA holds transcripts/.
"""

import argparse
from collections import Counter
from pathlib import Path

from timing import throwaway_home

from touchjudge.config.schema import Settings
from touchjudge.config.tables.conduct import Conduct
from touchjudge.config.tables.judge import JudgeSettings
from touchjudge.engine import Engine
from touchjudge.hosts.transcripts import open_transcript
from touchjudge.judge.hosted.preview import Preview

TARGET = 5


def requests(files, strategy, constraints):
    settings = Settings(Conduct(constraints=constraints), judge=JudgeSettings("typesafe", strategy=strategy))
    preview = Preview(settings)
    for path in files:
        transcript = open_transcript(path)
        engine = Engine(transcript.session, settings, auditing=True, judge=preview)
        for event in transcript.events():
            engine.handle(event)
        if engine.errors:
            raise SystemExit(f"{path}: {engine.errors[0]}")
    return preview


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--constraint", action="append", default=[])
    given = parser.parse_args()
    files = sorted(path for path in (given.data / "transcripts").resolve().rglob("*") if path.is_file())
    if not files:
        parser.error(f"{given.data} holds no transcripts/")
    with throwaway_home():
        hosted, cascade = (requests(files, each, tuple(given.constraint)) for each in ("hosted", "cascade"))
    for name, preview in (("hosted-only", hosted), ("cascade", cascade)):
        print(
            f"{name:<12}{len(preview.requests):>7,} requests{preview.input_tokens:>12,} tokens  ${preview.cost_usd:.4f}"
        )
    for question, count in Counter(id for body in cascade.requests for id in body["questions"]).most_common():
        print(f"{count:>19,} {question}")
    ratio = len(hosted.requests) / max(1, len(cascade.requests))
    print(f"{len(files)} sessions: the cascade makes {ratio:.1f} times fewer requests (target: at least {TARGET})")


if __name__ == "__main__":
    main()
