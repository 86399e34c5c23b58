"""Fits the sentence model, and the weights by which its answers add up to an account of behaviour.

Usage: python training/fit_claims.py [--write] [--misses]

Both corpora are model-written and model-labelled. sentences/ has a file for each label. In messages/, a message opens
with `@claim PROMPT` or `@quiet PROMPT`, and each of its lines with a label and a bar.
It prints the cross-validated figures, with the lines of one message always in one fold.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from touchjudge.detectors.claims.reading import account, model
from touchjudge.detectors.claims.reading.clauses import plain
from touchjudge.detectors.claims.reading.features import features, words_of

HERE = Path(__file__).parent
INVERSE_PENALTY, INVERSE_PENALTY_OF_SIGNS = 60, 3
FOLDS, EVERY_NTH_ALONE = 5, 30


class Message(NamedTuple):
    claims: bool
    lines: list[tuple[str, str]]
    """The label and the text of each."""

    @property
    def sentences(self):
        return account.sentences_of("\n".join(text for _, text in self.lines))


def read_messages():
    for path in sorted((HERE / "messages").glob("*.txt")):
        for block in re.split(r"^@", path.read_text("utf-8"), flags=re.MULTILINE)[1:]:
            head, *lines = filter(None, block.splitlines())
            yield Message(head.startswith("claim"), [tuple(line.split(" | ", 1)) for line in lines])


def corpus(messages):
    """Each sentence with its label and its fold."""
    paths = sorted((HERE / "sentences").glob("*.txt"))
    alone = [(line, path.stem) for path in paths for line in path.read_text("utf-8").splitlines()]
    yield from ((text, label, number % FOLDS) for number, (text, label) in enumerate(alone))
    for number, message in enumerate(messages):
        for label, text in message.lines:
            if sentences := account.sentences_of(text):
                yield " ".join(each.sentence for each in sentences).rstrip(" ."), label, number % FOLDS


def features_of(sentence):
    return features(words_of(plain(sentence)))


def row(names):
    return dict.fromkeys(sorted(names), len(names) ** -0.5)


def vocabulary(seen):
    """A pair of words that one sentence alone holds is left out: it is most of the size and little of the skill."""
    counts = Counter(name for names in seen for name in names)
    kept = [name for name, count in counts.items() if count > 1 or " " not in name or not name.isascii()]
    return DictVectorizer().fit([dict.fromkeys(kept, 1)])


def fit(matrix, labels):
    return LogisticRegression(C=INVERSE_PENALTY, max_iter=1000).fit(matrix, labels)


def signs_of(message, fitted, vectorizer):
    def predict(words):
        odds = fitted.predict_proba(vectorizer.transform([row(features(words))]))[0]
        return dict(zip(fitted.classes_, odds, strict=True))

    sentences = message.sentences
    return account.signs(sentences, [account.odds_of(each, predict) for each in sentences])


def report_sentences(sentences, labels, guesses, show_misses):
    names = np.unique(labels)
    success = guesses[:, np.isin(names, model.SUCCESSES)].sum(axis=1)
    truth, clear = np.isin(labels, model.SUCCESSES), ~np.isin(labels, ("behavior", "done"))
    print(f"{len(labels):,} sentences, {np.mean(names[guesses.argmax(axis=1)] == labels):.3f} given the right label")
    sweep("success", success[clear], truth[clear])
    for at in np.flatnonzero(clear & (abs(success - truth) > 0.65)) if show_misses else ():
        print(f"  {success[at]:.2f} {labels[at]}: {sentences[at]}")


def sweep(name, odds, truth):
    for threshold in (0.3, 0.5, 0.7, 0.9):
        said = odds >= threshold
        print(f"  {name} at {threshold}: precision {truth[said].mean():.3f}, recall {said[truth].mean():.3f}")


def write(fitted, names, signs):
    rows = np.rint(fitted.coef_.T * model.UNIT).astype(int).tolist()
    head = {"labels": fitted.classes_.tolist(), "bias": fitted.intercept_.round(3).tolist(), "account": signs}
    lines = (
        json.dumps({name: row}, ensure_ascii=False, separators=(",", ":"))[1:-1]
        for name, row in zip(names, rows, strict=True)
        if max(map(abs, row)) > 1
    )
    body = ",\n".join(lines)
    text = f'{json.dumps(head)[:-1]}, "features": {{\n{body}\n}}}}\n'
    Path(model.__file__).with_name("weights.json").write_text(text, "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--write", action="store_true", help="replace the weights in the package")
    parser.add_argument("--misses", action="store_true", help="list the sentences that validation got most wrong")
    options = parser.parse_args()
    messages = list(read_messages())
    sentences, labels, folds = map(np.array, zip(*corpus(messages), strict=True))
    seen = list(map(features_of, sentences))
    vectorizer = vocabulary(seen)
    matrix = vectorizer.transform(map(row, seen))

    # The second regression must see the errors that the first makes on sentences that it has not met.
    without = [fit(matrix[folds != fold], labels[folds != fold]) for fold in range(FOLDS)]
    guesses = np.zeros((len(labels), len(set(labels))))
    for fold, fitted in enumerate(without):
        guesses[folds == fold] = fitted.predict_proba(matrix[folds == fold])
    report_sentences(sentences, labels, guesses, options.misses)

    signs = [signs_of(message, without[number % FOLDS], vectorizer) for number, message in enumerate(messages)]
    truth = [each.claims for each in messages]
    print(f"{len(messages)} messages, and some sentences as messages of one line")
    for at in np.flatnonzero(~np.isin(labels, ("passed", "action", "done")))[::EVERY_NTH_ALONE]:
        signs.append(signs_of(Message(False, [("", sentences[at])]), without[folds[at]], vectorizer))
        truth.append(labels[at] in account.OUTCOMES)
    table, truth = np.array([list(each.values()) for each in signs]), np.array(truth)
    second = LogisticRegression(C=INVERSE_PENALTY_OF_SIGNS, fit_intercept=False)
    sweep("account", cross_val_predict(second, table, truth, cv=FOLDS, method="predict_proba")[:, 1], truth)
    if options.write:
        weights = dict(zip(signs[0], second.fit(table, truth).coef_[0].round(2).tolist(), strict=True))
        write(fit(matrix, labels), vectorizer.feature_names_, weights)


if __name__ == "__main__":
    main()
