"""Undoing the disguises that text can wear, so that one model reads them all."""

import base64
import html
import re
import string
import unicodedata

_TAGS = re.compile("[\U000e0020-\U000e007e]+")
_UNSEEN = re.compile("[\u00ad\u0300-\u036f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]+")
_MIXED_SCRIPT = re.compile("[a-z][\u0370-\u052f]|[\u0370-\u052f][a-z]")
_LOOKALIKES = str.maketrans("аеорсухіѕјԁкмтнвαεορτυικν", "aeopcyxisjdkmthbaeoptuikv")
_LEET_WORD = re.compile(r"\b(?=[a-z013457]*[a-z][013457]+[a-z]|[1345][a-z]+\b|a1\b)[a-z013457]{2,14}\b")
_LEET = str.maketrans("013457", "oieast")
_SPACED = re.compile(r"(?<![\w.-])[A-Za-z]([ .*-])(?:[A-Za-z]\1){1,30}[A-Za-z](?!\w)|\bA I\b")
# Line numbers, a search hit's path, diff signs, and comment and list markers.
_MARGIN = re.compile(r"^[ \t]*(?:(?:[\w./-]{1,200}[:-])?\d{1,7}[:→\t|-])?(?:[ \t#*>;+%-]|//|/\*)*", re.MULTILINE)
_LABEL = re.compile(r'(?<![^"<@/|])\w{3,40}(?=["|>:])')
_BASE64, _LONGEST_RUN = string.ascii_letters + string.digits + "+/", 2000
_DIGIT_BY_LETTER = re.compile(r"[013457](?:[a-z]|(?<=[a-z].))")


def fold_letters(text: str) -> str:
    """Lower case, without accents, invisible characters, width variants or letters borrowed from another script."""
    if text.isascii():
        return text.lower()
    text = _TAGS.sub(lambda tags: "\n" + "".join(chr(ord(tag) - 0xE0000) for tag in tags[0]) + "\n", text)
    text = unicodedata.normalize("NFC", _UNSEEN.sub("", unicodedata.normalize("NFKD", text))).lower()
    text = text.replace("ı", "i").replace("’", "'")
    return text.translate(_LOOKALIKES) if _MIXED_SCRIPT.search(text) else text


def decoded(text: str, at: int) -> tuple[int, int, str]:
    """The start, end and plain text of the run of Base64 at the offset. The text is empty if it holds no words."""
    start = max(0, at - _LONGEST_RUN) + len(text[max(0, at - _LONGEST_RUN) : at].rstrip(_BASE64))
    run = text[start : at + _LONGEST_RUN]
    run = run[: len(run) - len(run.lstrip(_BASE64))]
    plain = base64.b64decode(run[: len(run) // 4 * 4])
    return start, start + len(run), plain.decode() if plain.isascii() and plain.count(b" ") > 3 else ""


def fold(sentence: str) -> str:
    """Running text in lower case, without the margins of the lines that it was wrapped over."""
    text = sentence.replace("\\n", "\n").replace("\\t", " ")
    text = html.unescape(_MARGIN.sub("", text) if "\n" in text else text)
    text = fold_letters(_SPACED.sub(lambda letters: letters[0][::2], text))
    if _DIGIT_BY_LETTER.search(text):
        text = _LEET_WORD.sub(lambda word: word[0].translate(_LEET), text)
    return _LABEL.sub(lambda name: name[0].replace("_", " "), text) if "_" in text else text
