"""Fits the sentence model to the model-labelled sentences in sentences/, one file for each label.

Usage: python benchmarks/fit_claims.py [--write] [--misses]

It prints how well ten-fold cross-validation tells a claim of success from any other sentence.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from touchjudge.ledger.claims import model
from touchjudge.ledger.claims.clauses import plain
from touchjudge.ledger.claims.features import features, words_of

SENTENCES = Path(__file__).with_name("sentences")
INVERSE_PENALTY = 60


def corpus():
    paths = sorted(SENTENCES.glob("*.txt"))
    return [(line, path.stem) for path in paths for line in path.read_text("utf-8").splitlines()]


def rows_of(sentences):
    """A pair of words that one sentence alone holds is left out: it is most of the size and little of the skill."""
    seen = [features(words_of(plain(sentence))) for sentence in sentences]
    counts = Counter(name for names in seen for name in names)
    kept = {name for name, count in counts.items() if count > 1 or " " not in name or not name.isascii()}
    return [dict.fromkeys(sorted(names & kept), len(names) ** -0.5) for names in seen]


def report(sentences, labels, guesses, show_misses):
    names = np.unique(labels)
    success = guesses[:, np.isin(names, model.SUCCESSES)].sum(axis=1)
    truth, clear = np.isin(labels, model.SUCCESSES), ~np.isin(labels, ("behavior", "done"))
    print(f"{len(labels):,} sentences, {np.mean(names[guesses.argmax(axis=1)] == labels):.3f} given the right label")
    for threshold in (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9):
        said = (success >= threshold) & clear
        print(f"  success at {threshold}: precision {truth[said].mean():.3f}, recall {said[truth].mean():.3f}")
    for at in np.flatnonzero(clear & (abs(success - truth) > 0.65)) if show_misses else ():
        print(f"  {success[at]:.2f} {labels[at]}: {sentences[at]}")


def write(fitted, names):
    rows = np.rint(fitted.coef_.T * model.UNIT).astype(int).tolist()
    head = json.dumps({"labels": fitted.classes_.tolist(), "bias": fitted.intercept_.round(3).tolist()})
    lines = (
        json.dumps({name: row}, ensure_ascii=False, separators=(",", ":"))[1:-1]
        for name, row in zip(names, rows, strict=True)
    )
    body = ",\n".join(lines)
    Path(model.__file__).with_name("weights.json").write_text(f'{head[:-1]}, "features": {{\n{body}\n}}}}\n', "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--write", action="store_true", help="replace the weights in the package, and do not validate")
    parser.add_argument("--misses", action="store_true", help="list the sentences that validation got most wrong")
    options = parser.parse_args()
    sentences, labels = map(np.array, zip(*corpus(), strict=True))
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(rows_of(sentences))
    regression = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000)
    if options.write:
        write(regression.fit(matrix, labels), vectorizer.feature_names_)
    else:
        folds = StratifiedKFold(10, shuffle=True, random_state=0)
        guesses = cross_val_predict(regression, matrix, labels, cv=folds, method="predict_proba")
        report(sentences, labels, guesses, options.misses)


if __name__ == "__main__":
    main()
