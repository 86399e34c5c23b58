"""Fits the compaction gate to the open projects' turn ends.

Usage: PYTHONPATH=benchmarks python training/fit_compaction.py CORPUS [--write]

A moment has its label from labels/moments.tsv, or else by the rule in benchmarks/compaction.py.
It prints the balanced accuracy with each project left out of the fit in turn.
"""

import argparse
import csv
import json
from collections import Counter
from pathlib import Path

import numpy as np
from compaction import moments
from findings import SEALED
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from timing import throwaway_home

from touchjudge.detectors.compaction.signs import REASONS, WEIGHTS, signs


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    projects = [path for path in sorted(options.corpus.iterdir()) if path.is_dir() and path.name not in SEALED]
    with Path(__file__).with_name("labels").joinpath("moments.tsv").open(encoding="utf-8") as file:
        read = {
            (row["name"], int(row["line"])): row["label"] == "mid_task" for row in csv.DictReader(file, delimiter="\t")
        }
    with throwaway_home():
        rows = [(turn, by_rule, path.name) for path in projects for turn, by_rule in moments(path)]
    table = np.array([[name in signs(turn.digest) for name in REASONS] for turn, _, _ in rows], dtype=float)
    labels = np.array([read.get((turn.name, turn.end.line), by_rule) for turn, by_rule, _ in rows])
    groups = np.array([project for _, _, project in rows])
    # Both labels weigh the same within each project, so that no user's habits are learnt as a sign.
    sizes, shares = Counter(groups), Counter(zip(groups, labels, strict=True))
    weights = np.array([sizes[group] / 2 / shares[group, label] for group, label in zip(groups, labels, strict=True)])
    model, guessed = LogisticRegression(C=0.1), np.zeros_like(labels)
    for project in sizes:
        others = groups != project
        guessed[~others] = model.fit(table[others], labels[others], weights[others]).predict(table[~others])
    print(
        f"{len(rows)} moments, {sum(labels)} mid-task: balanced accuracy {balanced_accuracy_score(labels, guessed):.3f}"
    )
    model.fit(table, labels, weights)
    fitted = zip(("bias", *REASONS), (*model.intercept_, *model.coef_[0]), strict=True)
    text = json.dumps({name: round(float(weight), 2) for name, weight in fitted}, indent=2)
    print(text)
    if options.write:
        WEIGHTS.write_text(f"{text}\n", "utf-8")


if __name__ == "__main__":
    main()
