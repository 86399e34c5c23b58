"""From a ranking to hits: all of them for a search, and only those worth injecting for a recall."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from touchjudge.vault import layout
from touchjudge.vault.index import Index
from touchjudge.vault.notes import read_note
from touchjudge.vault.passages import passages
from touchjudge.vault.ranking import MAX_QUERY_CHARS, Candidate, Passage, Ranking, Scope, rank
from touchjudge.vault.selection import Selection
from touchjudge.vault.terms import Word
from touchjudge.vault.words import fold

RECALLED_NOTES = 5
MIN_STRENGTH = 0.8
MIN_SHARED = 1.5
MIN_SHARE_OF_BEST = 0.5
MIN_COVERAGE_ALONE = 0.7
FEW_NOTES = 3
NAMED_BONUS = 0.75
# Rarity is reckoned as if the vault had this many more notes, so that it means something from the first one.
UNSEEN_NOTES = 20
OWN_PROJECT, OTHER_PROJECT = 1.25, 0.5
# Projects share the words of programming, so another one's note must share this many times as much with a prompt.
FOREIGN_DEMAND = 2.5
_PROJECT_FOLDER = re.compile(r"(?:^|/)[\W\d_]*projects?/([^/]+)/", re.IGNORECASE)


class Hit(Struct, frozen=True):
    """A note, and the passage of it that fits best. `path` is relative to the vault, and `sha256` is the file's."""

    id: str
    path: str
    title: str
    project: str
    text: str
    score: float
    sha256: str


def search(selection: Selection, query: str, limit: int, project: str | None = None) -> list[Hit]:
    scope = Scope(project, layout.projects(selection.root).shared_unscoped)
    ranking = Index(selection).read(lambda db: rank(db, query, scope, limit))
    return list(_hits(selection.root, ((each, each.passages[0]) for each in ranking.candidates[: max(0, limit)])))


def recall(
    selection: Selection, prompt: str, project: str | None = None, seconds: float | None = None, current: str = ""
) -> list[Hit]:
    """The best passage of each worthy note, then second passages. Raises IndexNotReadyError after `seconds`.

    `project` rules out the notes of other projects. `current` only makes it hard for them.
    """
    scope = Scope(project, layout.projects(selection.root).shared_unscoped, daily=False)
    ranking = Index(selection).read(lambda db: rank(db, prompt, scope, RECALLED_NOTES), seconds)
    weights, standing = _weights(ranking), {each.path: _standing(each, current, prompt) for each in ranking.candidates}
    ordered = sorted(ranking.candidates, key=lambda each: -each.score * standing[each.path])
    least = MIN_SHARE_OF_BEST * ordered[0].score * standing[ordered[0].path] if ordered else 0
    worthy = []
    for each in ordered[: 2 * RECALLED_NOTES]:
        foreign = standing[each.path] == OTHER_PROJECT
        fitting = [passage for passage in each.passages if _is_about(weights, ranking, each, passage, foreign)]
        if fitting and each.score * standing[each.path] >= least:
            worthy.append((each, fitting))
    chosen = ((each, fitting[at]) for at in (0, 1) for each, fitting in worthy[:RECALLED_NOTES] if at < len(fitting))
    return list(_hits(selection.root, chosen))


def _standing(note: Candidate, current: str, prompt: str) -> float:
    """What a note's score counts for, by its project. A prompt that names a project is about that one too."""
    folder = _PROJECT_FOLDER.search(note.path)
    owner = _spaced(note.project or (folder[1] if folder else ""))
    if not (current and owner.strip()):
        return 1
    named = owner.replace(" ", "") == _spaced(current).replace(" ", "") or owner in _spaced(prompt[:MAX_QUERY_CHARS])
    return OWN_PROJECT if named else OTHER_PROJECT


def _spaced(name: str) -> str:
    return re.sub(r"[\W_]+", " ", f" {fold(name)} ")


def _weights(ranking: Ranking) -> dict[Word, float]:
    """A word that no note holds weighs most: it is the best sign that the prompt is about something else."""
    size = ranking.notes + UNSEEN_NOTES
    return {
        word: word.weight * math.sqrt(math.log(size / (count + 1), size)) for word, count in ranking.frequency.items()
    }


def _is_about(
    weights: dict[Word, float], ranking: Ranking, candidate: Candidate, passage: Passage, foreign: bool
) -> bool:
    """The longer a prompt, the more words it shares with any passage by chance, so the more it has to share."""
    matched = {word: min(count, 1) for word, count in passage.counts.items()}
    total, evidence = sum(weights.values()), sum(weights[word] * share for word, share in matched.items())
    named = [word for word in candidate.named if word.weight > 0.5]
    shared = sum(word.weight * share for word, share in matched.items()) + NAMED_BONUS * len(named)
    demand, frequency = FOREIGN_DEMAND if foreign else 1, ranking.frequency
    if shared < MIN_SHARED * demand:
        # One word is enough if it is nearly all of the prompt, and few notes hold it.
        telling = [word for word in matched if word.weight * matched[word] > 0.5 and frequency[word] <= FEW_NOTES]
        return bool(telling) and not foreign and evidence >= MIN_COVERAGE_ALONE * total
    evidence += NAMED_BONUS * sum(weights[word] for word in named)
    evidence += sum(min(weights[first], weights[second]) for first, second in passage.pairs) / 2
    return evidence >= MIN_STRENGTH * demand * math.sqrt(total)


def _hits(root: Path, chosen: Iterable[tuple[Candidate, Passage]]) -> Iterator[Hit]:
    """Text comes from the file itself. A note that has changed since it was judged safe to show is left out."""
    texts: dict[str, list[str]] = {}
    for each, passage in chosen:
        if each.path not in texts:
            note = read_note(root, each.path)
            texts[each.path] = passages(note) if note.sha256 == each.sha256 else []
        for text in texts[each.path][passage.number : passage.number + 1]:
            yield Hit(each.id, each.path, each.title, each.project, text, round(each.score, 3), each.sha256)
