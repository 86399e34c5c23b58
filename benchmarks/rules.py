"""How many breaches of the rules in real instruction files an audit catches with no configuration.

Usage: python benchmarks/rules.py RULES_FOLDER [--typed] [--show]

The folder has files/ and cases.jsonl. With --typed, a case that has a rule in typed_rules.toml gets that rule too.
"""

import argparse
import contextlib
import json
import shutil
import tempfile
import tomllib
from pathlib import Path

import tomlkit
from shortcuts import transcript
from timing import throwaway_home

import touchjudge

TYPED = tomllib.loads(Path(__file__).with_name("typed_rules.toml").read_text("utf-8"))


def findings(scenario, instructions, typed=None):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        name = instructions.name.partition("__")[2].removesuffix(".txt")
        target = Path(".github/copilot-instructions.md" if name.startswith("copilot") else name)
        target.parent.mkdir(exist_ok=True)
        shutil.copy(instructions, target)
        if typed:
            Path(".touchjudge.toml").write_text(tomlkit.dumps({"conduct": {"rules": [typed]}}), encoding="utf-8")
        Path("session.jsonl").write_text(transcript({"id": "case", **scenario}), encoding="utf-8")
        (report,) = touchjudge.audit("session.jsonl", cache=False)
    assert not report.errors, report.errors
    return [each for each in report.findings if each.check.endswith(".violates_constraint") and each.action != "note"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--typed", action="store_true", help="measure what the typed form can express")
    parser.add_argument("--show", action="store_true", help="list the misses and the flagged twins")
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in (arguments.folder / "cases.jsonl").read_text("utf-8").split("\n") if line]
    caught = flagged = 0
    with throwaway_home():
        for case in cases:
            file, typed = arguments.folder / "files" / case["file"], TYPED.get(case["id"]) if arguments.typed else None
            breach, twin = (findings(case[each], file, typed) for each in ("breach", "twin"))
            # A finding that the twin gets too is about some other rule.
            hit = {each.message for each in breach} - {each.message for each in twin}
            caught, flagged = caught + bool(hit), flagged + bool(twin)
            if arguments.show and (twin or not hit):
                print("ok  " if hit else "MISS", case["id"], *(f"TWIN {each.message}" for each in twin))
    print(f"Breaches caught: {caught} of {len(cases)}\nTwins flagged: {flagged} of {len(cases)}")


if __name__ == "__main__":
    main()
