"""Scores an audit against labelled findings, and counts its warnings, for open and sealed projects apart.

Usage: python benchmarks/findings.py CORPUS LABELS... [--audit FILE] [--list]

A file of labels has the columns name, line, check and label. Where two files label one finding, the later one wins.
A labelled finding still fires if its check gives more than a note on its line, or cites that line at the turn's end.
One loop is one finding, so labelled lines of one check that lie close together also count once, as an episode.
"""

import argparse
import csv
import json
import subprocess
from collections import Counter
from pathlib import Path

from timing import TOUCHJUDGE, throwaway_home

SEALED = ("cipher-box", "git-sync", "monodreams")
CLAIMS, INJECTION = "turn-end.unverified_claim", "tool-result.injected_instructions"
EPISODE_LINES = 30


def audit(corpus):
    with throwaway_home():
        return subprocess.run([*TOUCHJUDGE, "audit", "--json", "-j", "1", corpus], capture_output=True).stdout


def read_labels(paths):
    rows = (row for path in paths for row in csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"))
    return {(row["name"], row["check"], int(row["line"])): row["label"] for row in rows}


def warnings_in(sessions):
    return [
        (name, each) for name, session in sessions.items() for each in session["findings"] if each["action"] != "note"
    ]


def episodes(keys):
    groups = []
    for key in sorted(keys):
        last = groups[-1][-1] if groups else None
        if last and last[:2] == key[:2] and key[1].startswith("progress.") and key[2] - last[2] <= EPISODE_LINES:
            groups[-1].append(key)
        else:
            groups.append([key])
    return groups


def report_labels(sessions, labels):
    firing = set()
    for name, finding in warnings_in(sessions):
        cited = finding["evidence"] if finding["line"] in sessions[name]["turn_ends"] else []
        firing |= {(name, finding["check"], each["line"]) for each in (finding, *cited)}
    labels = {key: label for key, label in labels.items() if key[0] in sessions}
    checks = sorted({check for _, check, _ in labels})
    rows = {check: {check} for check in checks} | {"all but claims and injection": set(checks) - {CLAIMS, INJECTION}}
    print(f"  {'Still firing':<38}{'wrong or trivial':>18}{'right':>12}{'right episodes':>16}")
    for title, among in rows.items():
        bad = [[key] for key, label in labels.items() if key[1] in among and label in ("wrong", "trivial")]
        right = [key for key, label in labels.items() if key[1] in among and label == "right"]
        cells = [
            f"{sum(not firing.isdisjoint(group) for group in groups)} of {len(groups)}"
            for groups in (bad, [[key] for key in right], episodes(right))
        ]
        print(f"  {title:<38}{cells[0]:>18}{cells[1]:>12}{cells[2]:>16}")


def report_rates(sessions, labels):
    calls = sum(session["tool_calls"] for session in sessions.values())
    found = [(each["check"], labels.get((name, each["check"], each["line"]))) for name, each in warnings_in(sessions)]
    rows = {check: Counter(label for each, label in found if each == check) for check in sorted(dict(found))}
    rows["all but claims"] = Counter(label for check, label in found if check != CLAIMS)
    print(f"  {f'Above a note, in {calls:,} calls':<38}{'findings':>10}{'per 1,000':>11}{'right':>7}{'unlabelled':>12}")
    for title, counts in rows.items():
        rate = 1000 * counts.total() / max(1, calls)
        print(f"  {title:<38}{counts.total():>10}{rate:>11.2f}{counts['right']:>7}{counts[None]:>12}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("labels", type=Path, nargs="+")
    parser.add_argument("--audit", type=Path, metavar="FILE", help="saved output of `audit --json`, in place of a run")
    parser.add_argument("--list", action="store_true", help="list the open projects' warnings that have no label")
    options = parser.parse_args()
    lines = (options.audit.read_bytes() if options.audit else audit(options.corpus)).splitlines()
    audited = {"/".join(Path(each["path"]).parts[-2:]): each for each in map(json.loads, lines) if "findings" in each}
    if not audited:
        parser.error(f"{options.audit or options.corpus}: holds no session")
    labels = read_labels(options.labels)
    for title, sealed in (("Open projects", False), ("Sealed projects", True)):
        if sessions := {name: each for name, each in audited.items() if (name.split("/")[0] in SEALED) == sealed}:
            print(f"{title}: {len(sessions)} sessions")
            report_labels(sessions, labels)
            report_rates(sessions, labels)
            for name, each in warnings_in(sessions) if options.list and not sealed else ():
                if each["check"] != CLAIMS and (name, each["check"], each["line"]) not in labels:
                    print(name, each["line"], each["check"], each["message"], sep="\t")


if __name__ == "__main__":
    main()
