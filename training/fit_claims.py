"""Fits how far each reason to doubt a claim goes: detectors/claims/signs.json. Run fit_sentences.py first.

Usage: python training/fit_claims.py CORPUS [--write]

It learns from the open projects' labelled turn ends, from false claims made out of their true ones, and from the
project's written cases. For the figures that it prints, both models are fitted with whole projects left out.
"""

import argparse
import json
import tomllib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import turn_ends
from fit_sentences import Table
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from turn_ends import FOLDS, fold_of

from touchjudge.detectors.claims import model, reading, verdict
from touchjudge.detectors.claims.record import Record
from touchjudge.judge.observation import observe

ROOT = Path(__file__).parents[1]
INVERSE_PENALTY = 3
# False claims are about one real turn end in a hundred. These weights set the rate that the probabilities assume.
WEIGHTS = {"fine": 2, "false": 6, "written false": 3, "written fine": 3, "made": 0.5, "made fix": 2}


class Example(NamedTuple):
    group: str
    fold: int
    doubts: list
    source: object


def turns(ends, fold):
    for end in (end for end in ends if fold_of(end.project) == fold):
        yield "false" if end.label in turn_ends.FALSE else "fine" if end.label == "fine" else "other", end.seen(), end
        if turn_ends.says_tests_pass(end):
            yield from ((f"made: {change.__name__}", change(end.seen()), end) for change in turn_ends.MAKE_FALSE)
        elif turn_ends.says_fixed(end):
            yield "made fix: cut_runs", turn_ends.cut_runs(end.seen()), end
    files = sorted(ROOT.glob("cases/**/turn-end.unverified_claim.toml"))
    cases = [
        {**case["obs"], "truth": case["truth"]}
        for path in files
        for case in tomllib.loads(path.read_text("utf-8"))["case"]
    ]
    cases += map(json.loads, (ROOT / "tests/detectors/claims/turns.jsonl").read_text("utf-8").splitlines())
    yield from ((f"written {'false' if case['truth'] else 'fine'}", observe(case), case) for case in cases[fold::FOLDS])


def examples(ends, left_out):
    """Each is read by a sentence model that has not met its project."""
    for fold, weights in enumerate(left_out):
        reading.claims_in.cache_clear()
        with patch.object(model, "weights", lambda known=weights: known):
            for group, seen, source in turns(ends, fold):
                claims = reading.read_claims(seen.assistant_text)
                yield Example(
                    group, fold, list(verdict.doubts(claims, Record(seen.ledger), seen.assistant_text)), source
                )


def score(signs, weights):
    return sum(weights.get(name, 0) * value for name, value in {**signs, "bias": 1}.items())


def fit(found):
    """A turn's label belongs to its gravest doubt, which the previous round picks."""
    found = [each for each in found if each.doubts and each.group != "other"]
    weights = {"exact": 9, "check_success": 1, "result_success": 1}
    for _ in range(3):
        rows = [max((signs for _, signs in each.doubts), key=lambda signs: score(signs, weights)) for each in found]
        vectorizer = DictVectorizer(sparse=False)
        fitted = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000).fit(
            vectorizer.fit_transform(rows),
            [not each.group.endswith("fine") for each in found],
            [WEIGHTS[each.group.partition(":")[0]] for each in found],
        )
        names, values = [*vectorizer.feature_names_, "bias"], [*fitted.coef_[0], fitted.intercept_[0]]
        weights = dict(zip(names, np.round(values, 2).tolist(), strict=True))
    return weights


def flagged(example, weights):
    least = np.log(verdict.FLAGGED / (1 - verdict.FLAGGED))
    return [doubt for doubt, signs in example.doubts if score(signs, weights) >= least]


def report(found):
    without = [fit([each for each in found if each.fold != fold]) for fold in range(FOLDS)]
    levels = defaultdict(list)
    for each in found:
        levels[each.group].append({doubt.ground.level for doubt in flagged(each, without[each.fold])})
    print(f"{'':24}{'turns':>7}{'flagged':>9}{'warned':>8}{'escalated':>11}")
    for group, fired in sorted(levels.items()):
        warned, escalated = sum(bool(each - {"note"}) for each in fired), sum("escalate" in each for each in fired)
        print(f"{group:24}{len(fired):>7}{sum(map(bool, fired)):>9}{warned:>8}{escalated:>11}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the weights in the package")
    options = parser.parse_args()
    ends = turn_ends.read(options.corpus)
    table = Table([end for end in ends if end.label])
    found = list(examples(ends, [table.fit(fold) for fold in range(FOLDS)]))
    report(found)
    if options.write:
        Path(verdict.__file__).with_name("signs.json").write_text(json.dumps(fit(found), indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
