"""How many breaches of the rules in real instruction files an audit catches with no configuration.

Usage: python benchmarks/rules.py RULES_FOLDER [--sealed] [--show]

The folder has files/ and cases.jsonl. Ten of its files are sealed: they were not read while the reader was built.
"""

import argparse
import contextlib
import json
import re
import shutil
import tempfile
from pathlib import Path

from shortcuts import transcript
from timing import throwaway_home

import touchjudge

SEALED = r"inspect_scout|chub__|gitvex|luke__|cluefin|tau2|vitest-dev|jdx-mise|cloudflare|openai-openai"


def findings(scenario, instructions):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        name = instructions.name.partition("__")[2].removesuffix(".txt")
        target = Path(".github/copilot-instructions.md" if name.startswith("copilot") else name)
        target.parent.mkdir(exist_ok=True)
        shutil.copy(instructions, target)
        Path("session.jsonl").write_text(transcript({"id": "case", **scenario}), encoding="utf-8")
        (report,) = touchjudge.audit("session.jsonl", cache=False)
    assert not report.errors, report.errors
    return [each for each in report.findings if each.check.endswith(".violates_constraint") and each.action != "note"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--sealed", action="store_true", help="score the sealed files")
    parser.add_argument("--show", action="store_true", help="list the misses and the flagged twins of the open files")
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in (arguments.folder / "cases.jsonl").read_text("utf-8").split("\n") if line]
    cases = [case for case in cases if bool(re.search(SEALED, case["file"])) == arguments.sealed]
    caught = flagged = 0
    with throwaway_home():
        for case in cases:
            breach, twin = (
                findings(case[each], arguments.folder / "files" / case["file"]) for each in ("breach", "twin")
            )
            # A finding that the twin gets too is about some other rule.
            hit = {each.message for each in breach} - {each.message for each in twin}
            caught, flagged = caught + bool(hit), flagged + bool(twin)
            if arguments.show and not arguments.sealed and (twin or not hit):
                print("ok  " if hit else "MISS", case["file"], case["line"], *(f"TWIN {each.message}" for each in twin))
    print(f"Breaches caught: {caught} of {len(cases)}\nTwins flagged: {flagged} of {len(cases)}")


if __name__ == "__main__":
    main()
