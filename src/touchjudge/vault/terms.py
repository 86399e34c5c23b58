"""Turning text into index terms. SQLite's own tokenizers miss Turkish, Chinese, Japanese and camelCase."""

import re
import unicodedata
from functools import cache, lru_cache
from importlib import import_module

from msgspec import Struct

from touchjudge.vault.words import HAN, UNSPACED, fold, lexicon

# Opens a second spelling of a word, which can match but adds nothing to a passage's length.
EXTRA = "§"
PREFIX_LETTERS = 5
MAX_WORD = 60

# The range holds the vowel signs of the Indic scripts, which `\w` leaves out.
_WORD = re.compile(rf"[{UNSPACED}]+|(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_ONE_SCRIPT = re.compile(rf"[{HAN}]+|[\u3041-\u309f]+|[\u30a1-\u30ff]+|[^{HAN}\u3041-\u30ff]+")
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_TURKISH_SIGN = re.compile(r"[ıİğĞşŞçÇöÖüÜ]|(?:l[ae]r(?:i|in|d[ae]n?)|[iu]yor|m[ae]k)\b| ve ")
_TURKISH_SUFFIX = re.compile(
    r"(?:(?<=..)l[ae]r|(?<=...)(?:n?[dt][ae]n?|n?[iu]n|[iu]?[mn][iu]z|[iu]m|y?l[ae]|[dt][iu][rkm]?|ki|m[ae]k|m[iu]s"
    r"|[iu]?yor|y?[ae]c[ae][kg]|(?<=[aeiou])[nsy][aeiu]|[aeiu]))$"
)
_DEVOICED = {"b": "p", "d": "t", "g": "k"}


class Word(Struct, frozen=True):
    """A word of a query. Any of its `spellings` is a match, and a term that opens with `prefix` is a partial one."""

    spellings: tuple[str, ...]
    prefix: str = ""
    weight: float = 1
    """How much it says about a topic, whatever the vault holds."""


def index_terms(text: str) -> str:
    """The text's terms in order, then their second spellings, with a space on both sides of each."""
    words = _words(text)
    terms = [term for word in words for term in _terms(word)]
    extras = [EXTRA + _turkish_root(fold(word)) for word in words if _terms(word)] if _is_turkish(text, words) else []
    if not text.isascii():
        extras += [EXTRA + character for character in _UNSPACED.findall(text)]
    return " ".join(["", *terms, *extras, ""])


def query_words(text: str) -> list[Word]:
    """In order, with repeats. Only letters and digits are kept, so nothing in a query is an operator."""
    words = _words(text)
    turkish = _is_turkish(text, words)
    found = []
    for word in words:
        for term in _terms(word):
            if _UNSPACED.match(term):
                # Pairs overlap, so one word gives several, and those in hiragana are mostly grammar.
                weight = 0.1 if "\u3041" <= term[0] <= "\u309f" else 0.7
                found.append(Word((EXTRA + term,), weight=weight / 2) if len(term) == 1 else Word((term,), "", weight))
                continue
            root = _turkish_root(fold(word) if len(_terms(word)) == 1 else term)
            spellings = (term, EXTRA + root, *([root] if turkish and root != term else []))
            plain = term in _common_terms() or (turkish and root in _common_roots()) or len(term) == 1
            prefix = term[:PREFIX_LETTERS] if len(term) >= PREFIX_LETTERS and term.isalpha() else ""
            found.append(Word(spellings, prefix, 0.3 if plain or (term.isdigit() and len(term) < 3) else 1))
    return found


def _words(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text)
    return _WORD.findall(lexicon().han_stop.sub(" ", unicodedata.normalize("NFKC", text)))


def _is_turkish(text: str, words: list[str]) -> bool:
    composed = unicodedata.normalize("NFC", text)
    return _TURKISH_SIGN.search(composed) is not None or not lexicon().turkish.isdisjoint(words)


@lru_cache(maxsize=50_000)
def _terms(word: str) -> tuple[str, ...]:
    if _UNSPACED.match(word):
        return tuple(run[at : at + 2] for run in _ONE_SCRIPT.findall(word) for at in range(max(1, len(run) - 1)))
    if len(word) > MAX_WORD:
        return ()
    parts = _HUMP.split(word)
    folded = [fold(part) for part in ([word, *parts] if len(parts) > 1 else parts)]
    return tuple(_stem(part) for part in folded if part.isalnum() or not part.isascii() if part not in lexicon().stop)


def _stem(word: str) -> str:
    if word.isascii():
        return _snowball("english", lexicon().base_forms.get(word, word))
    return _snowball("russian", word) if "а" <= word[0] <= "я" else word


def _snowball(language: str, word: str) -> str:
    # A stemmer keeps its word in itself, so threads cannot share one.
    stemmer = getattr(import_module(f"snowballstemmer.{language}_stemmer"), f"{language.title()}Stemmer")()
    return str(stemmer.stemWord(word))


@lru_cache(maxsize=50_000)
def _turkish_root(word: str) -> str:
    """Snowball needs vowel harmony, which is lost when people type `kararlari` for `kararları`."""
    while suffix := _TURKISH_SUFFIX.search(word):
        word = word[: suffix.start()]
    word = word[:6]
    return word[:-1] + _DEVOICED.get(word[-1:], word[-1:])


@cache
def _common_terms() -> frozenset[str]:
    return frozenset(map(_stem, lexicon().common))


@cache
def _common_roots() -> frozenset[str]:
    return frozenset(map(_turkish_root, lexicon().common))
