"""What an instruction file says must be run or changed, and by when."""

import re
from collections.abc import Iterator

from touchjudge.config.tables.rules import Deadline, Required
from touchjudge.ledger import shell
from touchjudge.rules.reading.markdown import Statement
from touchjudge.rules.reading.spans import SPAN, Sentence, kind_of_files

_BEFORE = (
    r"(?:before|prior to) (?:(?:you|each|every|any|an?|the|your|making|creating|opening|submitting|raising"
    r"|sending|git) )*"
)
_DEADLINES: dict[Deadline, str] = {
    "commit": rf"{_BEFORE}commit|pre-?commit (?:check(?:s|list)|steps|requirements|workflow|validation)",
    "push": rf"{_BEFORE}push|pre-?push (?:check|steps)",
    "pull-request": rf"{_BEFORE}(?:prs?\b|pull request|submi)|(?:pre-)?(?:pr|pull request) checklist",
    "finish": (
        rf"{_BEFORE}(?:(?:\w+ ){{1,2}}or )?(?:finish|hand(?:ing)?[ -]?(?:off|over|back)|complet|ending|wrapping"
        r"|concluding|returning|yielding|(?:mark|declar|consider|call|claim|report|say)\w* [\w' ]{0,30}"
        r"(?:done|complete|finished|ready))|(?:when|once|after) (?:you(?:'re| are| have|'ve)? )?(?:done|finish|complet)"
        r"|definition of done|at the end of (?:\w+ )?(?:task|turn)"
    ),
}
_CHANGING = r"(?:chang|modif|edit|updat|touch|add|remov|writ|mak)(?:e|es|ed|s|y|ied|ing|ying|ting)?"
_TOPIC = (
    r"(?P<topic>(?:(?!\b(?:run|you|always|then|before|must|also|please|ensure|make sure"
    r"|regenerate)\b)[^:;?→—]){1,200}?)"
)
_END = (
    r"(?=,? (?:run|you|always|then|before|must|also|please|ensure|make sure|regenerate|update|and (?:fix|commit)|to"
    r"|so)\b|[:;?→—]|\.?$)"
)
_TRIGGERS = (
    rf"^(?:(?:edited|touched|changed|modified|changes (?:to|in|under)) {_TOPIC}[?:]"
    rf"|(?P<label>[^:]{{1,100}}) changes?:)",
    r"\b(?:after|following|on(?= every| any)|for(?= every| any| all)) (?:making )?(?:(?:any|every|each|all|a) "
    rf")?(?:{_TOPIC} )??(?:changes?|edits?|modifications?)\b(?! (?:to|in|under)\b)",
    rf"\b(?:after|when(?:ever)?|if|any|every) (?:you(?:'ve| have)? |making |any )*{_CHANGING}(?: "
    rf"or {_CHANGING})?(?: changes)?(?: to| in| under)? {_TOPIC}{_END}",
    rf"\b(?:after|when(?:ever)?|if) {_TOPIC} (?:is |are |has |have )?(?:changes?|changed|modified|updated)\b",
)
_IS_CONDITION = re.compile(
    r"(?i)^\W*(?:if|when|for|to|or|optional\w*|alternatively)\b|\b(?:only|can|may|optional\w*)\b"
)
_SOME = re.compile(rf"(?i)\b(?:targeted|focused|relevant|affected|specific|optionally) {SPAN}")
_IS_OPTIONAL = re.compile(
    r"(?i)\b(?:if|when|whenever|only|optional\w*|unless|may|can|could|consider|prefer\w*|relevant|appropriate|affected"
    r"|needed|necessary|applicable|practical|possible|e\.g|example|alternative\w*|or combined|automatically|no need|tip"
    r"|after|during|targeted|specific|single|individual|significant|substantial|major|large|non-trivial"
    r"|release)\b|^or\b"
)
_ORDERS = re.compile(
    r"(?i)\b(?:run|rerun|re-run|execute|ensure|make sure|must|always|verify|use|test|check|format|lint"
    r"|pass(?:es)?|regenerate|required?)\b|^\W*§\d+\b(?! (?:is|are|gets?) )|: *§"
)
_PURPOSE = re.compile(
    r"(?i)(?:(?:run|the|all|and|code|format\w*|lint\w*|tests?|testing|type\w*|check\w*|build|unit|quality|verify"
    r"|fix|auto-fix|full|suite|static|analysis|validat\w*|before \w+|important|critical|always|required)\W*)*"
)
_SETS_UP = re.compile(
    r"(?:cd|export|git|gh|echo|cat|source|open|brew|docker)\b|\S+ (?:run )?(?:install|ci|sync|i|add|dev|start"
    r"|watch|\S*restart|docker\S*)(?: |$)"
)
_READS = {"cargo": ("*.rs",), "go": ("*.go",), "gofmt": ("*.go",), "golangci-lint": ("*.go",), "swift": ("*.swift",)}
_READS |= dict.fromkeys(("ruff", "mypy", "pytest", "black", "pyright"), ("*.py",))
_TOPICS = {
    r"dependenc|packages?$": ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "Gemfile"),
    r"^(?:docs?|documentation)(?:-only)?$": ("*.md", "*.mdx", "*.rst"),
    r"^(?:(?:the|db|database|graphql|prisma) )*schemas?$": (
        "*.prisma",
        "*.graphql*",
        "*.gql",
        "*schema*.sql",
        "schema.ts",
        "schema/*.ts",
    ),
    r"\bproto(?:buf)?s?\b": ("*.proto",),
}
_KINDS = {":test": "tests|(?:full )?test suite", ":lint": "lint(?:ers?|ing)?", ":typecheck": "type ?check(?:s|er|ing)?"}
_NO_TOPIC = frozenset(
    "api app the any a an or and code files file source new existing your changes logic of in its all markdown".split()
)


def required(statement: Statement, sentence: Sentence, text: str) -> tuple[list[Required], int]:
    """The rules, and the line of the sentence that demands them. `text` is the sentence without its prohibitions."""
    text = _SOME.sub("", text)
    first, _, second = text.partition("; ")
    if second and not _timing(sentence, second):
        text = first
    own = _timing(sentence, text)
    if own and not own[1] and re.match(r"(?i)for [^,]+,", own[2]):
        return [], statement.line
    lead = Sentence(statement.lead, sentence.file)
    is_listed = statement.kind in ("item", "command") and not statement.before
    timing, line = own, statement.line
    if is_listed and not (own and own[0] != "finish"):
        inherited = _timing(lead, lead.text)
        if not inherited and statement.opens and not _IS_CONDITION.search(lead.text):
            inherited = _timing(heading := Sentence(statement.heading, sentence.file), heading.text)
        if inherited and own:
            timing = (inherited[0], own[1], own[2])
        elif inherited and not _IS_OPTIONAL.search(inherited[2]) and (after := _label(sentence, text)) is not None:
            timing, line = (
                (inherited[0], after or inherited[1], text),
                statement.lead_line if statement.kind == "command" else line,
            )
    if not timing:
        return [], line
    before, after, rest = timing
    remarks = statement.after if statement.kind == "command" else ""
    if _IS_OPTIONAL.search(f"{rest} {remarks}".strip()) or _IS_OPTIONAL.search(remarks):
        return [], line
    rest = re.sub(r"\([^()]*\)", "", rest)
    if statement.kind != "command" and "§" not in rest and not statement.text.endswith(":"):
        return [Required((each,), (), before, after) for each in _in_words(sentence, rest)], line
    found = (
        [Required(run, (), before, after or _read_by(run[0])) for run in _commands(sentence, rest)]
        if _ORDERS.search(rest) or timing is not own
        else []
    )
    changed = re.search(rf"(?i)\b(?:update|requires?(?: an?)?|add an? \w+ to|bump) (?:the )?({SPAN})", rest)
    if not found and after and changed and (paths := sentence.paths_in(changed[1])):
        found = [Required((), paths, before, after)]
    return found, line


def _timing(sentence: Sentence, text: str) -> tuple[Deadline, tuple[str, ...], str] | None:
    """The deadline, the paths whose change starts it, and the rest of the text."""
    deadline: Deadline | None = None
    for name, pattern in _DEADLINES.items():
        if found := re.search(rf"(?i)\b(?:{pattern})\w*", text):
            deadline, text = deadline or name, text.replace(found[0], " ")
    text = re.sub(
        r"(?i)^any change (?:under|to|in) (.+?) requires\b",
        r"after changing \1: requires",
        re.sub(r" ?\((?![^()]*(?:\bif|only))[^()]*\)", "", text),
    )
    for pattern in _TRIGGERS:
        if found := re.search(pattern, text, re.I):
            topic = found["topic"] or found.groupdict().get("label") or "code"
            if (after := _paths_of(sentence, topic)) is None:
                return None
            return deadline or "finish", after, text.replace(found[0], " ")
    return (deadline, (), text) if deadline else None


def _paths_of(sentence: Sentence, topic: str) -> tuple[str, ...] | None:
    """Empty for all code. None if the words name no files."""
    topic = topic.strip(" ,")
    if "§" in topic:
        words = set(re.findall(r"[a-z]{3,}", topic.lower())) - _NO_TOPIC - {"under", "anything", "directory", "package"}
        paths = sentence.paths_in(topic)
        is_in_one_file = re.search(rf" in {SPAN}$", topic) and len(paths) == 1 and re.search(r"\w\.\w+$", paths[0])
        return None if len(words) > 1 and not is_in_one_file else paths or None
    if re.fullmatch(r"(?i)(?:any |your )?(?:changes|edits|anything|code changes)", topic):
        return ()
    if kind := sentence.paths_in(topic) or kind_of_files(topic):
        return () if kind == (":code", ":test") else kind
    if known := next((paths for pattern, paths in _TOPICS.items() if re.search(pattern, topic, re.I)), None):
        return known
    # "Integration test code" is taken to be in a folder of that name, if the file names one.
    groups = [
        [word for word in re.findall(r"[a-z]+", item.lower()) if word not in _NO_TOPIC]
        for item in re.split(r",| or ", topic)
    ]
    stems = [
        ".?".join(re.sub(r"(?:ies|y|s)$", "", word) + "(?:ies|y|s)?" for word in words) for words in groups if words
    ]
    found = [name for name in sorted(sentence.file.folders) if any(re.fullmatch(stem, name, re.I) for stem in stems)]
    return tuple(f"{name}/" for name in found) or None


def _label(sentence: Sentence, text: str) -> tuple[str, ...] | None:
    """The files that an item of a checklist is for, as in "Rust: `cargo test`"."""
    label, colon, _ = text.partition(": ")
    if not colon or "§" in label or _PURPOSE.fullmatch(label):
        return ()
    return _paths_of(sentence, re.sub(r"(?i)^for ", "", label))


def _commands(sentence: Sentence, text: str) -> Iterator[tuple[str, ...]]:
    """Each is a set of alternatives."""
    text = re.sub(rf"({SPAN}) (?:[-–—:] |(?:which |to )?runs? ).*", r"\1", text)
    groups = (
        [sentence.named_in(text)]
        if re.search(r"§\d+[^§]* or [^§]*§|§\d+ for [^§]*§\d+ for ", text)
        else [[each] for each in sentence.named_in(text)]
    )
    for group in groups:
        lines = [each for each in group if sentence.is_command(each)]
        parts = [tuple(lines)] if len(lines) > 1 else [(part.strip(),) for each in lines for part in each.split("&&")]
        yield from (
            part
            for part in parts
            if not _SETS_UP.match(part[0]) and (" " in part[0] or part[0] not in ("npm", "pnpm", "uv", "bun", "yarn"))
        )


def _in_words(sentence: Sentence, text: str) -> list[str]:
    """Commands without backticks. "The tests" and "the linter" stand for any run of that kind."""
    said = re.fullmatch(
        r"(?i)\W*(?:(?:always|must|you|please|make sure to)\W+)*run ([\w ,:./-]+?)\W*", " ".join(text.split())
    )
    found = []
    for item in re.split(r",? and |, ", said[1]) if said else ():
        kinds = (
            kind for kind, words in _KINDS.items() if re.fullmatch(rf"(?i)(?:the |all )*(?:{words})(?: locally)?", item)
        )
        found += [next(kinds, item if len(item.split()) < 5 and sentence.is_command(item) else "")]
    return list(filter(None, found))


def _read_by(line: str) -> tuple[str, ...]:
    """A compiler or linter of one language need not run after a change in another."""
    return next((_READS[each.program] for each in shell.parse(line).commands if each.program in _READS), ())
