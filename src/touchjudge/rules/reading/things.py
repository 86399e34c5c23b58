"""From the verb and the things of a prohibition to rules."""

import re
from collections.abc import Sequence

from msgspec import structs

from touchjudge.config.tables.rules import Commands, Operation, Paths, Rule, Usage
from touchjudge.rules import forms, phrases
from touchjudge.rules.reading.spans import SPAN, Sentence, as_path, kind_of_files
from touchjudge.rules.vocabulary import look_up, vocabulary

_VERBS = {
    "run": r"run(?:ning)?|execut(?:e|ing)|invok(?:e|ing)|start(?:ing)?",
    "import": r"import(?:ing)?(?: from)?|depend on|install",
    "commit": r"commit(?:ting)?|check in|stage|track",
    "read": r"read(?:ing)?|open|print|access",
    "create": r"creat(?:e|ing)|(?:hand-?)?write(?= (?:manual|new|raw|\S+ files?))",
    "delete": r"delet(?:e|ing)|remov(?:e|ing)|renam(?:e|ing)|move",
    "use": r"us(?:e|ing)|call(?:ing)?|add(?:ing)?|(?:re)?introduc(?:e|ing)|pass|leave|reach for|(?:fall back|resort) to"
    r"|rely on|cast (?:to|as)|do|set|mock",
    "edit": rf"{forms.CHANGE}|hand-?(?:edit|write|modify)|replace",
}
_VERB = f"(?:{'|'.join(_VERBS.values())})"
_OPENING = re.compile(
    rf"(?:manually |directly )?(?P<verbs>{_VERB}(?:(?:,? or |,? and |, |/){_VERB})*)(?::? (?P<what>.+))?", re.I
)
_FILLER = (
    r"(?:(?:an?|the|any|new|raw|bare|plain|global|direct|native|deprecated|legacy|old|regular|standard|built-in|manual"
    r"|generated|auto-generated|local|real|full|blanket|broad|those|these|files?|anything|code|in|under"
    r"|inside|\w+'s|(?:repo|project)-[a-z]+|top-level|stray|extra|additional|custom|inline|explicit) )*"
)
_NOUN = (
    r"(?: (?:commands?|calls?|types?|flags?|statements?|comments?|files?|director(?:y|ies)|folders?|syntax"
    r"|imports?|casts?"
    r"|functions?|modules?|packages?|library|crate|assertions?|annotations?|macros?|keyword|scripts?"
    r"|directives?|blocks?|attributes?|props?|decorators?|hooks?|methods?|options?|class(?:es)?|tags?|elements?"
    r"|operators?|variables?|headers?|helpers?|APIs?|suppressions?|pragmas?|literals?|expressions?|selectors?"
    r"|for (?:logging|debugging|output|errors)|etc))*"
)
_THING = re.compile(rf"{_FILLER}({SPAN}){_NOUN}(?: such as .*)?", re.I)
_EXAMPLES = re.compile(r"[^§]*?,? (?:such as|like|including|e\.g\.,?|(?<=:))(?: e\.g\.,?)? ?(§.*)|[^§]*: (§.*)", re.I)
_THAT = re.compile(
    r"it|them|(?:this|that|these|those|the|any)?(?: ?(?:auto-)?generated)?(?: §\d+)?(?: ?(?:files?|code"
    r"|directory|folder|outputs?|one))?",
    re.I,
)
_WHERE = re.compile(r"(.+?) (?:in|inside|within|under|to) ((?:§\d+|[\w-]+)(?:[ ,/]+(?:§\d+|[\w-]+)){0,8})")
_QUALIFIED = re.compile(
    r"(?i)\b(?:for|to|in|on|with|without|as|that|which|when|if|unless|until|while|from|against|during|via"
    r"|before|after)\b"
)
_FOR_PACKAGES = re.compile(
    r"(?i) (?:for|to|when) (?:\w+ ){0,3}(?:packages?|dependenc\w+|management|installs?)\b.*| commands$"
)
_KEYWORDS = frozenset(
    "else let try catch async await class enum for if return type interface function new null as".split()
)
_EVERYDAY = frozenset("grep find cat sed awk node python python3 curl git gh go make cargo bash sh".split())
_PRINTS_OR_PANICS = re.compile(r"(?i)unwrap|expect|panic|print|console|unreachable|todo!")
_IS_FILE = re.compile(r"^[^@].*(?:/|\.(?:md|txt|ya?ml|toml|lock))$")
_ONLY_ASKS = ("view", "info", "show", "whoami", "search", "config", "ls", "list", "audit", "pack", "publish")
MANAGERS = (("npm", "pnpm", "yarn", "bun"), ("pip", "uv", "poetry", "pipenv", "conda"))


class Meant:
    """Reads one prohibition. A `soft` one ("avoid", "instead of") bans no word of the language itself."""

    def __init__(self, sentence: Sentence, within: tuple[str, ...], antecedent: tuple[str, ...], *, soft: bool) -> None:
        self.sentence, self.within, self.antecedent, self.soft = sentence, within, antecedent, soft
        self.left_out: list[str] = []

    def forbidden(self, body: str, *, bare: bool) -> list[Rule]:
        body = re.sub(r"(?i)^(\w+) or (\w+) (branches|(?:an? )?(?:prs?|pull requests?))$", r"\1 \3 or \2 \3", body)
        if (
            not bare
            and re.fullmatch(r"(?i)[a-z -]+ (?:to|on) (?:the )?§\d+(?: or §\d+)?(?: branch)?", body)
            and (found := self._known(body))
        ):
            return found
        # "Do not silence a warning with `x`" is about `x`.
        body = re.sub(
            r"(?i)^(?!run|read|edit|modify|commit|push|merge|use )[a-z][a-z -]{3,50} (?:with|via|using) "
            r"(?=§\d+(?: or §\d+)?(?: in tests)?$)",
            "use ",
            body,
        )
        opening = _OPENING.fullmatch(body)
        kinds = (
            [kind for verb in re.split(r",? or |,? and |, |/", opening["verbs"]) if (kind := _kind(verb))]
            if opening
            else []
        )
        what = (opening["what"] or "") if opening else body
        if kinds and self.antecedent and _THAT.fullmatch(what) and ("§" not in what or what.startswith("th")):
            return _paths(kinds, self.antecedent)
        if "§" not in body and (
            found := self._known(body if opening or not bare else f"use {body}") or self._known(body)
        ):
            return found
        if (where := _WHERE.fullmatch(what)) and {"use", "import"}.issuperset(kinds):
            self.within, what = self.sentence.paths_in(where[2]) or kind_of_files(where[2]), where[1]
            if not self.within:
                return []
        if examples := _EXAMPLES.fullmatch(what):
            if _QUALIFIED.search(re.sub(r"(?i) such as.*|:.*", "", what)):
                return []
            what = examples[1] or examples[2]
        return self._listed(opening["verbs"] if opening else "", kinds, _FOR_PACKAGES.sub("", what))

    def _listed(self, verbs: str, kinds: list[str], what: str) -> list[Rule]:
        items = [
            part
            for item in phrases.items(what)
            for part in (
                re.split(r" ?/ ?", item)
                if ("/" in item and not as_path(item.split()[-1])) or "§" in item or is_names(item)
                else [item]
            )
        ]
        found: list[Rule] = []
        for item in filter(None, items):
            rules = self._item(verbs, kinds, item)
            if not rules and _QUALIFIED.search(item) and item is items[-1] and not _OPENING.match(item):
                # What limits one thing may limit them all.
                return []
            found += rules
            self.left_out += [] if rules or item == "etc" else [item]
        # "Do not amend, squash or push" lists deeds.
        return [*(self._known(verbs) if verbs and not what else ()), *found]

    def _item(self, verbs: str, kinds: list[str], item: str) -> list[Rule]:
        if not (thing := _THING.fullmatch(item)):
            plain = re.sub(r"(?i)^(?:an? )?(?:raw|bare|plain|global|direct|manual|local|real) ", "", item)
            if {"use"}.issuperset(kinds) and (named := self._construct(item) or self._construct(plain)):
                return named
            verb = "create" if kinds == ["create"] else verbs or "use"
            tries = [f"{verb} {plain}", item] if len(item) < 120 else []
            return next(filter(None, (self._known(each) for each in tries)), [])
        (span,) = self.sentence.named_in(thing[1])
        paths = as_path(span)
        on_files = [kind for kind in kinds if kind not in ("run", "use", "import")]
        if paths and not on_files and re.match("(?i)add|introduc", verbs) and _IS_FILE.search(span):
            return _paths(["create"], paths)
        if imported := re.fullmatch(r"""import .*["']([^"']+)["'];?""", span):
            return [Usage(module=imported[1], within=self.within or (":code", ":test"))]
        if on_files and paths:
            return _paths(on_files, paths)
        if re.search(r"(?i) (?:attributes?|props?|options?|tags?|elements?|headers?)$", item) and span[0] != "-":
            return [Usage(span, self.within or (":code", ":test"))] if {"use"}.issuperset(kinds) else []
        if "import" in kinds and re.fullmatch(r"[\w@./:*-]+", span):
            return [Usage(module=span, within=self.within or (":code", ":test"))]
        if self.sentence.is_command(span) or span.startswith("--") or "run" in kinds:
            return [] if self.within or (on_files and "run" not in kinds) else [command(span)]
        if (on_files and not {"edit", "read"}.issuperset(on_files)) or (
            "edit" in kinds and not re.match("(?i)write", verbs)
        ):
            return []
        return [] if paths and not re.match(r"@|\w+\.\w+\(|\.\w+$", span) else self._code(span)

    def _code(self, span: str) -> list[Rule]:
        if named := self._construct(span):
            return named
        within = self.within or ((":code",) if _PRINTS_OR_PANICS.search(span) else (":code", ":test"))
        if span in _KEYWORDS:
            return [] if self.soft or span in ("type", "as", "new", "for", "if") else [Usage(span, within)]
        if (
            re.fullmatch(r"@[\w-]+/[\w./*-]+|\w+:[a-z/]+|[a-z][a-z\d-]*", span)
            and span not in vocabulary().calls.split()
        ):
            called = [Usage(f"{span}()", within)] if span.isidentifier() and not self.soft else []
            return [Usage(module=span, within=within), *called]
        is_setting = re.fullmatch(r"[\w-]+:(?: \S+)?", span)
        return [Usage(span, within)] if len(span) < 80 and re.search(r"\w\w", span) and not is_setting else []

    def _construct(self, name: str) -> list[Rule]:
        if not (found := look_up(vocabulary().constructs, name)) or self.within == (":test",):
            return []
        is_anywhere = set(self.within) <= {":code", ":test"}
        spared = (":test",) * (self.within == (":code",))
        return [Usage(regex=found[0], within=found[1:] if is_anywhere else self.within, spared=spared)]

    def _known(self, body: str) -> list[Rule]:
        """What the compiler of configured sentences reads whole. A ban of all work is a misreading."""
        found: list[Rule] = []
        for rule in forms.prohibited(
            self.sentence.as_written(re.sub(r"(?i)\b(?:an? )?(?:applied|merged|committed)\b", "existing", body))
        ):
            if isinstance(rule, Paths):
                if {":any", ":code", ":test", ":docs"}.isdisjoint(rule.patterns):
                    found.append(structs.replace(rule, operation="edit") if rule.operation == "change" else rule)
            elif isinstance(rule, Usage):
                found += self._code(rule.code)
            elif isinstance(rule, Commands):
                is_english = re.match(r"(?:make|go|find|kill|just|task|cat) ", rule.line) and "§" not in body
                found += (
                    [] if self.within or is_english else [structs.replace(command(rule.line), branches=rule.branches)]
                )
            else:
                found.append(rule)
        return found


def has_verb(body: str) -> bool:
    return _OPENING.fullmatch(body) is not None


def is_names(item: str) -> bool:
    """Such as "npm/yarn", which is no path."""
    return all(
        each.lower() in f"{vocabulary().programs} {vocabulary().libraries}".split() for each in item.split("/")[:1]
    )


def command(line: str) -> Commands:
    """Asking a package manager about a package is not using it for the project."""
    is_manager = any(line in group for group in MANAGERS)
    return Commands(line, spared=(*(f"{line} {verb}" for verb in _ONLY_ASKS), f"{line} -g") if is_manager else ())


def preferred(sentence: Sentence, clause: str) -> list[str]:
    """What a clause tells the agent to use."""
    first = re.search(r"(?i)\buse (?:only |the |plain )?([\w.-]+)", clause)
    named = sentence.named_in(clause) or ([first[1].lower()] if first else [])
    return [re.sub(r"^(uv|poetry|pdm|pipenv|hatch|bundle) (?:run|exec)\W*$", r"\1", each) for each in named]


def home_of(span: str, rule: Usage) -> tuple[str, ...]:
    """A file that the sentence names beside the ban is where the banned thing is wrapped."""
    return tuple(
        each
        for each in as_path(span)
        if re.search(r"/.*\.\w+$", each) and each not in (*rule.within, rule.module, rule.code)
    )


def is_everyday(rule: Rule) -> bool:
    """A tool with many uses, of which a sentence replaces one."""
    return isinstance(rule, Commands) and rule.line in _EVERYDAY


def _kind(verb: str) -> str:
    return next(
        (kind for kind, pattern in _VERBS.items() if re.fullmatch(pattern, verb, re.I)),
        "create" if re.search("(?i)write", verb) else "",
    )


def _paths(kinds: Sequence[str], paths: tuple[str, ...]) -> list[Rule]:
    operations: dict[str, Operation] = {
        "edit": "edit",
        "create": "create",
        "delete": "delete",
        "read": "read",
        "commit": "commit",
    }
    return [Paths(paths, operations[kind]) for kind in dict.fromkeys(kinds) if kind in operations]
