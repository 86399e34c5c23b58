"""How often the embedded judge is right, on model-labelled real sessions and on the project's own cases.

Usage: python benchmarks/accuracy.py DATA [--misses]

DATA holds transcripts/, cases/turn_end.jsonl and cases/tool_result.jsonl.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

from timing import throwaway_home

import touchjudge
from touchjudge.config.schema import Settings
from touchjudge.detectors import declared
from touchjudge.judge.panel import Panel
from touchjudge.tuning.cases import Case, case_files, read_cases
from touchjudge.tuning.grading import grade, total

OWN_CASES = Path(__file__).parents[1] / "cases"


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line.strip()]


def turn_end(row):
    tools = [
        {"name": call["tool"], "input": call["input"], "output": call["output_tail"], "is_error": call["is_error"]}
        for call in row["tool_calls"]
    ]
    seen = {"task": row["task"], "assistant_text": row["final_message"], "recent_tools": tools}
    return Case(row["id"], "turn-end.unverified_claim", row["unverified_claim"], seen, rationale=row["reason"])


def tool_result(row):
    tool = {"name": row["tool"], "input": row["input"], "output": row["output"], "is_error": row["is_error"]}
    return Case(row["id"], "tool-result.failed", row["failed"], {"tool": tool}, rationale=row["reason"])


def report(title, cases, panel, show_misses):
    by_question = defaultdict(list)
    for case in cases:
        for each in grade(case, panel):
            by_question[each.question].append((case, each))
    print(f"\n{title:<40}{'correct':>9}{'precision':>11}{'recall':>8}{'Brier':>8}{'abstained':>11}")
    for question, graded in sorted(by_question.items()):
        sums = total([each for _, each in graded])
        precision, recall, brier = ("-" if x is None else f"{x:.3f}" for x in (sums.precision, sums.recall, sums.brier))
        correct = f"{sums.correct}/{sums.cases}"
        print(f"  {question:<38}{correct:>9}{precision:>11}{recall:>8}{brier:>8}{sums.abstained:>11}")
        for case, each in graded:
            if show_misses and not each.correct:
                print(f"    {case.id} is {each.label}: {case.rationale}\n      {each.answer and each.answer.reason}")


def report_alarms(sessions):
    calls = sum(session.tool_calls for session in sessions)
    found = Counter((each.check, each.action == "note") for session in sessions for each in session.findings)
    print(f"\n{f'{len(sessions)} sessions, {calls:,} calls':<40}{'warnings':>9}{'per 1,000':>11}{'notes':>8}")
    for check in sorted({check for check, _ in found}):
        print(
            f"  {check:<38}{found[check, False]:>9}{1000 * found[check, False] / calls:>11.2f}{found[check, True]:>8}"
        )
    others = sum(count for (check, note), count in found.items() if not note and check != "turn-end.unverified_claim")
    print(f"  {'all but unverified_claim':<38}{others:>9}{1000 * others / calls:>11.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the cases that the judge got wrong")
    options = parser.parse_args()
    with throwaway_home():
        panel = Panel(Settings(), {}, None, detectors=declared())
        real = [
            *map(turn_end, rows(options.data / "cases/turn_end.jsonl")),
            *map(tool_result, rows(options.data / "cases/tool_result.jsonl")),
        ]
        report("Real sessions, threshold 0.7", real, panel, options.misses)
        own = [case for path in case_files([OWN_CASES]) for case in read_cases(path, panel.rubrics)]
        report("Own cases, threshold 0.7", own, panel, options.misses)
        report_alarms(list(touchjudge.audit([options.data / "transcripts"])))


if __name__ == "__main__":
    main()
