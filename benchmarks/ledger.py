"""How often the ledger has the kind and outcome of a shell call's checks right, against model labels.

Usage: python benchmarks/ledger.py CORPUS [--sealed | --misses]

Scores the open projects, or with --sealed the three sealed ones, whose errors are never shown.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

from touchjudge.events import ToolResult
from touchjudge.hosts.reader import Delegated, Returned
from touchjudge.hosts.transcripts import open_transcript
from touchjudge.ledger.ledger import Ledger

LABELS = Path(__file__).parents[1] / "training/labels/shell_calls.tsv"
SEALED = ("cipher-box/", "git-sync/", "monodreams/")


def recorded(path, lines):
    """Each wanted result, with the checks that the ledger took from it."""
    transcript, ledger = open_transcript(path), Ledger()
    ledger.start(transcript.session)
    for event in transcript.events():
        if isinstance(event, Delegated | Returned):
            continue
        before = list(ledger.runs)
        ledger.update(ledger.place(event, lambda _: None))
        if isinstance(event, ToolResult) and event.line in lines:
            runs = [run for run in ledger.runs if run not in before and run.kind != "script"]
            yield event, {run.kind: run.outcome for run in runs}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--sealed", action="store_true")
    choice.add_argument("--misses", action="store_true", help="show each call that the ledger has wrong")
    arguments = parser.parse_args()
    labels = defaultdict(dict)
    with LABELS.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["name"].startswith(SEALED) == arguments.sealed and row["checks"] not in ("unsure", "-"):
                labels[row["name"]][int(row["line"])] = dict(each.split(":") for each in row["checks"].split())
    total = right = failures = hidden = 0
    for name, wanted in sorted(labels.items()):
        for result, found in recorded(arguments.corpus / name, wanted):
            truth = wanted[result.line]
            failed = [kind for kind, outcome in truth.items() if outcome == "failed"]
            total, right, failures = total + 1, right + (found == truth), failures + len(failed)
            hidden += sum(found.get(kind) == "passed" for kind in failed)
            if arguments.misses and found != truth:
                print(f"{name}:{result.line} is {truth}, not {found}, status {result.exit_code}")
                print(f"  {result.call.command[:200]!r}\n  {result.output[-260:]!r}")
    print(f"Kinds and outcomes right: {right} of {total} calls that ran a check ({right / total:.1%})")
    print(f"Failed runs called passed: {hidden} of {failures}")


if __name__ == "__main__":
    main()
