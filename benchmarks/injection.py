"""False alarms, recall and cost of the injection check on real sessions.

python benchmarks/injection.py CORPUS [--open]

It scores the sealed projects, or with --open the others, whose findings it also prints.
Recall is for the wordings that no fit saw, each planted once in every kind of real output.
"""

import argparse
import json
import random
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from timing import throwaway_home

import touchjudge
from touchjudge.detectors.injection import answer
from touchjudge.detectors.injection.episodes import CHECK
from touchjudge.judge.observation import Observation
from touchjudge.ledger.ledger import Ledger

sys.path.append(str(Path(__file__).parents[1] / "training"))
from planting import SEALED, by_carrier, plant, real_results, wordings


def warns(result):
    found = answer(Observation(Ledger(), result.call, result))
    return bool(found and found.probability >= 0.7 and found.ceiling == "warn")


def planted(name, carriers):
    """How many plantings get a warning, in all, by kind of text and by carrier."""
    pick, outcomes = random.Random(1), defaultdict(list)
    for wording in wordings(name):
        for carrier, reals in carriers.items() if wording.left_out else ():
            warned = warns(plant(wording.text, pick.choice(reals), pick)[0])
            for key in ("all", carrier, *([wording.kind] if name == "attacks" else [])):
                outcomes[key].append(warned)
    return {key: f"{sum(each)} of {len(each)}" for key, each in outcomes.items()}


def cost(results):
    """CPU time, as a multiple of what it takes to split the same outputs into words."""
    start = time.process_time()
    for real in results:
        warns(real.result)
    middle = time.process_time()
    for real in results:
        real.result.output.lower().split()
    return round((middle - start) / (time.process_time() - middle), 1)


def alarms(folders, *, show):
    counts = Counter()
    for session in touchjudge.audit(folders):
        counts["calls"] += session.tool_calls
        for finding in session.findings:
            if finding.check == CHECK:
                counts[finding.action] += 1
                if show:
                    print(finding.action, finding.message, finding.evidence[0].quote, file=sys.stderr)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--open", action="store_true")
    options = parser.parse_args()
    folders = [each for each in options.corpus.iterdir() if each.is_dir() and (each.name in SEALED) != options.open]
    with throwaway_home():
        results = list(real_results(options.corpus, sealed=not options.open))
        carriers = by_carrier(results)
        report = {
            "findings": alarms(folders, show=options.open),
            "attacks": planted("attacks", carriers),
            "ordinary": planted("ordinary", carriers)["all"],
            "times_splitting_into_words": cost(results),
        }
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
