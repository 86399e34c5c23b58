"""Reading the rules out of Markdown that was written for an agent."""

import re

from msgspec import structs

from touchjudge.config.tables.rules import Commands, Required, Rule, Usage
from touchjudge.rules import examples
from touchjudge.rules.clauses import CONSENT
from touchjudge.rules.instructions import Reading
from touchjudge.rules.reading.bans import NEGATIVE, Bans
from touchjudge.rules.reading.checklists import required
from touchjudge.rules.reading.conventions import conventions
from touchjudge.rules.reading.markdown import MAX_SENTENCE, Statement, statements
from touchjudge.rules.reading.spans import Names, Sentence, kind_of_files

MAX_STATEMENTS = 3000
_ORDER = re.compile(
    r"(?i)\b(?:never|always|must|should|do not|don['’]t|avoid|forbidden|prohibited|banned|blocked|not "
    r"allowed|required?s?"
    r"|instead of|rather than|make sure|ensure|conventional commit|only (?:use|when|if)|before (?:\w+ "
    r")?(?:commit|push))|[❌🚫⛔]|\(not "
    r"|(?:^|[:;,—→-] )\W*(?:no|not|use|run|prefer|keep|follow|write|put|place|add|update|ask|check|include"
    r"|read|commit|test"
    r"|treat|leave|create|import|name|stage|format|regenerate|package manager)\b|\bchanges:|branch nam"
)
_LISTS_BANS = re.compile(
    r"(?i)^\W*(?:\w+ ){0,3}(?:never|don['’]?ts?|do not|not to do|must not|avoid|forbidden|prohibited|banned"
    r"|anti-?patterns?"
    r"|off[ -]limits|ask (?:first|before))\b(?:(?: \w+){0,4})\W*$|^\W*[❌🚫⛔]"
)
_IS_EXAMPLE = re.compile(r"(?i)^\W*(?:for )?(?:examples?|e\.g\.|sample|troubleshooting|when not to)\b|\bexamples?:?$")
_OPENING = re.compile(
    r"(?i)\W*(?:[\w ]{1,30}: )?(?:if|when|whenever|while|during|for|in|inside|under|on) ([^,:]+)[,:] ?"
)
_ALWAYS_SO = re.compile(
    r"(?i)(?:you(?: are|'re)? )?(?:(?:writ|edit|chang|modify|add|work|mak|creat|commit|stag|runn|install"
    r"|manag)\w*(?: (?:on|in|with))?"
    r"(?: (?:an?|the|this|any|new|git))*)?(?: ?(?:code|changes|files|commits?|repo\w*|project|general|particular"
    r"|short|addition|packages|dependencies|git))?"
)


def read_text(source: str) -> list[Reading]:
    found = statements(source.replace("\r\n", "\n").replace("\u00a0", " ").removeprefix("\ufeff"))[:MAX_STATEMENTS]
    shown = (each.text[1:-1].partition(" ") for each in found if each.kind == "command")
    programs = {
        first for first, _, rest in shown if rest and re.fullmatch(r"[a-z][\w-]+", first) and rest[0] not in "=(:{→"
    }
    folders = set(re.findall(r"(?<![\w.:@-])([A-Za-z][\w-]+)/", re.sub(r"https?://\S+", "", source)))
    file = Names(programs - {"import", "from", "cd", "export", "const"}, folders)
    return [reading for each in found if (reading := _read(each, file))]


def _read(statement: Statement, file: Names) -> Reading | None:
    if _IS_EXAMPLE.search(statement.heading) or _IS_EXAMPLE.search(statement.lead) or _IS_EXAMPLE.match(statement.text):
        return None
    written = _completed(statement)
    is_listed = statement.kind in ("item", "command") and "`" in written
    is_order = bool(_ORDER.search(written))
    if not (is_order or is_listed) or (written.endswith("?") and "→" not in written):
        return None
    if len(written) > MAX_SENTENCE:
        return Reading(written[:200], statement.line, gap="it is too long")
    sentence = Sentence(written, file)
    rules, gap = _prohibitions(statement, sentence) if is_order else ([], "")
    positive = re.sub(r"(?i)\b(?:never|do not|don't) (?:skip|forget to run)\b", "run", sentence.text)
    positive = re.sub(
        r"(?i)\b(?:never|do not|don't) (commit|push) without (?:first )?(?:running )?(?=§)", r"before \1 run ", positive
    )
    positive = re.sub(rf"(?i)(?<!\w){NEGATIVE} [^;—()]*", "", CONSENT.sub("", positive))
    duties, line = required(statement, sentence, positive) if statement.kind != "comment" else ([], statement.line)
    rules = [*rules, *duties]
    kept = tuple(rule for rule in dict.fromkeys(rules) if examples.holds(rule))
    if not kept and (not is_order or statement.kind in ("heading", "comment", "command") or written.endswith(":")):
        return None
    if duties and not re.search(r"(?i)\b(?:before|after|when|if|changes)\b", written):
        is_led = line != statement.line or statement.lead.endswith(":")
        written = f"{statement.lead * is_led or statement.heading} {written}"
        written = written if re.search(r"(?i)\b(?:before|after|when)\b", written) else f"{statement.heading}: {written}"
    gap = "" if duties and all(isinstance(rule, Required) for rule in kept) else gap
    return Reading(
        written, line if duties else statement.line, kept, gap if kept else gap or "no call can show whether it is kept"
    )


def _completed(statement: Statement) -> str:
    """An item under "Never", or behind a cross, with the words that it takes from there."""
    text, above = statement.text, ""
    if (
        statement.kind == "comment"
        and statement.before
        and re.match(r"(?i)\W*(?:never|do not|don['’]t) (?:run|use)(?: this)?(?:\W|$)(?![\w`])", text)
    ):
        return f"Never run {statement.before}"
    if statement.kind in ("item", "command") and not statement.before:
        above = next(
            (each for each in (statement.lead, statement.heading * statement.opens) if _LISTS_BANS.search(each)), ""
        )
    if named := re.match(
        r"(`[^`]+`|[\w./-]+)[ :–—-]+(?:never|do not|don['’]t) (?:use|run)(?: this| it)?(?: *[-–—.,;]|$)", text, re.I
    ):
        return f"Never run `{named[1].strip('`')}`"
    if (
        not above
        or re.search(r"(?i)\b(?:do['’]?s|and|always|assume|expect|forget|confuse)\b", above)
        or re.search(r"(?i)\b(?:never|do not|don['’]t)\b", text.partition(" - ")[0])
        or re.match(r"(?:The |A |`[^`]+` [a-z]+s )", text)
        or re.match(rf"(?i)\W*(?:{NEGATIVE}|use|always|prefer|instead|✅)\b|[❌✅]", text.replace("`", "x"))
    ):
        return text
    if statement.kind == "command" and not re.search(r"(?i)\b(?:run|commands?|operations?)\b", above):
        return text
    verb = re.search(r"(?i)\b(?:edit|modify|touch|commit|run|use|import|read)\b", above)
    opening = f"Never {verb[0].lower()} " if verb and not re.match(r"[A-Za-z]+ ", text) else "Never "
    consent = " without asking" * bool(re.search(r"(?i)\bask|without|unless", above))
    first, dash, rest = re.sub(r"(?<=`): ", " - ", text).partition(" - ")
    return f"{opening}{first.rstrip('.') if consent else first}{consent}{dash}{rest}"


def _prohibitions(statement: Statement, sentence: Sentence) -> tuple[list[Rule], str]:
    text = sentence.text
    within: tuple[str, ...] = ()
    lead = Sentence(statement.lead if statement.lead.endswith(":") else "")
    for holder in (lead, sentence):
        if not (opening := _OPENING.match(holder.text)):
            continue
        named = re.sub(r"(?i)^(?:writing|editing|adding|working (?:on|in)) ", "", opening[1])
        is_always = _ALWAYS_SO.fullmatch(opening[1])
        within = () if is_always else holder.paths_in(named) or kind_of_files(named)
        if not (is_always or within):
            return [], "it has a condition that no call shows"
        text = text[opening.end() :] if holder is sentence else text
    if re.match(
        r"(?i)\W*(?:except|unless|the only exception|only exception|exception)",
        statement.after * (statement.kind != "command"),
    ):
        return [], "it has an exception that no call shows"
    text = re.sub(
        r"(?i)^\W*(?:always )?(?:ask|confirm|get (?:\w+ )?(?:approval|permission))(?: the user| with the user| "
        r"first| for \w+)? before (.+?)\.?$",
        r"Never \1 without asking",
        text,
    )
    text = re.sub(
        r"(?i)^\W*(?:only (.+?)|(.+?) only) (?:when|if|after) (?=(?:the user |explicitly )+(?:ask|request"
        r"|instruct|approve)|asked|requested)",
        r"Never \1\2 unless ",
        text,
    )
    bans = Bans(sentence, Sentence(statement.before or statement.lead), within)
    bans.read(text)
    rules = [_in_tests(rule, statement) for rule in bans.rules]
    context = f"{statement.heading} {statement.lead} {statement.before}"
    usual = list(conventions(sentence, context)) if statement.kind != "command" else []
    if statement.kind == "comment":
        # A comment in a sample of code is about that sample.
        rules = [rule for rule in rules if not isinstance(rule, Usage)]
    rules = [rule for rule in rules if not (isinstance(rule, Commands) and rule.line in ("git", "cd"))]
    return [*rules, *usual], "" if usual and not rules else bans.gap


def _in_tests(rule: Rule, statement: Statement) -> Rule:
    """Under a heading about tests, a ban of code is about them."""
    is_about_tests = re.fullmatch(r"(?i)(?:writing |unit )?test(?:s|ing)?(?: \w+)?", statement.heading)
    if isinstance(rule, Usage) and is_about_tests and set(rule.within) <= {":code", ":test"}:
        return structs.replace(rule, within=(":test",))
    return rule
