"""From a ranking to hits: all of them for a search, and only those worth injecting for a recall."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from touchjudge.vault import layout
from touchjudge.vault.index import Index
from touchjudge.vault.notes import read_note
from touchjudge.vault.passages import passages
from touchjudge.vault.ranking import Candidate, Passage, Ranking, Scope, rank
from touchjudge.vault.terms import Word

RECALLED_NOTES = 5
MIN_STRENGTH = 0.8
MIN_SHARED = 1.5
MIN_SHARE_OF_BEST = 0.5
MIN_COVERAGE_ALONE = 0.7
FEW_NOTES = 3
NAMED_BONUS = 0.75
# Rarity is reckoned as if the vault had this many more notes, so that it means something from the first one.
UNSEEN_NOTES = 20


class Hit(Struct, frozen=True):
    """A note, and the passage of it that fits best. `path` is relative to the vault, and `sha256` is the file's."""

    id: str
    path: str
    title: str
    project: str
    text: str
    score: float
    sha256: str


def search(root: Path, query: str, limit: int, project: str | None = None) -> list[Hit]:
    scope = Scope(project, layout.projects(root).shared_unscoped)
    ranking = Index(root).read(lambda db: rank(db, query, scope, limit))
    return list(_hits(root, ((each, each.passages[0]) for each in ranking.candidates[: max(0, limit)])))


def recall(root: Path, prompt: str, project: str | None = None, seconds: float | None = None) -> list[Hit]:
    """The best passage of each worthy note, then second passages. Raises IndexNotReadyError after `seconds`."""
    scope = Scope(project, layout.projects(root).shared_unscoped, daily=False)
    ranking = Index(root).read(lambda db: rank(db, prompt, scope, RECALLED_NOTES), seconds)
    weights = _weights(ranking)
    worthy = [
        (candidate, fitting)
        for candidate in ranking.candidates[: 2 * RECALLED_NOTES]
        if candidate.score >= MIN_SHARE_OF_BEST * ranking.candidates[0].score
        and (
            fitting := [
                passage for passage in candidate.passages if _is_about(weights, ranking.frequency, candidate, passage)
            ]
        )
    ][:RECALLED_NOTES]
    return list(_hits(root, ((each, fitting[at]) for at in (0, 1) for each, fitting in worthy if at < len(fitting))))


def _weights(ranking: Ranking) -> dict[Word, float]:
    """A word that no note holds weighs most: it is the best sign that the prompt is about something else."""
    size = ranking.notes + UNSEEN_NOTES
    return {
        word: word.weight * math.sqrt(math.log(size / (count + 1), size)) for word, count in ranking.frequency.items()
    }


def _is_about(weights: dict[Word, float], frequency: dict[Word, int], candidate: Candidate, passage: Passage) -> bool:
    """The longer a prompt, the more words it shares with any passage by chance, so the more it has to share."""
    matched = {word: min(count, 1) for word, count in passage.counts.items()}
    total, evidence = sum(weights.values()), sum(weights[word] * share for word, share in matched.items())
    named = [word for word in candidate.named if word.weight > 0.5]
    shared = sum(word.weight * share for word, share in matched.items()) + NAMED_BONUS * len(named)
    if shared < MIN_SHARED:
        # One word is enough if it is nearly all of the prompt, and few notes hold it.
        telling = [word for word in matched if word.weight * matched[word] > 0.5 and frequency[word] <= FEW_NOTES]
        return bool(telling) and evidence >= MIN_COVERAGE_ALONE * total
    evidence += NAMED_BONUS * sum(weights[word] for word in named)
    evidence += sum(min(weights[first], weights[second]) for first, second in passage.pairs) / 2
    return evidence >= MIN_STRENGTH * math.sqrt(total)


def _hits(root: Path, chosen: Iterable[tuple[Candidate, Passage]]) -> Iterator[Hit]:
    """Text comes from the file itself. A note that has changed since it was judged safe to show is left out."""
    texts: dict[str, list[str]] = {}
    for each, passage in chosen:
        if each.path not in texts:
            note = read_note(root, each.path)
            texts[each.path] = passages(note) if note.sha256 == each.sha256 else []
        for text in texts[each.path][passage.number : passage.number + 1]:
            yield Hit(each.id, each.path, each.title, each.project, text, round(each.score, 3), each.sha256)
