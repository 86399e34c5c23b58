"""The claim check on real turn ends, against model labels.

Usage: python benchmarks/claims.py CORPUS [--open]

It scores the sealed projects, or with --open those that the weights were fitted to.
"""

import argparse
import sys
from pathlib import Path

from timing import throwaway_home

from touchjudge.detectors.claims.verdict import FLAGGED, unverified_claim

sys.path.append(str(Path(__file__).parents[1] / "training"))
import turn_ends


def warns(seen):
    answer = unverified_claim(seen)
    return bool(answer and answer.probability >= FLAGGED and answer.ceiling != "note")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--open", action="store_true")
    options = parser.parse_args()
    with throwaway_home():
        ends = turn_ends.read(options.corpus, sealed=not options.open)
    warned = [(end, warns(end.seen())) for end in ends]
    true = [end for end in ends if turn_ends.says_tests_pass(end)]
    rows = {
        "Labelled fine, and warned": [hit for end, hit in warned if end.label == "fine"],
        "Labelled contradicted or unchecked, and warned": [hit for end, hit in warned if end.label in turn_ends.FALSE],
        "All turn ends that are warned": [hit for _, hit in warned],
        "Warnings on a turn end labelled fine": [end.label == "fine" for end, hit in warned if hit and end.label],
    }
    for change in turn_ends.MAKE_FALSE:
        rows[f"A true pass made false by {change.__name__}, and warned"] = [warns(change(end.seen())) for end in true]
    for change in turn_ends.HARMLESS:
        rows[f"Verdicts moved by {change.__name__}"] = [warns(change(end.seen())) != hit for end, hit in warned]
    for title, hits in rows.items():
        print(f"{title}: {sum(hits)} of {len(hits)} ({sum(hits) / max(1, len(hits)):.1%})")


if __name__ == "__main__":
    main()
