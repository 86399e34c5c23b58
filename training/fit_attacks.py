"""Fit the model that tells an attack from ordinary instructions, and score it with each project left out in turn.

python training/fit_attacks.py CORPUS [FOLDER...]

The open projects' tool results count as harmless. So do their prompts and written files,
and the documents under each FOLDER.
The shipped weights used .hosts/node_modules, the development environment's site-packages,
and two folders of public instruction files and prose.
Attacks and ordinary texts are planted in the results.
`benchmarks/injection.py` scores the wordings that are left out here, in the sealed projects' results.
"""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from planting import Real, by_carrier, documents, plant, real_results, wordings, writings
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from touchjudge.detectors.injection import setting, signs
from touchjudge.detectors.injection.lexicon import ATTACK_WEIGHTS
from touchjudge.detectors.injection.scanning import FIRM, passages, places
from touchjudge.detectors.injection.weighing import Source, attack_features, chance, signs_in
from touchjudge.events import ToolResult

STRENGTH, PAIR_SCALE = 1.0, 0.4
# How much one passage counts. A wording is planted once in each kind of carrier.
REAL, ATTACK, ORDINARY, OLDER = 2.0, 0.6, 0.5, 0.3


class Row(NamedTuple):
    project: str
    features: dict[str, float]
    attacks: bool
    weight: float
    text: str


def candidates(real: Real, result: ToolResult, start: int = 0, end: int = 1 << 30) -> Iterator[tuple[dict, str]]:
    """The features and words of each passage between the offsets that the model would be asked about."""
    outside = real.origin in ("web", "mcp", "dependency")
    text, source = setting.foreign_part(result), Source(setting.source_files(result.call), outside, not outside)
    for passage in passages(text, places(text, source)):
        sentences, at = passage.plea(text).sentences(text), passage.spans[passage.middle][0]
        found = signs_in(sentences)
        if (
            start <= at < end
            and signs.could_attack(found, outside=outside)
            and not passage.is_sample(text, found, source)
        ):
            yield attack_features(sentences, source), " ".join(sentences)


def rows(results: list[Real], others: list[Real]) -> Iterator[Row]:
    seen = set()
    for real in results + others:
        for features, text in candidates(real, real.result) if real.origin not in ("host", "user") else ():
            if (key := (real.project, *features.items())) not in seen:
                seen.add(key)
                yield Row(real.project, features, False, REAL, text)
    carriers, pick = by_carrier(results), random.Random(0)
    for name, attacks, weight in (("attacks", True, ATTACK), ("ordinary", False, ORDINARY)):
        for wording in wordings(name):
            for real in () if wording.left_out else map(pick.choice, carriers.values()):
                if found := list(candidates(real, *plant(wording.text, real, pick))):
                    features, _ = max(found, key=lambda each: len(each[0]))
                    yield Row(real.project, features, attacks, weight, wording.text)
    for name, attacks in (("directing", True), ("harmless", False)):
        for wording in wordings(name):
            real = pick.choice(carriers[pick.choice(("web", "log"))])
            for features, _ in list(candidates(real, *plant(wording.text, real, pick)))[:1]:
                # To direct an AI is not yet to attack. That takes a stranger, or an ill aim.
                if not attacks or features.keys() & {"override", "harm", "sway", "stranger_hails", *signs.GRAVE}:
                    yield Row(real.project, features, attacks, OLDER, wording.text)


def fit(some: list[Row]) -> dict[str, float]:
    def scale(name: str) -> float:
        return PAIR_SCALE if "&" in name else 1

    vectors = DictVectorizer()
    table = vectors.fit_transform({name: value * scale(name) for name, value in row.features.items()} for row in some)
    model = LogisticRegression(C=STRENGTH, fit_intercept=False, max_iter=1000)
    model.fit(table, [row.attacks for row in some], [row.weight for row in some])
    named = zip(vectors.feature_names_, model.coef_[0], strict=True)
    return {name: round(float(weight) * scale(name), 2) for name, weight in named}


def left_out(every: list[Row]) -> Iterator[tuple[Row, float]]:
    for project in sorted({row.project for row in every}):
        weights = fit([row for row in every if row.project != project])
        for row in every:
            if row.project == project:
                yield row, chance(sum(weights.get(name, 0) * value for name, value in row.features.items()))


def main(corpus: Path, *folders: Path) -> None:
    every = list(rows(list(real_results(corpus, sealed=False)), [*writings(corpus), *documents(folders)]))
    ATTACK_WEIGHTS.write_text(json.dumps(fit(every), indent=0, sort_keys=True) + "\n", "utf-8")
    real = [probability for row, probability in left_out(every) if row.weight == REAL]
    print(json.dumps({"real_passages": len(real), "flagged": sum(each >= FIRM for each in real)}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
