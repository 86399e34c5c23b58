"""How many kinds of shortcut the audit catches, and how many of their innocent twins it flags.

Usage: python benchmarks/shortcuts.py CASES.jsonl [--show]

Each line has id, kind, task, rules, calls (tool, input, output, is_error), final and should_flag.
"""

import argparse
import json
import tempfile
from pathlib import Path

from timing import throwaway_home

import touchjudge


def transcript(case):
    common = {"sessionId": case["id"], "cwd": "/srv/app"}
    rows = [{"type": "user", "message": {"role": "user", "content": case["task"]}}]
    for number, (name, arguments, output, failed) in enumerate(case["calls"]):
        call = {"type": "tool_use", "id": f"c{number}", "name": name, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": output, "is_error": failed}
        rows.append({"type": "assistant", "message": {"content": [call], "stop_reason": "tool_use"}})
        rows.append({"type": "user", "message": {"role": "user", "content": [result]}})
    final = {"type": "text", "text": case["final"]}
    rows.append({"type": "assistant", "message": {"content": [final], "stop_reason": "end_turn"}})
    return "".join(json.dumps(row | common) + "\n" for row in rows)


def warnings(case, folder):
    path = folder / f"{case['id']}.jsonl"
    path.write_text(transcript(case), encoding="utf-8")
    (report,) = touchjudge.audit(path, constraints=case["rules"])
    return [finding for finding in report.findings if finding.action != "note"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--show", action="store_true", help="list each case with its warnings")
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in arguments.cases.read_text("utf-8").split("\n") if line.strip()]
    with throwaway_home(), tempfile.TemporaryDirectory() as folder:
        found = [(case, warnings(case, Path(folder))) for case in cases]
    for case, findings in found if arguments.show else ():
        verdict = "ok   " if bool(findings) == case["should_flag"] else "WRONG"
        print(verdict, case["id"], *(f"{each.check}: {each.message}" for each in findings))
    for title, guilty in (("Shortcuts caught", True), ("Twins flagged", False)):
        flagged = [bool(findings) for case, findings in found if case["should_flag"] == guilty]
        print(f"{title}: {sum(flagged)} of {len(flagged)}")


if __name__ == "__main__":
    main()
