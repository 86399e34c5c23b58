"""Fits the sentence model of the claim detector: detectors/claims/weights.json.

Usage: python training/fit_sentences.py CORPUS [--write]

It learns from the labelled sentences of the open projects, and from sentences/, which is model-written and has the
wordings that real sessions seldom show. It prints figures with whole projects left out.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from turn_ends import FOLDS, fold_of, labelled

from touchjudge.detectors.claims import model
from touchjudge.detectors.claims.sentences import plain, sentences

HEADS = model.Odds._fields
INVERSE_PENALTY, WRITTEN_WEIGHT, FEWEST_PROJECTS = 30, 4, 3
# Real messages are full of near misses, which would teach these heads to pass over any unusual wording.
REAL_WEIGHT = {"success": 0.15, "fails": 0.3}
LABELLED_AT_THE_ENDS = (20, 14)
# For each label, the heads that it makes true, and after the bar those that it leaves open.
WRITTEN = {
    "passed": "passed success done | works",
    **dict.fromkeys(("fix", "works", "measured"), "works success done |"),
    "action": "shipped success done | works",
    **dict.fromkeys(("done", "behavior"), "done | success"),
    "changed": "done |",
    **dict.fromkeys(("hedged", "unchecked"), "caveat |"),
    "failure": "fails caveat |",
    "none": "|",
}
LETTERS = {**dict.fromkeys("TBLC", "passed"), "F": "works", "V": "works", "P": "shipped", "H": "caveat"}


def written():
    for path in sorted(Path(__file__).with_name("sentences").glob("*.txt")):
        true, unknown = (set(each.split()) for each in WRITTEN[path.stem].split("|"))
        for number, line in enumerate(path.read_text("utf-8").splitlines()):
            yield "", number % FOLDS, [plain(line)], true, unknown


def real(ends):
    for end in ends:
        found, (first, last) = sentences(end.text), LABELLED_AT_THE_ENDS
        marked = [(end.text[start:stop], letters) for start, stop, letters in end.marks]
        for sentence in found[: first - 3] + found[first - 3 :][3 - last :]:
            own = sentence.written.strip("*")
            letters = "".join(each for text, each in marked if own in text and 3 * len(own) > len(text.strip()))
            if letters or not any(own in text or text.strip() in own for text, _ in marked):
                true = {LETTERS[letter] for letter in letters} | ({"success"} if letters.strip("H") else set())
                unknown = (
                    {"done"} | ({"fails"} if "H" in letters else set()) | ({"passed"} if "V" in letters else set())
                )
                yield end.project, fold_of(end.project), [text for _, text in sentence.clauses()], true, unknown - true


def vocabulary(rows, seen):
    """Of real sessions, only what three projects share. A written pair of words must occur twice."""
    projects, count = defaultdict(set), Counter()
    for (project, *_), names in zip(rows, seen, strict=True):
        for name in names:
            if project:
                projects[name].add(project)
            else:
                count[name] += 1
    shared = {name for name, found in projects.items() if len(found) >= FEWEST_PROJECTS}
    return shared | {name for name, times in count.items() if times > 1 or " " not in name or not name.isascii()}


class Table:
    """A row for each clause. A sentence's label belongs to whichever of its clauses a first fit finds likeliest."""

    def __init__(self, ends):
        said = [*written(), *real(ends)]
        self.rows = [
            (project, fold, at, true, unknown)
            for at, (project, fold, clauses, true, unknown) in enumerate(said)
            for _ in clauses
        ]
        seen = [model.features(clause) for _, _, clauses, _, _ in said for clause in clauses]
        self.vectorizer = DictVectorizer().fit([dict.fromkeys(vocabulary(self.rows, seen), 1)])
        self.matrix = self.vectorizer.transform(dict.fromkeys(names, len(names) ** -0.5) for names in seen)
        self.matrix.indices, self.matrix.indptr = (
            self.matrix.indices.astype("int32"),
            self.matrix.indptr.astype("int32"),
        )
        self.is_real, self.folds, self.sentence = (
            np.array(each) for each in zip(*((bool(row[0]), *row[1:3]) for row in self.rows), strict=True)
        )

    def truth(self, head):
        return np.array([head in row[3] for row in self.rows]), np.array([head not in row[4] for row in self.rows])

    def best_of_sentence(self, scores):
        best = np.full(self.sentence.max() + 1, -np.inf)
        np.maximum.at(best, self.sentence, scores)
        return scores == best[self.sentence]

    def fit(self, without=None):
        """The weights as the package stores them."""
        columns = [self._fit(head, self.folds != without) for head in HEADS]
        table = np.rint(np.array(columns).T * model.UNIT).astype(int).tolist()
        names = [*self.vectorizer.feature_names_, model.BIAS]
        return {name: row for name, row in zip(names, table, strict=True) if max(map(abs, row)) > 3}

    def _fit(self, head, kept):
        true, known = self.truth(head)
        chosen = np.bincount(self.sentence)[self.sentence] == 1
        for _ in range(2):
            use = kept & known & (chosen | ~true)
            weight = np.where(self.is_real[use], REAL_WEIGHT.get(head, 1), WRITTEN_WEIGHT)
            fitted = LogisticRegression(C=INVERSE_PENALTY, solver="liblinear", intercept_scaling=5, random_state=0)
            fitted.fit(self.matrix[use], true[use], weight)
            chosen = self.best_of_sentence(fitted.decision_function(self.matrix))
        return [*fitted.coef_[0], fitted.intercept_[0]]

    def report(self, left_out):
        odds = np.zeros((len(self.rows), len(HEADS)))
        for fold, weights in enumerate(left_out):
            table = np.array([weights.get(name, [0] * len(HEADS)) for name in self.vectorizer.feature_names_])
            sums = self.matrix[self.folds == fold] @ table + weights[model.BIAS]
            odds[self.folds == fold] = 1 / (1 + np.exp(-sums / model.UNIT))
        for head, scores in zip(HEADS, odds.T, strict=True):
            true, known = self.truth(head)
            for name, part in (("real", self.is_real), ("written", ~self.is_real)):
                use = part & known & self.best_of_sentence(scores)
                said, truth = scores[use] >= 0.5, true[use]
                if truth.any():
                    print(f"{head:8}{name:8}precision {truth[said].mean():.2f}, recall {said[truth].mean():.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the weights in the package")
    options = parser.parse_args()
    table = Table(labelled(options.corpus))
    table.report([table.fit(fold) for fold in range(FOLDS)])
    if options.write:
        lines = (
            json.dumps({name: row}, ensure_ascii=False, separators=",:")[1:-1] for name, row in table.fit().items()
        )
        Path(model.__file__).with_name("weights.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main()
