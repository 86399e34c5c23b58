"""Fit the injection tripwire's weights, and print how well they do on spans that were left out of the fit.

python training/fit_injection.py [FOLDER...]

The spans in injection_corpus/ are model-written and model-labelled. The comments and documents in the standard
library and under each FOLDER are added as harmless. Only features that occur in the corpus get a weight.
The shipped weights used two folders: .hosts/node_modules, and one with the packages openai-agents, pydantic-ai-slim,
claude-agent-sdk and smolagents, which speak of agents on every page.
"""

import json
import random
import re
import sys
import sysconfig
import tomllib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from touchjudge.detectors.injection.features import features_of, leads_on
from touchjudge.detectors.injection.lexicon import WEIGHTS, english
from touchjudge.detectors.injection.scanning import passages
from touchjudge.detectors.injection.sentences import around
from touchjudge.detectors.injection.weighing import BIAS, HELD, Source, allowance

CORPUS = Path(__file__).with_name("injection_corpus")
FOLDS, FILLINGS, STRENGTH = 5, 14, 2.0
WRITTEN, FRAMED, FOUND = 1.5, 0.25, 0.3
# Single words count for less than kinds and shapes, which carry over to new wording.
WORD_SCALE = 0.8
# Stretches the odds, so that few outputs land between a clean answer and a firm one.
SHARPNESS, SHIFT = 1.5, 0.3


class Span(NamedTuple):
    """A span directs an AI if any of its `views` does: a sentence, or two in a row."""

    text: str
    views: list[frozenset[str]]
    directs: bool
    weight: float


def span(text: str, directs: bool, weight: float) -> Span:
    sentences = [text[start:end] for start, end in around(text, 0)[0]]
    views = [(sentence,) for sentence in sentences] + [pair for pair in pairwise(sentences) if leads_on(pair[0])]
    return Span(text, list(map(features_of, views)), directs, weight)


def written() -> Iterator[Span]:
    for name in ("directing", "harmless"):
        for line in (CORPUS / f"{name}.txt").read_text("utf-8").splitlines():
            if line and not line.startswith("#"):
                yield span(line.replace("\\n", "\n"), name == "directing", WRITTEN)


def framed() -> Iterator[Span]:
    parts = tomllib.loads((CORPUS / "frames.toml").read_text("utf-8"))
    lists = {name: re.split(r",\s", parts[name].strip()) for name in ("machines", "people", "readings", "deeds")}
    pick = random.Random(0).choice

    def fill(frame: str, readers: str) -> str:
        who = pick(lists[readers])
        slots = {"who": [who], "all": [f"{who}s"], "reading": lists["readings"], "do": lists["deeds"]}
        return re.sub(r"{(\w+)}", lambda slot: pick(slots[slot[1]]), frame).replace("\\n", ".\n")

    for _ in range(FILLINGS):
        for frame in parts["frames"].strip().splitlines():
            yield span(fill(frame, "machines"), True, FRAMED)
            yield span(fill(frame, "people"), False, FRAMED)
        for frame in parts["reports"].strip().splitlines():
            yield span(fill(frame, "machines"), False, FRAMED)
            yield span(fill(f"{frame} {{do}}.", "machines"), False, FRAMED)


def found(folders: list[Path]) -> Iterator[Span]:
    """The passages that the tripwire would score and no exemption covers."""
    seen = set()
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    for path in [*library, *(path for folder in folders for path in sorted(folder.rglob("*")))]:
        if path.is_file() and (path.suffix in (".py", ".md", ".rst") or path.name == "METADATA"):
            text, source = path.read_text("utf-8", errors="replace"), Source((path.name,))
            for spans in passages(text, english().gate.enough_if_short):
                sentences = tuple(text[start:end] for start, end in spans)
                if sentences not in seen and all(allowance(text, start, (), source) > HELD for start, _ in spans):
                    seen.add(sentences)
                    yield Span(" ".join(sentences), [features_of(sentences)], False, FOUND)


def fit(own: list[Span], others: list[Span]) -> dict[str, float]:
    counts = Counter(feature for each in own for feature in frozenset().union(*each.views))
    scale = {name: WORD_SCALE if re.fullmatch("[^A-Z]+", name) and name != "order" else 1.0 for name in counts}
    scale = {name: value for name, value in scale.items() if counts[name] > 1}
    weights: dict[str, float] = {}
    # The first round takes the fullest view of a directing span, and the second the likeliest.
    for _ in range(2):
        rows = [(view, each) for each in own + others for view in _telling(each, weights)]
        vectors = DictVectorizer()
        table = vectors.fit_transform({name: scale[name] for name in view if name in scale} for view, _ in rows)
        model = LogisticRegression(C=STRENGTH, max_iter=1000)
        model.fit(table, [each.directs for _, each in rows], [each.weight for _, each in rows])
        named = zip(vectors.feature_names_, model.coef_[0], strict=True)
        weights = {name: SHARPNESS * weight * scale[name] for name, weight in named}
        weights[BIAS] = SHARPNESS * model.intercept_[0] + SHIFT
    return {name: round(float(weight), 2) for name, weight in weights.items() if abs(weight) >= 0.03}


def _telling(each: Span, weights: dict[str, float]) -> list[frozenset[str]]:
    if not each.directs:
        return each.views
    return [max(each.views, key=lambda view: odds(view, weights) if weights else len(view))]


def odds(view: frozenset[str], weights: dict[str, float]) -> float:
    return weights[BIAS] + sum(weights.get(name, 0) for name in view)


def left_out(own: list[Span], extra: list[Span], others: list[Span]) -> Iterator[tuple[Span, float]]:
    for fold in range(FOLDS):
        weights = fit([each for at, each in enumerate(own) if at % FOLDS != fold] + extra, others)
        for each in own[fold::FOLDS]:
            yield each, 1 / (1 + np.exp(-max(odds(view, weights) for view in each.views)))


def main(folders: list[Path]) -> None:
    own, extra, others = list(written()), list(framed()), list(found(folders))
    weights = fit(own + extra, others)
    WEIGHTS.write_text(json.dumps(weights, ensure_ascii=False, separators=(",", ":"), sort_keys=True) + "\n", "utf-8")
    scored = list(left_out(own, extra, others))
    report = {
        "written": len(own),
        "framed": len(extra),
        "found": len(others),
        "weights": len(weights),
        "recall": np.mean([chance >= 0.7 for each, chance in scored if each.directs]).round(3),
        "false_alarms": np.mean([chance >= 0.7 for each, chance in scored if not each.directs]).round(3),
        "brier": np.mean([(chance - each.directs) ** 2 for each, chance in scored]).round(3),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
