"""Folding text so that case and accents do not matter, and the lists of words that say little."""

import re
import unicodedata
from functools import cache
from pathlib import Path

from msgspec import Struct

from touchjudge.files import read_toml, validate

_ACCENTS = re.compile("[\u0300-\u036f]")
# Scripts that put no space between words.
HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
KANA = "\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff"
UNSPACED = f"{HAN}{KANA}\u0e00-\u0eff\uac00-\ud7af"


class _Lists(Struct, frozen=True, forbid_unknown_fields=True):
    stop: str
    turkish: str
    other_stop: str
    han_stop: str
    common: str
    irregular: str


class Lexicon(Struct, frozen=True):
    stop: frozenset[str]
    turkish: frozenset[str]
    han_stop: re.Pattern[str]
    common: frozenset[str]
    base_forms: dict[str, str]


@cache
def lexicon() -> Lexicon:
    path = Path(__file__).with_suffix(".toml")
    lists = validate(read_toml(path), _Lists, path)
    families = [family.split("/") for family in lists.irregular.split()]
    return Lexicon(
        stop=frozenset(f"{lists.stop} {lists.turkish} {lists.other_stop}".split()),
        turkish=frozenset(lists.turkish.split()),
        han_stop=re.compile("|".join(lists.han_stop.split())),
        common=frozenset(lists.common.split()),
        base_forms={form: base for base, *forms in families for form in forms},
    )


def fold(text: str) -> str:
    """In lower case and without accents. All four Turkish i's become one."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).replace("ı", "i")
