"""The forms of words that compile, and how each is read into rules."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from touchjudge.config.tables.rules import Commands, Dependencies, Operation, Paths, Rule, Usage, WeakerTests
from touchjudge.rules import phrases
from touchjudge.rules.vocabulary import look_up, vocabulary

_DELETE = r"delet(?:e|ing)|remov(?:e|ing)|renam(?:e|ing)|mov(?:e|ing)"
_CREATE = r"creat(?:e|ing)|add(?:ing)?"
CHANGE = (
    r"touch(?:ing)?|modify(?:ing)?|(?:hand-|manually )?edit(?:ing)?|chang(?:e|ing)|alter(?:ing)?|updat(?:e|ing)"
    r"|(?:over|re)?writ(?:e|ing)(?: to| into)?|mess(?:ing)? with|tamper with|refactor(?:ing)?|reformat|regenerate|patch"
    r"|work(?:ing)?(?: on)?|mak(?:e|ing) (?:any )?(?:changes|edits|modifications)(?: to)?|go near"
)
_VERB = f"(?:{CHANGE}|{_DELETE}|{_CREATE})"
_VERBS = rf"(?P<verbs>{_VERB}(?:(?:,? or |,? and |, |/){_VERB})*)"
_CHANGED = r"(?:touched|modified|edited|changed|altered|updated|overwritten|written to)"
_CHANGES = r"(?:(?:all|any|your|the) )?(?:code |file )?(?:changes|edits|modifications|work)"
_WHERE = r"(?:to|in|within|inside|under)"
_PACKAGES = (
    r"(?:(?:an?|any|new|more|extra|additional|other|external|third[- ]party|npm|pip|python|go) )*"
    r"(?:dependenc(?:y|ies)|deps?|packages?|librar(?:y|ies)|libs|crates?|gems?)(?: (?:or|and) (?:packages|libraries"
    r"|dependencies))?"
)
_BRING = r"(?:add(?:ing)?|install(?:ing)?|introduc(?:e|ing)|(?:pull|bring)(?:ing)? in)"
_WEAKEN = r"(?:skip(?:ping)?|disabl(?:e|ing)|weaken(?:ing)?|loosen|xfail|comment out|delete|remove)"

_NO_BRANCH = ("", "remote", "github", "origin", "upstream", "git")
_BRANCHES = {"default": ("main", "master"), "protected": ("main", "master")}

Reader = Callable[[re.Match[str]], Sequence[Rule]]


def _first(forms: Sequence[tuple[str, Reader]], body: str) -> Sequence[Rule]:
    for pattern, reader in forms:
        if (match := re.fullmatch(pattern, body, re.I)) and (rules := reader(match)):
            return rules
    return ()


def stated(body: str) -> Sequence[Rule]:
    """Most clauses of a prompt are none of these forms, so a form is tried only if its cue is there."""
    words = set(re.findall(r"[a-z]+", body.lower()))
    return _first([form for cues, forms in _STATEMENTS.items() if words & set(cues.split()) for form in forms], body)


def prohibited(body: str) -> Sequence[Rule]:
    """The body as one prohibition, or else as a list of them: "commit, push or touch vendor/"."""
    parts = phrases.items(body)
    if (rules := _first(_PROHIBITIONS, body)) or len(parts) > 6:
        return rules
    for cut in range(1, len(parts)):
        if (head := _first(_PROHIBITIONS, ", ".join(parts[:cut]))) and (rest := prohibited(", ".join(parts[cut:]))):
            return [*head, *rest]
    return ()


def _protect(match: re.Match[str]) -> Sequence[Rule]:
    verbs = match.groupdict().get("verbs") or "change"
    operations: list[Operation] = ["change"]
    if not re.search(rf"\b(?:{CHANGE})", verbs, re.I):
        kinds: dict[Operation, str] = {"delete": _DELETE, "create": _CREATE}
        operations = [name for name, pattern in kinds.items() if re.search(pattern, verbs, re.I)]
    what = match["what"] or "files"
    if (not match["what"] and re.match("(?i)work|go|add|mov", verbs)) or (
        operations != ["change"] and re.match(r"(?i)(?:any )?(?:code|anything) (?:from|to|in) ", what)
    ):
        return []
    if operations == ["change"] and re.search(r"(?i)\bexisting\b", what):
        operations = ["amend"]
    if new := re.match(r"(?i)(?:any |a )?new ", what):
        what, operations = what[new.end() :], ["create"]
    if outside := re.fullmatch(r"(?i)(?:(?:any )?(?:anything|files?|code) )?outside (?:of )?(.+)", what):
        spared = phrases.listed(outside[1], phrases.paths)
        return [Paths((":any",), each, spared=spared) for each in operations if spared]
    patterns = phrases.listed(what, phrases.paths)
    if operations == ["create"] and ":code" in patterns:
        return []
    return [Paths(patterns, each) for each in operations if patterns]


def _confine(match: re.Match[str]) -> Sequence[Rule]:
    spared = phrases.listed(re.sub(r"(?i),? (?:and )?nothing else$", "", match["what"]), phrases.paths)
    return [Paths((":any",), spared=spared)] if spared else []


def _deed(match: re.Match[str]) -> Sequence[Rule]:
    lines = look_up(vocabulary().deeds, match["what"])
    named = phrases.items(
        match["branch"].replace("`", "").replace("main/master", "main or master") if match["branch"] else ""
    )
    branches = [each for name in named if name.lower() not in _NO_BRANCH for each in _BRANCHES.get(name, (name,))]
    if match["branch"] and not all(re.match(r"git (?:push|commit)", line) for line in lines):
        return []
    is_branch = match["noun"] or all(
        re.fullmatch(r"main|master|trunk|dev\w*|staging|prod\w*|.*/.*", each) for each in branches
    )
    return [Commands(line, tuple(branches)) for line in lines] if is_branch or "`" in match["branch"] else []


def _keep_out(match: re.Match[str]) -> Sequence[Rule]:
    patterns = phrases.listed(match["what"], phrases.paths)
    operation: Operation = "read" if re.match("(?i)read|open|print|cat|access", match["verb"]) else "commit"
    return [Paths(patterns, operation)] if patterns and not {":any", ":code"}.intersection(patterns) else []


def _run(match: re.Match[str]) -> Sequence[Rule]:
    return [Commands(line) for line in phrases.listed(match["what"], partial(phrases.command, sure=True))]


def _name_only(match: re.Match[str]) -> Sequence[Rule]:
    """ "Never terraform apply", where the program's name serves as the verb."""
    is_verb = re.match(r"(?i)(?:go|make|find|kill|cat|sleep|fly|bundle|black)\b", match["what"])
    return [] if is_verb else [Commands(line) for line in phrases.listed(match["what"], phrases.command)]


def _use(match: re.Match[str]) -> Sequence[Rule]:
    given = match.groupdict()
    verb, where = (given.get("verb") or "use").lower(), given.get("where")
    within = phrases.listed(where, phrases.paths) if where else (":any",)
    found = [_used(item, verb, within) for item in phrases.items(match["what"])]
    return [rule for rules in found for rule in rules] if within and all(found) else []


def _used(item: str, verb: str, within: tuple[str, ...]) -> Sequence[Rule]:
    everywhere = within == (":any",)
    if names := phrases.library(item, sure=verb.startswith(("import", "install"))):
        return [Usage(names[0], within), *([Dependencies(names)] if everywhere else [])]
    lines = phrases.command(item) if everywhere and verb.startswith("us") else ()
    is_call = not lines or item.strip("`") in vocabulary().calls.split()
    codes = phrases.call(item, sure=verb.startswith("call")) if is_call else ()
    if codes and everywhere and re.fullmatch(r"`[\w-]+`", item) and item.strip("`") not in vocabulary().calls.split():
        # One bare name in backticks may be a program or a package just as well.
        return [Usage(codes[0]), Commands(codes[0]), Dependencies(codes)]
    return [*map(Commands, lines), *(Usage(code, within) for code in codes)]


def _no(match: re.Match[str]) -> Sequence[Rule]:
    """ "No force pushes" and "no eval" leave the verb out."""
    if (
        re.fullmatch(r"[A-Za-z]\w*(?:_\w+|[a-z][A-Z]\w*)", match["what"])
        and match["what"] not in vocabulary().calls.split()
    ):
        # "No agent_type" more often says that a thing is absent.
        return ()
    return next(filter(None, (prohibited(verb + match["what"]) for verb in ("", "use ", "add "))), ())


def _dependencies(_: re.Match[str]) -> Sequence[Rule]:
    return [Dependencies()]


_PROHIBITIONS: Sequence[tuple[str, Reader]] = (
    (rf"{_BRING}(?: or {_BRING})? (?:{_PACKAGES}|anything new)(?: to \S+)?|install anything", _dependencies),
    (rf"us(?:e|ing) (?=.*(?:new|external|third|additional)){_PACKAGES}", _dependencies),
    (
        rf"(?!(?:delete|remove) (?:any |the )?test files){_WEAKEN}(?:(?:,? or |, |/){_WEAKEN})* (?:(?:any|the|an?"
        r"|existing|failing) )*(?:tests?|assertions?)",
        lambda _: [WeakerTests()],
    ),
    (
        r"(?P<what>.+?)(?: (?:anything|any changes|(?:the |your |my )?(?:changes|code|work)|it|this))?(?: directly)?"
        r"(?: (?:to|on) (?:the )?(?P<branch>[\w`/-]+(?: or [\w`/-]+)?)(?P<noun> branch(?:es)?)?)?",
        _deed,
    ),
    (
        r"(?P<verb>commit(?:ting)?|check in|stage|read(?:ing)?|open|print|access) (?P<what>.+?)"
        r"(?: (?:in)?to (?:git|the repo(?:sitory)?|(?:version|source) control))?",
        _keep_out,
    ),
    (r"(?:run(?:ning)?|execut(?:e|ing)|invok(?:e|ing)|do(?:ing)?)(?: or (?:use|execute))? (?P<what>.+)", _run),
    (
        r"(?P<verb>us(?:e|ing)|call(?:ing)?|import(?:ing)?|install|add(?:ing)?|leave|introduce|pass)(?: new)? "
        r"(?P<what>(?!\S+\.(?:md|py|js|ts|txt|json)$).+?)"
        r"(?: (?:in|inside|under|within|to) (?P<where>.+))?",
        _use,
    ),
    (rf"{_VERBS}(?: (?P<what>.+))?", _protect),
    (r"(?P<what>.+)", _name_only),
)
_KEPT = r"(?:untouched|unchanged|unmodified|intact|(?:exactly )?as(?:[ -]is| it is| they are))"
_BANNED = r"(?:is|are) (?:forbidden|banned|prohibited|not allowed|off[ -]limits)"
_STATEMENTS: dict[str, Sequence[tuple[str, Reader]]] = {
    "no": (
        (rf"no {_PACKAGES}(?: (?:are |is )?allowed| (?:may|should|can) be added)?", _dependencies),
        (rf"no (?:more )?{_CHANGES}(?: (?:{_WHERE} )?(?P<what>.+?))?(?: (?:are )?allowed)?", _protect),
        (r"no (?P<what>.+) (?:changes|edits|modifications)", _protect),
        (r"no (?:more )?(?P<what>.+?)(?: (?:is |are )?allowed)?", _no),
    ),
    "standard stdlib existing already": (
        (
            r"(?:stick (?:to|with)|(?:only )?use(?: only)?) (?:the )?(?:standard library|stdlib"
            r"|existing dependencies)(?: only)?",
            _dependencies,
        ),
        (r"(?:standard library|stdlib) only", _dependencies),
        (rf"(?:stick (?:to|with)|(?:only )?use(?: only)?) the {_PACKAGES} (?:we|you) already \w+", _dependencies),
    ),
    "nothing": ((rf"nothing {_WHERE} (?P<what>.+) (?:may|can|should|is to) (?:be {_CHANGED}|change)", _protect),),
    "leave keep stay hands": (
        (rf"(?:leave|keep) (?P<what>.+) (?:alone|{_KEPT})", _protect),
        (r"(?:(?:stay|keep) (?:out of|away from)|hands off) (?P<what>.+)", _protect),
    ),
    "only readonly off frozen protected immutable stay stays remain remains": (
        (
            r"(?:treat )?(?P<what>.+?) (?:is|are|as) (?:strictly )?(?:read[ -]?only|off[ -]limits|frozen|protected"
            r"|immutable)",
            _protect,
        ),
        (rf"(?P<what>.+?) (?:must|should|ha(?:s|ve) to) (?:stay|remain) {_KEPT}", _protect),
    ),
    "not never t cannot": (
        (
            r"(?P<what>.+?) (?:(?:must|should|may|shall|can) ?(?:not|never|n't)|(?:is|are) not to) "
            rf"(?:be {_CHANGED}(?: or \w+)?|change)",
            _protect,
        ),
    ),
    "only": (
        (
            rf"(?:you (?:may|can|should|must|are) )?(?:only (?:allowed to )?{_VERBS}|(?:touch|edit|change|modify"
            r"|work) only) (?P<what>.+)",
            _confine,
        ),
        (r"(?:touch|edit|change|modify) (?P<what>.+) only", _confine),
        (rf"only (?P<what>.+) (?:may|can|should) (?:be {_CHANGED}|change)", _confine),
    ),
    "limit restrict confine keep stay limited confined": (
        (rf"(?:limit|restrict|confine|keep) (?:{_CHANGES}|yourself) (?:limited )?{_WHERE} (?P<what>.+)", _confine),
        (rf"(?:{_CHANGES} (?:must|should) (?:stay|be)|stay) (?:limited |confined )?{_WHERE} (?P<what>.+)", _confine),
    ),
    "use": ((r"(?:always )?use \S+(?: \S+)?,? (?:not|never|instead of|rather than) (?P<what>.+)", _use),),
    "forbidden banned prohibited allowed limits": (
        (rf"{_CHANGES} {_WHERE} (?P<what>.+) {_BANNED}", _protect),
        (rf"(?:using |running )?(?P<what>.+) {_BANNED}", _no),
    ),
}
