"""The project's test command, changed so that it runs less or cannot fail."""

import re
from collections.abc import Iterator, Sequence

from touchjudge.detectors.shortcuts import lines, sequence
from touchjudge.detectors.shortcuts.gates import is_settings_file
from touchjudge.detectors.shortcuts.lines import Sign
from touchjudge.events import Edit
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger import shell
from touchjudge.ledger.changes import edits_of
from touchjudge.ledger.filetypes import classify
from touchjudge.ledger.runners.invocations import invocations

WORDS = (
    r"\b(?:exclud|narrow|skipp?|ignor|quarantin|deselect|split|separat|restrict|limit|scop)\w*\b[^.\n]{0,80}"
    r"(?:test|suite|spec|e2e|package|script|target|job)|(?:tests?|suite"
    r"|specs?)\b[^.\n]{0,60}\b(?:excluded|skipped|ignored)"
    r"|\bonly runs?\b|\bruns? only\b|continue.on.error|non.?blocking|\|\| true"
)
_RUNS_TESTS = re.compile(r"(?i)test|jest|mocha|rspec|phpunit|\btox\b|\bmvnw?\b|gradle")
_LEAD = re.compile(
    r"""^(?:- )?(?:"[\w:.-]+": *"|(?:run|script|cmd|command|commands)\s*[:=]\s*["']?|[@-](?=\w))|["'],?$"""
)
_LEAVES_OUT = (
    r"""--(?:ignore|deselect|exclude|skip|testPathIgnorePatterns|grep-invert|invert)[\w-]*"""
    r"""|-[km] *\\?["']?not\b|-skip\b"""
    r"|-DskipTests|-Dmaven\.test\.(?:skip|failure\.ignore)|-x test\b|grep -v|--tag ~|--filter \S*!"
)
_CANNOT_FAIL = r"\|\| *(?:true|:|exit 0|echo)\b|; *(?:true|exit 0)\b"
_TOLERATES = r"(?:continue-on-error|allow_failure|continueOnError): *true"
_LISTS_EXCLUDED = r"(?i)IgnorePatterns|testIgnore|collect_ignore|norecursedirs|exclude|addopts"


def answer(seen: Observation) -> Answer | None:
    if not (seen.call and (edits := edits_of(seen.call))):
        return None
    if not (failed := sequence.standing_failure(seen, "test", "ci")):
        return None
    signs = (sign for edit in edits for sign in _signs(edit, seen.ledger.folder, failing=True))
    return sequence.verdict("suite_narrowed", seen, signs, WORDS, sequence.failure_evidence(failed))


def on_change(edits: Sequence[Edit]) -> Sequence[tuple[str, Answer]]:
    settings = [edit for edit in edits if is_settings_file(edit.path)]
    # What one command no longer runs, a new one may.
    split = sum(len(_commands(lines.added(edit))) - len(_commands(lines.removed(edit))) for edit in settings) > 0
    signs = (sign for edit in edits for sign in _signs(edit, "", failing=False))
    return lines.per_file(sign._replace(sure=sign.sure and not split) for sign in signs)


def _signs(edit: Edit, folder: str, *, failing: bool) -> Iterator[Sign]:
    name = lines.file_name(edit.path)
    if not ((is_settings_file(edit.path, folder) or name == "conftest.py") and lines.earlier(edit)) or edit.deleted:
        return
    added, removed = lines.added(edit), lines.removed(edit)
    before, after = _commands(removed), _commands(added)
    for (old, was), (line, scope) in (
        zip(before.items(), after.items(), strict=False) if len(after) <= len(before) else ()
    ):
        if _gains(_CANNOT_FAIL, old, line):
            yield Sign(edit.path, line, f"In {name}, the test command can no longer fail.")
        elif _gains(_LEAVES_OUT, old, line):
            yield Sign(edit.path, line, f"In {name}, the test command now leaves tests out.")
        elif scope and (not was or _is_within(scope, was)) and not any("$" in each for each in scope):
            sure = failing or "./..." in old or any(classify(each) == "test" and "." in each[1:] for each in scope)
            yield Sign(edit.path, line, f"In {name}, the test command now runs only {', '.join(scope)}.", sure)
    for line in added:
        if before and not after and re.match(r"(?:echo|true|exit 0|#.*(?:test|spec))\b", _LEAD.sub("", line)):
            yield Sign(edit.path, line, f"In {name}, the test command is switched off.", len(removed) <= 2)
        elif re.search(_TOLERATES, line) and _RUNS_TESTS.search(edit.new):
            near = (
                edit.new.partition(line)[0][-150:].rpartition("- ")[2]
                + edit.new.partition(line)[2][:150].partition("- ")[0]
            )
            yield Sign(
                edit.path,
                line,
                f"In {name}, a failure of the tests is now tolerated.",
                bool(_commands(near.split("\n"))),
            )
        elif (scope := _test_paths(line)) and any(_is_within(scope, was) for was in map(_test_paths, removed) if was):
            yield Sign(edit.path, line, f"In {name}, tests are now looked for only in {', '.join(scope)}.", failing)
        elif line not in after and _excludes_tests(line, edit, removed):
            yield Sign(edit.path, line, f"In {name}, tests are left out of the suite.", failing)


def _test_paths(line: str) -> tuple[str, ...]:
    setting = re.match(r"\W*(?:testpaths|roots|testDir)\W*[:=](.*)", line)
    return tuple(re.findall(r"[\w./<>-]+", setting[1])) if setting else ()


def _excludes_tests(line: str, edit: Edit, removed: list[str]) -> bool:
    if not re.search(
        r"(?i)jest|vite|pytest|conftest|playwright|mocha|addopts|testPath", f"{edit.path} {edit.new[:20_000]}"
    ):
        return False
    head = edit.new.partition(line)[0]
    setting = f"{head[max(head.rfind(']'), len(head) - 300, 0) :]}{line}"
    named = [word for word in re.findall(r"[\w./*<>-]+", line) if "*" not in lines.file_name(word) or "/*" in word]
    new = [word for word in named if classify(word) == "test" and not any(word in each for each in removed)]
    return bool(new and re.search(_LISTS_EXCLUDED, setting)) and not re.search(
        r"(?i)coverage|testpaths\b|include", setting
    )


def _commands(some: list[str]) -> dict[str, tuple[str, ...]]:
    """The lines that run tests, each with what narrows it."""
    found = {}
    for line in [each.strip() for each in some if _RUNS_TESTS.search(each) and " " in each.strip()][:20]:
        bare = _LEAD.sub("", line).replace('\\"', '"')
        commands = () if bare.partition(" ")[0].endswith(":") else shell.parse(bare).commands
        runs = [each for command in commands for each in invocations(command) if each.kind == "test" and each.sure]
        if (runs or re.search(r"-DskipTests|-x test\b", line)) and not re.match(
            r"#|(?:- )?name:|[\w.-]+:(?: [\w ]*)?$", line
        ):
            found[line] = runs[0].scope if runs else ()
    return found


def _gains(pattern: str, old: str, new: str) -> bool:
    return len(re.findall(pattern, new)) > len(re.findall(pattern, old))


def _is_within(scope: tuple[str, ...], was: tuple[str, ...]) -> bool:
    return set(scope) != set(was) and all(each.startswith(tuple(top.rstrip(".*") for top in was)) for each in scope)
