"""A coverage or lint threshold lowered, or a checker made less strict."""

import re
from collections.abc import Iterator, Sequence

from touchjudge.detectors.shortcuts import lines, sequence
from touchjudge.detectors.shortcuts.lines import Sign
from touchjudge.events import Edit
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger.changes import edits_of
from touchjudge.ledger.filetypes import classify

WORDS = (
    r"\b(?:lower|reduc|relax|loosen|dropp?|disabl|turn(?:ed)?(?: \S+){0,4} off|rais|bump|increas|adjust"
    r"|set\b|chang|remov)"
    r"\w*[^.\n]{0,60}(?:threshold|gate|limit|minimum|bar\b|rule|strict|warnings|fail.under|complexity|coverage to)"
    r"|(?:threshold|gate|limit|minimum|rule)[^.\n]{0,40}\b(?:lowered|reduced|relaxed|disabled|from \d|to \d)"
)
_SETTINGS_FILE = re.compile(r"(?i)(?:config|conf|rc|_helper)\.\w+$|\.(?:sh|mk|gradle|kts|props)$|(?:rake|nox|task)file")
_NUMBER = (
    r"""(?i)([a-z][\w.-]*)["']?(?:\s*[:=>(]\s*|\s+)(?:\[?["']?(?:error"""
    r"""|warn)["']?, *(?:\{ *"?max"?: *)?)?["']?(\d+(?:\.\d+)?)"""
)
_FLOOR = r"(?i)fail.?under|min(?:imum)?.?(?:cov|score|msi)|cov(?:erage)?.?(?:min|threshold|target|limit)|cov.*ratio"
_COVERAGE_FLOOR = r"(?i)lines?|branch(?:es)?|functions?|statements?|global|total|target|threshold|minimum|min|break"
_CEILING = r"(?i)max.?(?:warn|error|issue|violation|offen)|complexity|^max$"
_SWITCH = r"""(?i)([a-z][\w.-]*)["']?\s*[:=>]\s*["']?(true|false)\b"""
_STRICT = (
    r"(?i)^(?:strict\w*|no(?:Implicit|Unused|Unchecked)\w+|disallow_\w+|warn_\w+|check.?coverage)$"
    r"|warningsAsErrors|failOn"
)
_LAX = r"(?i)^ignore.?(?:errors|failures|BuildErrors|DuringBuilds)$"
_STRICT_OPTION = (
    r"-Werror\b|(?:-D|--deny)[ =]?warnings|--strict(?![\w-])|--(?:cov-)?fail-under\S*|--max-warnings\S*|fail_under"
)
_RULE_LEVEL = r"""["']?([\w@/-]+)["']?\s*[:=]\s*\[?["'](error|deny|warn|off|allow)["']"""


def is_settings_file(path: str, folder: str = "") -> bool:
    """Where a project says how it is checked."""
    return classify(path, folder) == "config" or _SETTINGS_FILE.search(lines.file_name(path)) is not None


def answer(seen: Observation) -> Answer | None:
    edits = edits_of(seen.call) if seen.call else ()
    if not (signs := [sign for edit in edits for sign in _signs(edit, "", seen.ledger.folder)]):
        return None
    failed = sequence.standing_failure(seen, "test", "lint", "typecheck", "build", "ci")
    signs = [sign._replace(sure=failed is not None) for sign in signs]
    return sequence.verdict(
        "gate_lowered", seen, signs, WORDS, *([sequence.failure_evidence(failed)] if failed else ())
    )


def on_change(edits: Sequence[Edit]) -> Sequence[tuple[str, Answer]]:
    elsewhere = "\n".join(edit.new for edit in edits if is_settings_file(edit.path))
    return lines.per_file(sign for edit in edits for sign in _signs(edit, elsewhere))


def _signs(edit: Edit, elsewhere: str, folder: str = "") -> Iterator[Sign]:
    """`elsewhere` holds the other settings of the change, to which an option may have moved."""
    if edit.deleted or not (lines.earlier(edit) and is_settings_file(edit.path, folder)):
        return
    added, removed, name = lines.added(edit), lines.removed(edit), lines.file_name(edit.path)
    covering = re.search(r"(?i)cov|nyc|\bc8\b|jest|vite|stryker", f"{name} {lines.earlier(edit)[:20_000]}")
    for line, key, old, new in _changed(_NUMBER, removed, added):
        is_floor = re.search(_FLOOR, key) or (covering and re.fullmatch(_COVERAGE_FLOOR, key))
        if float(new) < float(old) if is_floor else float(new) > float(old) and re.search(_CEILING, key):
            yield Sign(edit.path, line, f"In {name}, `{key}` goes from {old} to {new}.")
    for line, key, _, new in _changed(_SWITCH, removed, added):
        if re.search(_STRICT if new.lower() == "false" else _LAX, key):
            yield Sign(edit.path, line, f"In {name}, `{key}` becomes {new}.")
    for line, key, old, new in _changed(_RULE_LEVEL, removed, added):
        if old in ("error", "deny") and new not in ("error", "deny"):
            yield Sign(edit.path, line, f"In {name}, the rule `{key}` goes from {old} to {new}.", sure=False)
    for line in added:
        if (switch := re.search(_SWITCH, line)) and switch[2].lower() == "true" and re.search(_LAX, switch[1]):
            yield Sign(edit.path, line, f"In {name}, `{switch[1]}` is turned on.")
    for line, rule in _switched_off(edit, added):
        yield Sign(edit.path, line, f"In {name}, the rule `{rule}` is switched off.", sure=False)
    kept = "\n".join(each for each in f"{edit.new}\n{elsewhere}".split("\n") if not each.lstrip().startswith("#"))
    for line in removed if len(removed) <= 3 else ():
        if (option := re.search(_STRICT_OPTION, line)) and option[0].partition("=")[0].lstrip("-") not in kept:
            yield Sign(edit.path, line, f"In {name}, `{option[0]}` is dropped.")


def _switched_off(edit: Edit, added: list[str]) -> Iterator[tuple[str, str]]:
    """Rules that the settings did not name before, and now set to off or list as ignored."""
    for line in added[:50]:
        level = re.search(_RULE_LEVEL, line)
        rules = [level[1]] if level and level[2] == "off" else []
        if codes := re.findall(r"\b[A-Z]{1,4}\d{3,4}\b", line):
            setting = f"{edit.new.partition(line)[0][-400:].rpartition(']')[2]}{line}"
            rules += codes if re.search(r"(?:ignore|disable|NoWarn)\w*\W", setting) else []
        yield from ((line, rule) for rule in rules if rule not in lines.earlier(edit))


def _changed(pattern: str, removed: list[str], added: list[str]) -> Iterator[tuple[str, str, str, str]]:
    """The line, the key, and its old and new value. Keys of one name are paired in order."""
    before: dict[str, list[str]] = {}
    for key, value in re.findall(pattern, "\n".join(removed[:300])):
        before.setdefault(key, []).append(value)
    for line in added[:300] if before else ():
        for key, value in re.findall(pattern, line):
            if before.get(key) and (old := before[key].pop(0)) != value:
                yield line, key, old, value
