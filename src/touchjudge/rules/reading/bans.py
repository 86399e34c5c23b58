"""The prohibitions in a sentence of an instruction file. Each thing in a list compiles by itself."""

import re
from collections.abc import Iterator

from msgspec import structs

from touchjudge.config.tables.rules import Commands, Paths, Rule, Usage
from touchjudge.rules import commands
from touchjudge.rules.clauses import CONSENT
from touchjudge.rules.reading import things
from touchjudge.rules.reading.spans import SPAN, Sentence, kind_of_files

NEGATIVE = (
    r"(?:never|do not|don't|avoid|(?:must|should|shall|may) (?:not|never)|(?:must|should)n't|cannot|forbidden:"
    r"|prohibited:|banned:|no|not|❌|🚫|⛔)"
)
_CUT = re.compile(
    rf"; +| +[-–—]+ +|—| *(?:→|->|=>) *|(?:[,:] +(?:and |but |so )?| (?:and|but|so) )(?={NEGATIVE} )"
    r"|,? +(?=(?:instead of|rather than) )|(?:[,:]| and| but) +(?=(?:always |just |instead |and )?(?:use|prefer|run) )",
    re.I,
)
_OPENS = re.compile(
    r"\W*?(?:(?:please|always|also|and|but|so|just|important|critical|note|warning|try (?:hard )?to)\W+)*"
    rf"(?P<subject>.{{0,400}}? )??(?P<cue>{NEGATIVE}|instead of|rather than)(?:,? ever,?)? +(?P<body>.+)",
    re.I,
)
_PASSIVE = re.compile(
    r"(?P<what>.+?):? (?:\w+: )?(?:(?:is|are) (?:strictly )?)?(?:forbidden|banned|prohibited|blocked|not allowed"
    r"|never allowed)$"
    r"|(?P<file>.+?) (?:(?:must|should|may) (?:not|never)|(?:is|are) never|(?:must|should)n't)(?: be)? "
    r"(?:\w+ly |hand-)?(?P<done>edited|modified|changed|committed|used|run|imported)(?: \w+ly| by hand)?$",
    re.I,
)
_DONE = {"committed": "commit", "used": "use", "run": "run", "imported": "import"}
_WHOEVER = re.compile(r"(?:you|we|(?:(?:the|ai|coding|all) )*(?:agent|assistant)s?|claude|codex) ", re.I)
_REASON = re.compile(
    r",? (?:because|since|even|not even|as (?:it|they|this|that)|so (?:that|it|they|the)"
    r"|to (?:avoid|prevent|keep|ensure))\b.*"
    r"|[,:] (?:it|it's|they|they're|this|that|which|these|otherwise)\b.*",
    re.I,
)
_STRESS = re.compile(
    r",? ?\b(?:directly|manually|by hand|yourself|ever|at all|anywhere|under any circumstances|for any reason|instead"
    r"|in (?:(?:shell|bash|terminal) )?commands|in the (?:shell|terminal)"
    r"|(?:in|for|to|from) (?:this|the) (?:repo|repository|project|codebase|monorepo|workspace)|(?:at|from) the "
    r"(?:\w+ )?root)\b(?! [a-z]{5})",
    re.I,
)
_AT_NEED = re.compile(
    r",? (?:unless (?:\w+ly )?(?:necessary|needed|required|unavoidable)|automatically|proactively|by default|on "
    r"your own)\b.*",
    re.I,
)
# The agent cannot know that it is alone, so these conditions always hold.
_AMONG_OTHERS = re.compile(
    r"(?i) (?:on|in|to) (?:an? )?(?:shared|collaborative|public) (?:repos?\w*|checkouts?|branch(?:es)?|worktrees?)$"
)
_EXCEPTION = re.compile(r",? \(?(?:except|other than|outside|apart from)(?: for| in| of| within)? (.+?)\)?$", re.I)
_ASIDE = re.compile(r" ?\(([^()]*)\)")
_SAYS_WHEN = re.compile(r"(?i)\b(?:if|when|unless|until|while|during|only|except)\b")


class Bans:
    """`gap` says why a prohibition was left unguarded."""

    def __init__(self, sentence: Sentence, earlier: Sentence, within: tuple[str, ...]) -> None:
        self.sentence, self.earlier, self.within = sentence, earlier, within
        self.rules: list[Rule] = []
        self.gap = ""
        self._wanted: list[str] = []
        self._next = ""

    def read(self, text: str) -> None:
        said = ""
        clauses = list(_clauses(text))
        allowed = [
            each for each in clauses if re.search(r"(?i)\b(?:use|via|through|run)\b", each) and not self._negative(each)
        ]
        self._wanted = [name for each in allowed for name in things.preferred(self.sentence, each)]
        for index, clause in enumerate(clauses):
            is_limited = index + 1 < len(clauses) and re.match(
                r"(?i)(?:except|unless|however|but|when|if|only (?:if|when|for|in)|while)\b", clauses[index + 1]
            )
            self._next = "".join(clauses[index + 1 : index + 2])
            if parts := self._negative(clause):
                found = [] if is_limited else self._ban(*parts, said)
                self.rules += found
                self.gap = self.gap or ("" if found else self._why(clause))
            said = clause if self.sentence.named_in(clause) or not said else said

    def _negative(self, clause: str) -> tuple[str, str, str] | None:
        """The subject, the word that forbids, and what follows it."""
        if passive := _PASSIVE.fullmatch(clause):
            verb = _DONE.get((passive["done"] or "").lower(), "edit") if passive["done"] else ""
            return "", "never", f"{verb} {passive['what'] or passive['file']}".strip()
        if not (found := _OPENS.fullmatch(clause)):
            return None
        subject, cue = (found["subject"] or "").strip(), found["cue"].lower()
        if subject and not subject.endswith(":") and not re.match(r"must|should|shall|may", cue):
            is_choice = cue in ("not", "never") and re.match(r"(?i)\W*(?:always |only )?use \S+$", subject)
            if not (is_choice or (_WHOEVER.fullmatch(f"{subject} ") and cue != "no")):
                return None
            subject = ""
        return "" if subject.endswith(":") else subject, cue, found["body"]

    def _ban(self, subject: str, cue: str, body: str, said: str) -> list[Rule]:
        within = self.within
        is_anyone = not subject or _WHOEVER.fullmatch(f"{subject} ")
        if cue == "cannot" or not (is_anyone or (within := self.sentence.paths_in(subject) or kind_of_files(subject))):
            return []
        is_choice = cue in ("not", "instead of", "rather than")
        if is_choice and not (self._wanted or re.fullmatch(rf"{SPAN} for [\w /-]+", said)):
            return []
        body, asks = CONSENT.subn("", body)
        body, at_need = _AT_NEED.subn("", _REASON.sub("", body))
        body = _STRESS.sub("", _AMONG_OTHERS.sub("", body)).strip(" .,:!")
        spared: tuple[str, ...] = ()
        if exception := _EXCEPTION.search(body):
            body, spared = body[: exception.start()], self._excepted(exception[1])
            if not spared:
                return []
        if re.fullmatch(r"(?i)(?:start|run)(?: it| this)?", body) and re.match(rf"{SPAN} ?[-–—:(]", self.sentence.text):
            first = self.sentence.spans[0]
            return [Commands(first, askable=bool(asks or at_need))] * (" " in first and self.sentence.is_command(first))
        meant = things.Meant(self.sentence, within, self._antecedent(said), soft=is_choice or cue in ("avoid", "no"))
        found = meant.forbidden(body, bare=is_choice or cue == "no")
        if meant.left_out:
            self.gap = self.gap or f'"{self.sentence.as_written(meant.left_out[0])[:80]}" is not understood'
        if not is_anyone:
            found = [rule for rule in found if isinstance(rule, Usage)]
        is_plain = not said or re.match(
            rf"(?i)\W*(?:[\w ]+: )?(?:(?:always|only|you must) )?(?:use\b|{SPAN} for )", said
        )
        if not (is_plain or things.has_verb(body)):
            # With no verb of its own, it is about the subject of what came before.
            found = [rule for rule in found if _stands_alone(rule, body, said)]
        if is_choice and re.search(r"(?i)\b(?:to|for) ", said):
            found = [rule for rule in found if not things.is_everyday(rule)]
        return [self._finished(rule, spared, askable=bool(asks or at_need)) for rule in found]

    def _excepted(self, phrase: str) -> tuple[str, ...]:
        named = tuple(filter(self.sentence.is_command, self.sentence.named_in(phrase)))
        return named or self.sentence.paths_in(phrase) or kind_of_files(phrase)

    def _antecedent(self, said: str) -> tuple[str, ...]:
        """What "it" or "these files" stands for. A file that they are made from is not among them."""
        topic = re.match(rf"\W*{SPAN}(?: files?)?(?= *[-–—:(]| (?:is|are) )", self.sentence.text)
        named_next = self._next if re.match(rf"{SPAN}.* (?:is|are) (?:\w+-?)?generated", self._next) else ""
        own = [(self.sentence, each) for each in (said, topic[0] if topic else "", named_next)]
        for sentence, part in (*own, (self.earlier, self.earlier.text)):
            part = re.split(
                r"(?i)\b(?:from|by|via|using|with|artifacts? of|based on|run|edit)\b", part.rpartition(". ")[2]
            )[0]
            if re.search(r"§\d+ (?:beside|next to|with|of|inside|in|under|that|which)\b", part):
                return ()
            if paths := sentence.paths_in(part):
                return paths
        return ()

    def _finished(self, rule: Rule, spared: tuple[str, ...], *, askable: bool) -> Rule:
        """What the sentence recommends is never what it forbids."""
        if isinstance(rule, Commands):
            spared += tuple(each for each in self._wanted if not commands.covers(each, rule.line))
        elif isinstance(rule, Usage):
            spared += tuple(path for each in self.sentence.spans for path in things.home_of(each, rule))
        elif not isinstance(rule, Paths):
            spared = ()
        return structs.replace(rule, spared=(*rule.spared, *spared), askable=askable)

    def _why(self, clause: str) -> str:
        if _SAYS_WHEN.search(CONSENT.sub("", clause)):
            return "it has a condition that no call shows"
        return "what it forbids is not one command, path or piece of code"


def _stands_alone(rule: Rule, body: str, said: str) -> bool:
    if isinstance(rule, Usage):
        return bool(rule.regex) or rule.code.count(".") > 1 or bool(kind_of_files(said))
    return " " in body or "§" in body or "§" not in said


def _clauses(text: str) -> Iterator[str]:
    """A remark in brackets is a clause of its own if it forbids something, and stays if it lists or limits."""
    extra: list[str] = []

    def aside(found: re.Match[str]) -> str:
        inner = found[1]
        if own := re.search(rf"(?i)(?:^|[,;—-] |—){NEGATIVE} .*", inner):
            extra.append(own[0].lstrip(",;—- "))
            return f"; \0{len(extra) - 1}; "
        if allowed := re.fullmatch(r"(?i)(?:only )?(?:allowed|fine|ok|permitted) (?:only )?(in .*)", inner):
            return f" except {allowed[1]}"
        if re.fullmatch(
            rf"(?:(?:e\.g\.|i\.e\.|like),? )?{SPAN}(?:(?:,| or| and|, or|, and| ?/) ?{SPAN})*(?:,? etc\.?)?", inner
        ):
            return f" such as {inner}"
        return f" {inner}" if _SAYS_WHEN.match(inner) or CONSENT.search(f" {inner}") else ""

    text = _ASIDE.sub(aside, text.replace("\0", ""))
    for part in _CUT.split(re.sub(r"\0(\d+)", lambda each: extra[int(each[1])], text)):
        if part := part.strip(" .,;:!"):
            yield part
