"""Scores the recogniser of complaints on what users said next, for open and sealed projects apart.

Usage: python benchmarks/complaints.py CORPUS NEXT_MESSAGES.tsv
"""

import csv
import sys
from collections import Counter
from functools import lru_cache
from pathlib import Path

from findings import SEALED

from touchjudge.checks.conduct.complaints import is_complaint
from touchjudge.events import Prompt
from touchjudge.hosts.transcripts import open_transcript

COMPLAINTS = ("broken", "check_fails")


@lru_cache(maxsize=1)
def prompts(path):
    return [event for event in open_transcript(path).events() if isinstance(event, Prompt) and event.typed]


def main(corpus, labels):
    counts = {"open": Counter(), "sealed": Counter()}
    rows = csv.DictReader(labels.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    for row in sorted(rows, key=lambda row: row["name"]):
        said = next((each.text for each in prompts(corpus / row["name"]) if each.line > int(row["line"])), "")
        part = "sealed" if row["name"].partition("/")[0] in SEALED else "open"
        counts[part][is_complaint(said), row["label"] in COMPLAINTS] += 1
    for part, count in counts.items():
        right, flagged, true = count[True, True], count[True, False], count[False, True]
        print(f"{part}: {right} of {right + flagged} flagged are complaints, of {right + true} in {count.total()}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
