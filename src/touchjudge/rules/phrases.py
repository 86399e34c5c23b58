"""Reading the things that a sentence names. A phrase that is not understood whole gives nothing."""

import re
from collections.abc import Callable

from touchjudge.rules.vocabulary import look_up, vocabulary

_ITEM = re.compile(r"""`[^`]*`|"[^"]*"|(?<!\w)'[^']*'|\{[^}]*\}|\([^)]*\)|(,? (?:and/or|and|or|nor|&) |, )""", re.I)
_DETERMINERS = re.compile(r"(?:(?:the|any|all|an?|of|my|our|your|existing|current|these|those|other) )*", re.I)
_INSIDE = re.compile(
    r"(?:(?P<kind>.{1,40}?) (?:that (?:is|are) |located )?)??(?:in|under|inside|within|below|beneath|from"
    r"|matching)(?: of)? (?P<place>.+)",
    re.I,
)
_PLACE_NOUN = r"(?:(?:sub)?(?:director(?:y|ies)|folders?|dirs?|tree)|package|module|crate)"
_FOLDER = re.compile(rf"(\S+) {_PLACE_NOUN}|{_PLACE_NOUN} (\S+)", re.I)
_FILE = re.compile(
    r"(?:(?:files?|contents? of|generated(?: files?)?) )?(\S+|`[^`]+`|\"[^\"]+\")(?: (files?|script))?", re.I
)
_ENDING = re.compile(r"files? (?:ending (?:in|with)|with (?:the )?extension) \W?\*?([\w.]+)\W?", re.I)
_NAMED = re.compile(r"[\w -]{1,60} \(([^()]+)\)")
_PATH = re.compile(r"[\w@~.*?/\\{},\[\]$+-]+")
_BRACES = re.compile(r"\{([^{}]*)\}")
_COMMAND_NOUN = re.compile(r"^(?:commands?|flag|option) | (?:commands?|cli|operations?|flag|option|script|tool)$", re.I)
_CALL_NOUN = re.compile(
    r"^(?:calls? to|uses? of|function|method) | (?:calls?|statements?|functions?|methods?|macros?|keyword|blocks?"
    r"|comments?|directives?|annotations?|types?|casts?)$",
    re.I,
)
_LIBRARY_NOUN = re.compile(r" (?:library|package|module|crate|gem)$", re.I)
_ENGLISH = frozenset(
    "the a an to in on for with without that which if when it this until before after against from by at as of "
    "anything any is are yourself directly unless while".split()
)


def listed(phrase: str, read: Callable[[str], tuple[str, ...]]) -> tuple[str, ...]:
    """Everything that a list such as "a, b or c" names, or nothing if one item is not understood."""
    found = [read(item) for item in items(phrase)]
    return tuple(name for names in found for name in names) if all(found) else ()


def items(phrase: str) -> list[str]:
    parts, start = [], 0
    for match in _ITEM.finditer(phrase):
        if match[1]:
            parts.append(phrase[start : match.start()])
            start = match.end()
    return [part.strip() for part in (*parts, phrase[start:])]


def paths(item: str) -> tuple[str, ...]:
    item = _bare(item)
    known = vocabulary()
    if kind := look_up(known.files, item):
        return kind
    if named := _NAMED.fullmatch(item):
        return listed(named[1], _literal_path)
    if ending := _ENDING.fullmatch(item):
        return (f"*{ending[1]}",)
    if folder := _FOLDER.fullmatch(item):
        name = _unquoted(folder[1] or folder[2]).rstrip("/")
        return (f"{name}/",) if _PATH.fullmatch(name) and name.lower() not in (*_ENGLISH, "current", "project") else ()
    if (inside := _INSIDE.fullmatch(item)) and len(item) < 200:
        return _within(inside["kind"] or "files", paths(inside["place"]))
    return _literal_path(item)


def _within(kind: str, places: tuple[str, ...]) -> tuple[str, ...]:
    kinds = paths(kind)
    if kinds and all(each.startswith("*.") for each in kinds):
        return tuple(f"{place.rstrip('/')}/**/{each}" for place in places for each in kinds)
    if kinds in ((":test",), (":docs",)):
        # "The tests in src/" are only a part of it, which no single pattern names.
        return places if all(re.search(r":test|:docs|\b(?:tests?|specs?|docs?|e2e)\b", each) for each in places) else ()
    whole = {":any", ":code"}.intersection(kinds) or kind.lower() in ("generated files", "generated code", "stuff")
    return places if whole else ()


def _literal_path(item: str) -> tuple[str, ...]:
    file = _FILE.fullmatch(item)
    if not file:
        return ()
    name = _unquoted(file[1]).replace("\\", "/").removeprefix("@")
    quoted = file[1][0] in "`\"'"
    if not _PATH.fullmatch(name.replace(" ", "") if quoted and re.search(r"/|\.\w+$", name) else name):
        return ()
    if file[2] == "files" and re.fullmatch(r"\.\w+", name) and name != ".env":
        return (f"*{name}",)
    if re.search(r"[/*]|\.[A-Za-z]|^[A-Z]\w*file$|^[A-Z]{6,}$", name) or name in vocabulary().folders.split():
        braces = _BRACES.search(name)
        return tuple(name.replace(braces[0], each) for each in braces[1].split(",")) if braces else (name,)
    return (name,) if quoted and (file[2] == "file" or name.lower() in ("tests", "test", "docs", "spec")) else ()


def command(item: str, *, sure: bool = False) -> tuple[str, ...]:
    """`sure` is for a sentence whose verb says that a command is meant."""
    item = _bare(item)
    plain = _COMMAND_NOUN.sub("", item)
    line = _unquoted(plain)
    words = line.split()
    if not words or not re.fullmatch(r"[\w./-]+", words[0]):
        return ()
    known = words[0].lower() in vocabulary().programs.split()
    if known:
        line = " ".join((words[0].lower(), *words[1:]))
    if line != plain and plain[0] in "`\"'":
        return (line,) if sure or known or plain != item or words[0].startswith(("-", "./")) else ()
    if _ENGLISH.intersection(words) or re.search("[`\"']", line) or sum(word.isalpha() for word in words) > 4:
        return ()
    return (line,) if known or line.startswith(("--", "./")) or (sure and re.search(r"\.\w+$|/", words[0])) else ()


def call(item: str, *, sure: bool = False) -> tuple[str, ...]:
    item = _bare(item)
    plain = _CALL_NOUN.sub("", item)
    code = _unquoted(plain)
    shaped = re.fullmatch(r"[.@#$]?[\w$]+(?:(?:\.|::|-|_)\w+)*!?(?:\([\w.…, ]*\))?|\w+=\w+|# ?\w+(?:: ?\w+)?", code)
    if plain[:1] == plain[-1:] == "`" and plain.count("`") == 2 and code.strip():
        return (code,)
    marked = re.search(r"[.@#(!=_]|::|[a-z][A-Z]|^(?:TODO|FIXME)$|^\w+-(?:disable|ignore)", code)
    known = code in vocabulary().calls.split() or (code == "any" and plain != item)
    return (code,) if shaped and (marked or known or (sure and code.lower() not in _ENGLISH)) else ()


def library(item: str, *, sure: bool = False) -> tuple[str, ...]:
    item = _bare(item)
    plain = _LIBRARY_NOUN.sub("", item)
    name = _unquoted(plain)
    known = name.lower() in vocabulary().libraries.split()
    named = known or (sure and name.lower() not in _ENGLISH) or (plain != item and name not in ("standard", "new"))
    return (name.lower() if known else name,) if named and re.fullmatch(r"@?\w[\w./-]*", name) else ()


def _bare(item: str) -> str:
    determiners = _DETERMINERS.match(item)
    rest = item[determiners.end() :] if determiners else item
    return f"any {rest}" if rest in ("type", "types") and "any" in item else rest


def _unquoted(text: str) -> str:
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] and text[0] in "`\"'" else text
