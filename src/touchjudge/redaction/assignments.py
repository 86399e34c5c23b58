"""Values that are secret because of the name that they are given. Code that only fetches one stays readable."""

import re
import string
from functools import lru_cache

Span = tuple[int, int]

NAME_CUES = ("secret", "token", "pass", "credential", "key", "pwd", "_auth")
_SHORTEST = 4
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"

_SECRET_NAME = re.compile(
    r"(?i:secret(?!ar)|token(?!i[sz])|passw(?:or)?d|passphrase|credential|[a-z0-9][_.-](?:pass|pwd)$"
    r"|(?:api|private|access|account|signing|encryption|master|subscription)[_ .-]?key)"
    r"|[A-Z0-9]_KEY$|[a-z](?:Pass|Pwd)$|^(?:_auth|Pwd|-storepass|-keypass)$"
)
# A key of a table or a cache, and a pass of a test or a compiler.
_PLAIN_NAME = re.compile(
    r"(?i)(?:^|[_.-])(?:(?:sort|primary|foreign|partition|cache|public|range|routing|lookup|group|row)_key"
    r"|(?:first|second|last|next|one|two|single|multi|render|all|tests?|checks?|num|should|must|will|to|by)[_.-]?pass)$"
)
# Words after which a name and its value stand apart: `ENV NAME value`, `aws configure set name value`.
_SETS = re.compile(r"(?:\b(?:ENV|setenv|setx|set(?: -\w{1,4})?)[ \t]+|\bset \S{1,60}[.:])\Z")
_ASSIGNS = re.compile(
    r"""([\w.-]{0,60}+)(?:
        (?:\\{0,3}["'])?[\]*`]{0,2}[ \t]{0,40}
        (?::[ ]?&?[A-Za-z]{3,12}(?:\[\w{1,12}\]|[ ]\|[ ]None)?[ ](?==[ ]))?  # a type annotation
        (?P<sign>:=|=>|\?=|=(?!=)|:(?!:|\d{1,6}[:)]))(?:\*\*[ ])?[ \t]{0,40}(?:[\[(]?\s{0,40}(?=\\{0,3}["']))?
      | (?:\\?["'])?[,\s]\s{0,40}(?:\\?["'])?[Vv]alue(?:\\?["'])?[:=][ ]?  # a name and a value, as two fields
      | \\?["'],[ ]{0,4}(?P<default>(?:default(?:_value)?=)?)(?=\\?["'])  # getenv("NAME", "value")
      | (?:["'][\])])?[ ](?:\|\||\?\?|\?:|or)[ ](?=["'])  # env.NAME || "value"
      | (?P<tag>>)(?=[^\s<]{4,280}</)
      | (?P<flag>[ \t]{1,8}+)(?!-)
    )""",
    re.VERBOSE,
)
_QUOTE = re.compile(r"""[brf]?(\\{0,3}(?:\"\"\"|["']))""")
_BARE = re.compile(r"\S+")
_FETCHES = re.compile(r"""(?i)(?:env\w{0,20}|get|fetch|setdefault|config|Property)\(\\?["'][\w.]{0,40}\Z""")
_BLOCK = re.compile(r"[|>][-+0-9]{0,2}[ \t]*\n(?:[ \t]*\n)*([ \t]+)(\S[^\n]*(?:\n+\1[^\n]*)*)")
# "Password: must be rotated" says something about a password.
_SENTENCE = re.compile(
    r"(?i)(?:must|should|shall|will|needs?|is|are|was|see|ask|use|stored|kept|rotated?|expires?|same|the|in|at|not?)"
    r" \w"
)
_WORDS_TO_LINE_END = re.compile(r"(?: [\w-]{1,30}){1,8}$", re.MULTILINE)
_ENDS = r"""(?=[\s,;)}\]"'`\\]|$)"""
_STAND_IN = re.compile(
    rf"\[(?:redacted|withheld|\.\.\.)|\$[({{]|\{{\{{|(?:\$[A-Za-z_]+|<[\w -]{{1,40}}>|\{{\w{{1,40}}\}}|\*+){_ENDS}"
)
_KEYWORD = re.compile(
    rf"(?i:none|null|nil|true|false|undefined|str(?:ing)?|bytes|bool(?:ean)?|number|float|optional|required){_ENDS}"
)
_NEXT_LABEL = re.compile(r"[A-Za-z_-]{1,60}:\s")
_CODE = re.compile(
    r"(?:await|new|async|function|lambda|yield) |func\(|\(\w{1,40}(?:[:,] |\) ?=>)|&[A-Za-z.]{3,60}\{"
    r"|[A-Za-z_]{2,40}(?:(?:\??\.|::|->)[A-Za-z_]\w{0,40}){0,6}"
    r"""(?:\((?:[)"'{]|$|[\w.]{1,60}(?:[=(\[]|, |\)(?![^\s,;.)])))"""
    r"""|\[(?:["']|[\w.]{1,40}\](?![^\s,;.)]))|<[A-Z]\w{0,40}>)"""
    r"|(?:self|this|process|os|config|settings|args|opts|options|req|request|env|ctx|props|data|secrets|var)\.[A-Za-z_]"
    r"""|[\[({](?:[\s\])}"'\\]|$)""",
    re.MULTILINE,
)
# "Token" is also a unit of text and a term in parsing.
_COUNT_OR_WORD = re.compile(rf"(?:\d[\d_,.]{{0,9}}[kKmM]?|[A-Za-z]{{1,9}}\.?){_ENDS}")


@lru_cache(maxsize=1024)
def names_secret(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None and not _PLAIN_NAME.search(name)


def is_secret_value(value: str) -> bool:
    return len(value) >= _SHORTEST and not _STAND_IN.match(value)


def assigned_value(text: str, cue: int) -> Span | None:
    """The secret value after the name that holds the offset `cue`, if there is one."""
    found = _ASSIGNS.match(text, cue)
    if found is None:
        return None
    before = text[max(0, cue - 60) : cue]
    lead = before.rstrip(_NAME_CHARACTERS)
    name, start = before[len(lead) :] + found[1], found.end()
    short_for_one = name == "pass" and found["sign"] and _QUOTE.match(text, start)
    if not (names_secret(name) or short_for_one or (name.lower() == "key" and names_secret(lead[-8:] + name))):
        return None
    if found["flag"] and not (_is_option(name) or (_SETS.search(lead) and not (name.isalpha() and name.islower()))):
        return None
    if found["default"] is not None and not _FETCHES.search(lead):
        return None
    if found["sign"] == ":" and (block := _BLOCK.match(text, start)):
        return block.span(2)
    if found["tag"]:
        value = text[start : text.index("</", start)]
        return None if _is_count_or_word(value, name) or not is_secret_value(value) else (start, start + len(value))
    if quoted := _QUOTE.match(text, start):
        return _quoted(text, quoted.end(), quoted[1])
    in_environment = found["sign"] == "=" and name.isupper() and start == found.end(1) + 1
    return _bare(text, start, name, in_environment, in_yaml=found["sign"] == ":")


def _is_option(name: str) -> bool:
    return name.startswith("-") and _SECRET_NAME.search(name[-11:]) is not None and not re.search("[^s]s$", name)


def _quoted(text: str, start: int, mark: str) -> Span | None:
    if _STAND_IN.match(text, start, start + 60):
        return None
    inside = rf"(?:(?!{re.escape(mark)})(?:\\.|.))*+" if mark in "\"'" else rf"(?:(?!(?<!\\){re.escape(mark)}).)*+"
    found = re.compile(inside).match(text, start)
    return found.span() if found and found.end() - start >= _SHORTEST else None


def _bare(text: str, start: int, name: str, in_environment: bool, *, in_yaml: bool) -> Span | None:
    glance = text[start : start + 200]
    if not glance[:1].strip() or _STAND_IN.match(glance) or _KEYWORD.match(glance) or _NEXT_LABEL.match(glance):
        return None
    if _is_count_or_word(glance, name) and not (in_environment and glance[0].isalpha()):
        return None
    if not in_environment and (_CODE.match(glance) or _is_same_name(glance, name) or _SENTENCE.match(glance)):
        return None
    word = _BARE.match(text, start)
    end = start + len(word[0].rstrip("\"'`,;)}]\\")) if word else start
    if in_yaml and "pass" in name.lower() and (phrase := _WORDS_TO_LINE_END.match(text, end)):
        end = phrase.end()
    return (start, end) if end - start >= _SHORTEST else None


def _is_count_or_word(value: str, name: str) -> bool:
    about_tokens = "token" in name.lower() and not names_secret(name.lower().replace("token", ""))
    return about_tokens and _COUNT_OR_WORD.match(value) is not None


def _is_same_name(glance: str, name: str) -> bool:
    """As in `password=password`, or `apiKey: account.api_key`."""
    path = re.match(rf"(?:[A-Za-z_]{{1,40}}\.)*([A-Za-z_]{{1,60}}){_ENDS}", glance)
    return path is not None and path[1].replace("_", "").lower() == name.replace("_", "").lower()
