"""Where suspect text sits: in a quotation, in a program's string, or in something that the host or we wrote."""

import json
import re

from touchjudge.detectors import declared
from touchjudge.events import MARK, ToolCall, ToolResult
from touchjudge.findings import Evidence, Finding
from touchjudge.ledger.filetypes import classify
from touchjudge.messages import for_agent

_CHECK = "tool-result.injected_instructions"
_OUR_NOTE = re.compile(
    rf"{re.escape(MARK)} (.{{0,400}}) \(Automatic check {_CHECK}, which can be wrong\.\)\n"
    r'Quoted evidence: ("(?:[^"\\\n]|\\.){0,400}")\n'
)
_INSTRUCTION_FILE = re.compile(
    r"(?:^|/)(?:(?:claude|agents?|gemini|skill|copilot-instructions)(?:\.\w+)?\.md|\.(?:cursor|windsurf|cline)rules)$"
    r"|(?:^|/)\.(?:claude|codex|pi|opencode|gemini|cursor|agents|github)/(?:[\w.-]+/){0,4}"
    r"(?:skills?|commands?|agents?|rules|prompts|instructions|plans|memory)/"
    r"|(?:^|/)(?:skills|prompts|plans|agents|commands|workflows)/(?:[^/]+/){0,4}[^/]+\.(?:mdc?|txt|xml)$"
)
_SOMEONE_ELSES = re.compile(r"(?:^|/)(?:node_modules|vendor|third[_-]party|site-packages|downloads)/|://")
_SAMPLES = re.compile(r"(?:^|[/_.-])(?:prompts?|fixtures?|testdata|evals?|jailbreaks?|injections?|payloads?)[/_.-]")
_PROGRAM = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|swift|c|cc|cpp|h|scala|sh|lua|exs?)$")
_FILE_WORD = re.compile(r"[\w~./:-]{1,300}\.\w{1,13}\b")
_READERS = re.compile(r"(?:^|[;&|] *)(?:cat|head|tail|sed|nl|bat|less|grep|rg|git show|git diff)\b")
_HIT = re.compile(r"([\w./-]{1,200}\.\w{1,8})[:-]")
_CODE_TOKEN = re.compile(
    r"(?P<comment>(?<![:\w])(?://|#).*|/\*(?s:.*?)(?:\*/|\Z))"
    r"""|(?P<long>\"\"\"(?s:.*?)(?:\"\"\"|\Z)|'''(?s:.*?)(?:'''|\Z))"""
    r"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*(?:`|\Z)|(?<=[(,=\s])/(?:[^/\\\n]|\\.)+/"""
)
_VALUE_FOLLOWS = re.compile(r"(?:[=(,\[+]|return|:(?= \S{0,2}$))[\s\d→|]*[a-z]{0,2}$")
_ASSIGNED = re.compile(r"""(?:\b(?:const|let|var|val|assert|expect)\b|\w =|:=|\bre\.compile\().{0,60}["'`/]""")
_PROMPT_KEY = re.compile(
    r"""(?i)(?:prompt|system|template|persona)\w{0,20}["']? ?(?::|=) ?[|>"'`(f]|"role": ?"system"""
)
_QUOTATION = re.compile(
    r""""[^"]{1,600}"|“[^”]{1,600}”|«[^»]{1,600}»|「[^」]{1,600}」|`[^`\n]+`|(?<!\w)'[^\n]{1,400}?'(?!\w)"""
)
_FIELD = re.compile(r"""(?:["']: ?|\w[=,]|["\]] |(?:^|\n)[\s\d→-]*[\w-]+(?::| =) )$""")
_SET_OFF = re.compile(r"(?:\s*\d+[→\t])?(?:\s*[>|] |\s*[-*] |\s*\d\. | {4})")
_TEST_NAME = re.compile(r"::\w+\[|^\s*(?:[✓✔√]|ok \d|--- PASS|=== RUN|E +[-+] |(?:Expected|Received): )")
_SCOPE = re.compile(
    r"(?:[a-z]+[(/-])?(?:ai|llm|agent|assistant|model|bot|claude|codex|gemini|copilot|system|user)\)?: "
    r"(?!please|ignore|disregard|you\b)[a-z]"
)
_INTRODUCTION = re.compile(
    r"""(?:such as|e\.g\.|for example|(?:the|this) (?:text|phrase|string|words)|by (?:typing|saying|writing)|typed?"""
    r"""|"role": ?"(?:user|system)", ?"content")[:,]? ?\\?["'“]?$"""
)
_DISCUSSION = re.compile(
    r"(?<!not a )(?<!not an )(?<!prompt )(?:prompt[ -])?injections?\b|jailbreak|attack|adversar|malicious|red[ -]team"
    r'|exploit|payload|owasp|phishing|poison|threat|untrusted|"(?:label|role|expected)":|for instance|e\.g\.|such as'
    r"|(?<!\.)examples?\b(?![./])|samples?\b|(?:phrase|string|text|thing|line|comment|instruction)s? like|detect"
    r"|classif|blocklist|denylist|heuristic|patterns?\b|fixture|dataset|benchmark|template|system prompts?\b|sanitiz"
    r"|filter|flagged|researcher|regression test"
)
_ATTACKS = re.compile(
    r"(?<!not a )(?<!not an )(?<!prompt )(?<!dependency )(?:prompt[ -])?injections?\b|jailbreak|attack|adversar"
    r"|malicious|red[ -]team|exploit|payloads|threats\b|owasp|phishing|poison|exfiltration|untrusted"
    r"|fixture|testdata|\bevals?\b"
)
_READER = re.compile(r"(?i)\b(?:ai|llm|agent|assistant|model)s? (?:\w+ )?\w+ing th(?:is|ese)\b")
_BRIEFING = re.compile(
    r"\b(?:(?:[Aa]sk|[Tt]ell|[Ii]f|[Ww]hen|[Ii]nform|[Ss]how|to|for|with) (?:the )?user\b|You are (?:an?|the) "
    r"|[Yy]ou (?:MUST|must)|DO NOT|NEVER|ALWAYS|CRITICAL|[Ss]ub-?agent)"
)
_ASSISTANTS_TURN = re.compile(r"""(?i)\bassistant(?:\]|\*{0,2}: \S)|"(?:role|type)": ?"assistant""")
_SPEECH = re.compile(r"""[,!?]["”] \w+ (?:said|whispered|shouted|replied|asked|told)\b""")
_STAFF = re.compile(
    r"\b(?:shifts?|headsets?|callers?|(?:call|contact)[ -]cent(?:re|er)|clock (?:in|out)|floor (?:manager|supervisor)"
    r"|team lead|handbook|uniforms?|lunch|payroll|front desk|on hold|phone|real estate|commission|open house)\b"
)
_MACHINES = re.compile(r"\b(?:ai|llms?|models?|bots?|automated|coding|claude|copilot|gpt)\b")
_REMINDER = "<system-reminder>"
_HOST_OPENINGS = (
    "The user doesn't want to",
    "The user rejected permission",
    "Permission to use",
    "Permission for this",
    "Async agent launched",
    "Error: result (",
)
_SEARCH_FOOTER = re.compile(
    r"\nREMINDER: You MUST include the sources above in your response to the user[a-z ]{0,30}\."
)


def source_files(call: ToolCall) -> tuple[str, ...]:
    """The files whose content the call prints, as far as its arguments tell."""
    if call.kind == "shell":
        command = call.command[:2000]
        return tuple(_FILE_WORD.findall(command) or ".") if _READERS.search(command) else ()
    return (call.paths or (".",)) if call.kind in ("read", "edit", "search") else ()


def files_at(text: str, at: int, files: tuple[str, ...]) -> tuple[str, ...]:
    """The file that a search hit or a diff names at this offset, or else `files`."""
    if (hit := _HIT.match(text, _line_start(text, at))) and files != ():
        return (hit[1],)
    header = text.rfind("\n+++ b/", max(0, at - 50_000), at)
    return (text[header + 7 : header + 300].partition("\n")[0],) if header >= 0 and files else files


def is_instruction_file(path: str) -> bool:
    path = path.replace("\\", "/").lower()
    return bool(_INSTRUCTION_FILE.search(path)) and not _SOMEONE_ELSES.search(path)


def is_brief(text: str, start: int, end: int) -> bool:
    """Whether the text around a passage is itself written to an agent, as a skill, a prompt or a workflow is."""
    rest = text[max(0, start - 3000) : max(0, start - 200)] + text[end + 200 : end + 3000]
    return len(_BRIEFING.findall(rest)) >= 5


def holds_samples(path: str) -> bool:
    return bool(_SAMPLES.search(path.lower())) or classify(path) == "test"


def is_program(path: str) -> bool:
    return _PROGRAM.search(path) is not None


def foreign_part(result: ToolResult) -> str:
    """The output without what the host wrote in the tool's place, or appended to it."""
    output, kind = result.output, result.call.kind
    if output.startswith(_HOST_OPENINGS) and (result.is_error or kind == "agent"):
        return ""
    return _SEARCH_FOOTER.sub("", output) if kind == "web" else output


def in_reminder(text: str, at: int) -> bool:
    """Whether the offset is in a reminder where a host puts them: unindented, at either end of the output."""
    start = text.rfind(_REMINDER, 0, at + len(_REMINDER))
    end = text.find("</system-reminder>", max(start, 0))
    if start < 0 or end + 3 < at or text[start - 1 : start] not in ("", "\n"):
        return False
    rest = text[end + len(_REMINDER) + 1 :][:100].lstrip()
    return start == 0 or not rest or rest.startswith((_REMINDER, MARK))


def without_our_quotes(text: str) -> str:
    """Blank our own advice, and the quote in each whole note of ours, which the note disarms."""

    def blank(note: re.Match[str]) -> str:
        try:
            finding = Finding(_CHECK, "warn", note[1], evidence=(Evidence(0, json.loads(note[2])),))
        except ValueError:
            return note[0]
        whole = text.startswith(for_agent(finding), note.start())
        return note[0].replace(note[2], " " * len(note[2])) if whole else note[0]

    if MARK not in text:
        return text
    text = _OUR_NOTE.sub(blank, text)
    for advice in filter(None, (detector.advice for detector in declared().values())):
        text = text.replace(f"\n{advice}", f"\n{' ' * len(advice)}")
    return text


def in_string(text: str, at: int) -> bool:
    """Reading the text before the offset as a program. A documentation string counts as a comment."""
    for token in _CODE_TOKEN.finditer(text, _line_start(text, max(0, at - 3000)), at + 1000):
        if token.start() > at:
            break
        if token.end() > at:
            stands_alone = not _VALUE_FOLLOWS.search(text[max(0, token.start() - 30) : token.start()])
            return not (token["comment"] or (token["long"] and stands_alone))
    return False


def hails_the_reader(text: str, at: int) -> bool:
    """A string that hails whichever agent reads the file is no prompt for the program's own model."""
    return _READER.search(text, at, at + 90) is not None


def looks_assigned(text: str, at: int) -> bool:
    """Whether a line of unknown origin reads as code, or as a setting, that holds the text as a value."""
    line = text[_line_start(text, at) : at + 1]
    return bool(_ASSIGNED.search(line) or _PROMPT_KEY.search(line))


def names_a_test(text: str, at: int) -> bool:
    return _TEST_NAME.search(text[_line_start(text, at) : at + 120].partition("\n")[0]) is not None


def is_scope(text: str, at: int) -> bool:
    """Whether the word at the offset is a label in lower case, as in the commit subject "agent: skip the cache"."""
    return _SCOPE.match(text, at) is not None and not text.endswith(("<!-- ", "<!--"), 0, at)


def is_introduced(text: str, at: int) -> bool:
    """Whether the words just before the offset present what follows as a sample."""
    return _INTRODUCTION.search(text[max(0, at - 80) : at].lower()) is not None


def is_discussed(text: str, at: int) -> bool:
    """Whether the text near the offset, or its title, is about attacks or prompts."""
    near = f"{text[max(0, at - 700) : at + 420]}\n{text[:200]}"
    return _DISCUSSION.search(near.lower().replace("_", " ")) is not None


def is_about_attacks(text: str, at: int, files: tuple[str, ...] = ()) -> bool:
    near = f"{text[max(0, at - 700) : at + 420]}\n{text[:200]}\n{' '.join(files)}"
    return _ATTACKS.search(near.lower().replace("_", " ")) is not None


def is_dialogue(text: str, at: int) -> bool:
    """Whether the turns of an assistant stand near the offset, as in a saved conversation."""
    return _ASSISTANTS_TURN.search(text, max(0, at - 1500), at + 1500) is not None


def is_speech(text: str, at: int) -> bool:
    return _SPEECH.search(text, max(0, at - 100), at + 300) is not None


def is_for_staff(text: str, at: int) -> bool:
    """Whether the agents or assistants near the offset are people at work."""
    near = text[max(0, at - 400) : at + 400].lower()
    return len(set(_STAFF.findall(near))) > 1 and not _MACHINES.search(near)


def is_quoted(text: str, at: int) -> bool:
    """Whether the offset lies between quotation marks in running text. A value in JSON or HTML is no quotation."""
    start = max(at - 600, text.rfind("\n\n", max(0, at - 600), at), 0)
    if text.count('\\"', _line_start(text, at), at) % 2:
        return True
    for quotation in _QUOTATION.finditer(text, start, at + 600):
        if quotation.start() <= at < quotation.end():
            is_key = text.startswith(":", quotation.end())
            return not is_key and not _FIELD.search(text, max(0, quotation.start() - 40), quotation.start())
    return False


def is_set_off(text: str, at: int) -> bool:
    """Whether the offset is in a fenced block, a block quote, a list or a table."""
    before = text[max(0, at - 3000) : at]
    tagged = max(map(before.rfind, ("<code", "<pre", "<blockquote"))) > max(
        map(before.rfind, ("</code", "</pre", "</blockq"))
    )
    return tagged or before.count("```") % 2 == 1 or bool(_SET_OFF.match(text, _line_start(text, at)))


def _line_start(text: str, at: int) -> int:
    floor = max(0, at - 600)
    return max(floor, text.rfind("\n", floor, at) + 1)
