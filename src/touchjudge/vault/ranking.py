"""Ranking notes for a query: FTS5 picks candidates, and each is then scored whole and by its best passage."""

import heapq
import math
import sqlite3
from collections.abc import Iterable, Sequence
from itertools import pairwise

from msgspec import Struct

from touchjudge.vault.terms import Word, query_words

MAX_QUERY_CHARS = 2000
MAX_WORDS = 32
CANDIDATES = 24
# FTS5 scores every note that holds a word, so in a large vault only the rarer words pick candidates.
MAX_POSTINGS = 4000
PASSAGE_TERMS = 60
SCORED_PASSAGES = 30
K1, NOTE_B, PASSAGE_B = 1.0, 0.5, 0.3
PARTIAL, HEADING, PAIR, PASSAGE = 0.4, 1.5, 0.5, 1.2


class Scope(Struct, frozen=True):
    """Which notes count. With `unscoped`, those of no project join the ones of `project`."""

    project: str | None = None
    unscoped: bool = False
    daily: bool = True


class Passage(Struct, frozen=True):
    """`counts` says how often each query word occurs, and `pairs` which neighbours in the query are neighbours here."""

    number: int
    score: float
    counts: dict[Word, float]
    pairs: list[tuple[Word, Word]]


class Candidate(Struct, frozen=True):
    path: str
    sha256: str
    id: str
    title: str
    project: str
    named: list[Word]
    """The query's words that are in the note's title, file name, aliases or tags."""
    score: float
    passages: list[Passage]
    """The best first."""


class Ranking(Struct, frozen=True):
    """`frequency` is the number of notes that hold each word of the query, out of `notes`."""

    candidates: list[Candidate]
    frequency: dict[Word, int]
    notes: int


def rank(db: sqlite3.Connection, query: str, scope: Scope, limit: int) -> Ranking:
    words = query_words(query[:MAX_QUERY_CHARS])
    ((notes, mean_size),) = db.execute("SELECT notes, mean_size FROM summary")
    frequency = {word: _frequency(db, word) for word in dict.fromkeys(words)}
    idf = {word: math.log(1 + (notes + 0.5 - min(count, notes)) / (count + 0.5)) for word, count in frequency.items()}
    weights = {word: idf[word] * math.sqrt(word.weight) for word in idf if frequency[word]}
    weights = {word: weights[word] for word in sorted(weights, key=weights.__getitem__, reverse=True)[:MAX_WORDS]}
    pairs = [pair for pair in dict.fromkeys(pairwise(words)) if pair[0] in weights and pair[1] in weights]
    rows = _fetch(db, list(weights), frequency, scope, max(CANDIDATES, limit))
    scorer = _Scorer(weights, pairs, mean_size or 1)
    candidates = [scorer.candidate(*row) for row in rows]
    return Ranking(sorted(candidates, key=lambda each: (-each.score, each.path)), frequency, notes)


def _frequency(db: sqlite3.Connection, word: Word) -> int:
    exact = "SELECT doc FROM vocabulary WHERE term = ?"
    count = max((row[0] for term in word.spellings for row in db.execute(exact, (term,))), default=0)
    if count or not word.prefix:
        return int(count)
    partial = "SELECT coalesce(max(doc), 0) FROM vocabulary WHERE term >= ?1 AND term < ?1 || char(1114111)"
    return int(db.execute(partial, (word.prefix,)).fetchone()[0])


def _fetch(
    db: sqlite3.Connection, words: Sequence[Word], frequency: dict[Word, int], scope: Scope, limit: int
) -> list[tuple[str, ...]]:
    taken, postings = 0, 0
    while taken < len(words) and (taken < 2 or postings + frequency[words[taken]] <= MAX_POSTINGS):
        postings += frequency[words[taken]]
        taken += 1
    rows = _matching(db, words[:taken], scope, limit)
    return _matching(db, words, scope, limit) if len(rows) < limit and taken < len(words) else rows


def _matching(db: sqlite3.Connection, words: Sequence[Word], scope: Scope, limit: int) -> list[tuple[str, ...]]:
    if not words:
        return []
    phrases = [f'"{term}"' for word in words for term in word.spellings]
    phrases += [f'"{word.prefix}"*' for word in words if word.prefix]
    query = """
        WITH best AS MATERIALIZED (
            SELECT number, path, sha256, id, title, project FROM terms CROSS JOIN notes ON number = terms.rowid
            WHERE terms MATCH ?1 AND hidden = '' AND (?4 OR path NOT LIKE 'daily/%')
                AND (?2 IS NULL OR project = ?2 COLLATE NOCASE OR (?3 AND project = ''))
            ORDER BY bm25(terms, 2, 1) LIMIT ?5
        )
        SELECT path, sha256, id, title, project, heading, body FROM best CROSS JOIN terms ON terms.rowid = number
    """
    return db.execute(query, (" OR ".join(phrases), scope.project, scope.unscoped, scope.daily, limit)).fetchall()


class _Scorer:
    """BM25 by counting substrings, which is far quicker in Python than splitting each note into words."""

    def __init__(self, weights: dict[Word, float], pairs: list[tuple[Word, Word]], mean_size: float) -> None:
        self.weights, self.mean_size = weights, mean_size
        self.pairs = {pair: f" {pair[0].spellings[0]} {pair[1].spellings[0]} " for pair in pairs}
        self.needles = {word: [f" {term} " for term in word.spellings] for word in weights}

    def candidate(
        self, path: str, sha256: str, id: str, title: str, project: str, heading: str, body: str
    ) -> Candidate:
        named, whole = self._counts(heading, self.weights), self._counts(body, self.weights)
        pairs = [pair for pair, needle in self.pairs.items() if needle in body or needle in heading]
        scored = []
        for number, terms in self._shortlist(body.split("\n"), list(whole)):
            counts = _joined(self._counts(terms, whole), named)
            near = [pair for pair in pairs if self.pairs[pair] in terms or self.pairs[pair] in heading]
            score = self._bm25(counts, terms.count(" ") / PASSAGE_TERMS, PASSAGE_B)
            score += PAIR * sum(min(self.weights[first], self.weights[second]) for first, second in near)
            scored.append(Passage(number, score, counts, near))
        scored.sort(key=lambda passage: -passage.score)
        score = self._bm25(_joined(whole, named), body.count(" ") / self.mean_size, NOTE_B) + PASSAGE * scored[0].score
        exact = [word for word, count in named.items() if count >= 1]
        return Candidate(path, sha256, id, title, project, exact, score, scored[:3])

    def _shortlist(self, passages: list[str], words: list[Word]) -> list[tuple[int, str]]:
        """Of a long note, the passages that hold most of the rarest words."""
        if len(passages) <= SCORED_PASSAGES:
            return list(enumerate(passages))
        promise = [0.0] * len(passages)
        for word in words[:8]:
            for needle in [*self.needles[word], *([f" {word.prefix}"] if word.prefix else [])]:
                for number in [number for number, terms in enumerate(passages) if needle in terms]:
                    promise[number] += self.weights[word]
        best = heapq.nlargest(SCORED_PASSAGES, range(len(passages)), key=promise.__getitem__)
        return [(number, passages[number]) for number in best]

    def _counts(self, terms: str, words: Iterable[Word]) -> dict[Word, float]:
        counts: dict[Word, float] = {}
        for word in words:
            if count := max(map(terms.count, self.needles[word])):
                counts[word] = count
            elif word.prefix and f" {word.prefix}" in terms:
                counts[word] = PARTIAL
        return counts

    def _bm25(self, counts: dict[Word, float], length: float, b: float) -> float:
        damping = K1 * (1 - b + b * length)
        return sum(self.weights[word] * count * (K1 + 1) / (count + damping) for word, count in counts.items())


def _joined(counts: dict[Word, float], named: dict[Word, float]) -> dict[Word, float]:
    return counts | {word: counts.get(word, 0) + HEADING * min(count, 1) for word, count in named.items()}
